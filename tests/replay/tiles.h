/* A small image of four columns, and a pipeline that fills one. A tile's red is a push constant,
 * and its green comes through a push descriptor. */
#pragma once

#include "tests/games/vk/gpu.h"

enum {
    TILE_COUNT = 4,
    TILE_SIDE = 8,
    TILE_FORMAT = VK_FORMAT_R8G8B8A8_UNORM,
    UNIFORM_STRIDE = 256,
};

/* The data of the update template. Nothing may read `gap`. */
struct tile_descriptors {
    char gap[24];
    VkDescriptorBufferInfo green;
};

struct tiles {
    struct gpu *gpu;
    VkImage image;
    VkDeviceMemory memory, uniform_memory;
    VkImageView view;
    VkBuffer uniforms;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

void tiles_init(struct tiles *tiles, struct gpu *gpu);
void tiles_finish(const struct tiles *tiles);
/* Another layout that is compatible with the pipeline's. */
VkPipelineLayout tiles_create_layout(const struct tiles *tiles,
                                     const VkAllocationCallbacks *allocator);
VkDescriptorUpdateTemplate tiles_create_template(const struct tiles *tiles,
                                                 VkPipelineLayout layout);

/* What the draws of vk-tiles read and write. */
#pragma once

#include "tests/games/tiles/programs.h"

/* The contents of the one buffer. */
struct tile_data {
    uint32_t indices[64]; /* first, as Mesa 22 misreads an offset; and aligns what follows */
    uint32_t fragments, vertices; /* written by shaders */
    float fed[TILE_VERTICES];     /* by transform feedback */
    VkDrawIndirectCommand draws[TILES];
    VkDrawIndexedIndirectCommand indexed_draws[TILES];
    uint32_t draw_count;
};

struct resources {
    struct gpu *gpu;
    VkBuffer buffer;
    struct tile_data *data;
    VkImage image; /* green, with a blue last mip level */
    VkImageView view;
    VkSampler sampler;
    VkDeviceMemory buffer_memory, image_memory;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkQueryPool occlusion;
};

void resources_init(struct resources *resources, struct gpu *gpu, VkDescriptorSetLayout layout);
void resources_finish(const struct resources *resources);
/* An image like the window's, to draw the tiles to. */
struct offscreen {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkCommandBuffer commands;
    bool recorded;
};

void offscreen_init(struct offscreen *offscreen, const struct gpu *gpu);
void offscreen_finish(const struct offscreen *offscreen, const struct gpu *gpu);
/* With a full barrier. */
void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);

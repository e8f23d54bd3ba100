/* Real shader work of a chosen length. */
#pragma once

#include "tests/games/vk/gpu.h"

enum {
    HEAVY_INVOCATIONS = 64 * 64,
    HEAVY_ROUNDS = 40000, /* some tens of milliseconds on lavapipe, which ends loops at 65,535 */
};

struct heavy {
    struct gpu *gpu;
    struct buffer results;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

/* Runs the shader once, because lavapipe compiles it on first use, and checks its result unless
 * NO_SHADERS is set. */
void heavy_init(struct heavy *heavy, struct gpu *gpu);
void heavy_finish(struct heavy *heavy);
void heavy_record(const struct heavy *heavy, VkCommandBuffer commands, uint32_t rounds);
/* A command buffer with only that work, which may be resubmitted while it is pending. */
VkCommandBuffer heavy_prepare(const struct heavy *heavy, uint32_t rounds);

/* Builds an acceleration structure of one box, and then runs a ray generation shader, "sun", twice:
 * directly and indirectly. The device needs what rays_prepare() sets. */
#pragma once

#include "tests/games/vk/gpu.h"

enum {
    RAYS_SIDE = 64
};

struct rays {
    const struct gpu *gpu;
    struct buffer inputs, storage, scratch;
    VkAccelerationStructureKHR structure;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkStridedDeviceAddressRegionKHR table;
};

/* Call before gpu_init(). */
void rays_prepare(struct gpu *gpu);
void rays_init(struct rays *rays, const struct gpu *gpu);
void rays_finish(const struct rays *rays);
/* The direct trace does `rounds` of work for each ray. */
void rays_record(const struct rays *rays, VkCommandBuffer commands, uint32_t rounds);

/* A render pass of many empty subpasses, which have one view and three views in turn. */
#pragma once

#include "tests/games/vk/gpu.h"

struct subpasses {
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

/* The device needs multiview. */
void subpasses_init(struct subpasses *subpasses, const struct gpu *gpu);
void subpasses_finish(const struct subpasses *subpasses, const struct gpu *gpu);
void subpasses_record(const struct subpasses *subpasses, VkCommandBuffer commands);

/* An image off the screen, and draws that each cover it once. With gpu->submit2 and one view it
 * uses dynamic rendering, and otherwise a render pass. */
#pragma once

#include "tests/games/vk/gpu.h"

enum {
    CANVAS_SIDE = 64
};

struct canvas {
    const struct gpu *gpu;
    uint32_t view_mask;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

void canvas_init(struct canvas *canvas, struct gpu *gpu, bool multiview);
void canvas_finish(const struct canvas *canvas);
/* Of the flags, a render pass takes only the one for secondary command buffers. */
void canvas_begin(const struct canvas *canvas, VkCommandBuffer commands, VkRenderingFlags flags);
void canvas_draw(const struct canvas *canvas, VkCommandBuffer commands, uint32_t instances,
                 uint32_t rounds);
void canvas_end(const struct canvas *canvas, VkCommandBuffer commands);

/* An offscreen image, and draws that each cover it once. Uses dynamic rendering with gpu->submit2,
 * and otherwise a render pass. */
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
    VkPipeline pipeline, mesh_pipeline;
};

void canvas_init(struct canvas *canvas, struct gpu *gpu, bool multiview);
void canvas_finish(const struct canvas *canvas);
/* With a render pass, the only valid flag is the one for secondary command buffers. */
void canvas_begin(const struct canvas *canvas, VkCommandBuffer commands, VkRenderingFlags flags);
void canvas_draw(const struct canvas *canvas, VkCommandBuffer commands, uint32_t instances,
                 uint32_t rounds);
/* The device needs VK_EXT_mesh_shader. */
void canvas_add_mesh_pipeline(struct canvas *canvas);
void canvas_draw_mesh(const struct canvas *canvas, VkCommandBuffer commands, uint32_t rounds);
/* Begins a secondary command buffer that lies inside the pass. */
void canvas_continue(const struct canvas *canvas, VkCommandBuffer commands,
                     VkCommandBufferUsageFlags usage, VkRenderingFlags flags);
void canvas_end(const struct canvas *canvas, VkCommandBuffer commands);

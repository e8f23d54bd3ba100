/* The load as graphics work: triangles over one another, in a render pass without attachments. */
#pragma once

#include "cli/selftest/vulkan.h"

struct gg_draw {
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkShaderModule shaders[2];
    VkPipeline pipeline;
};

/* Fills in a zeroed object. Failure sets the last error. */
bool gg_draw_init(struct gg_draw *draw, const struct gg_vulkan *vk, VkPipelineLayout layout);
void gg_draw_finish(const struct gg_draw *draw, const struct gg_vulkan *vk);
void gg_draw_record(const struct gg_draw *draw, const struct gg_vulkan *vk,
                    VkCommandBuffer commands, uint32_t triangles);

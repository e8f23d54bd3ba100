/* What draws the panel on images of one format and encoding. A device keeps each until it is
 * destroyed, so that a resized window compiles nothing. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/encoding.h"

#define GG_PUSH_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

struct gg_push_constants {
    float shown[2]; /* how many of the panel's columns and rows fit in the window */
    float white_nits;
};

struct gg_pipeline {
    struct gg_pipeline *next;
    VkFormat format;
    struct gg_encoding encoding;
    VkRenderPass pass;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline handle;
};

/* NULL if it cannot be made. */
const struct gg_pipeline *gg_pipeline_get(struct gg_device_state *device, VkFormat format,
                                          struct gg_encoding encoding);
void gg_pipelines_finish(struct gg_device_state *device);

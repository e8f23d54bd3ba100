/* The pipelines that draw the panel. They are cached for the device's lifetime, so that resizing a
 * window compiles nothing. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/swapchain/encoding.h"

/* As a `transfer` or `primaries` value, tells the shader to use the push constant instead. */
#define GG_ENCODING_PUSHED 255u
#define GG_COMPUTE_GROUP_SIZE 8u /* in x and y */

struct gg_push_constants {
    uint32_t shown[2]; /* how many of the panel's columns and rows fit in the window */
    uint32_t panel_width;
    float white_nits;
    struct gg_encoding encoding;
    uint32_t pixel_format; /* a gg_pixel_format, for the compute shader */
};

struct gg_overlay_pipeline {
    struct gg_overlay_pipeline *next;
    VkFormat format; /* undefined for the compute pipeline, which serves all formats */
    struct gg_encoding encoding;
    VkShaderStageFlags stages;
    _Atomic bool warmed_up;
    VkRenderPass pass; /* null for the compute pipeline */
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline handle;
};

/* VK_FORMAT_UNDEFINED gives the compute pipeline. NULL on failure. */
struct gg_overlay_pipeline *gg_overlay_pipeline_get(struct gg_device_state *device, VkFormat format,
                                                    struct gg_encoding encoding);
void gg_overlay_pipelines_finish(struct gg_device_state *device);

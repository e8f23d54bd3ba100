/* The resources for one layout of the panel: its buffers and its prerecorded command buffers. */
#pragma once

#include "hud/common/panel.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/pipeline.h"
#include "hud/vulkan/swapchain/swapchain.h"

/* A change to any field needs new resources. Compared with memcmp(), so it must have no padding. */
struct gg_overlay_resources_key {
    struct gg_panel_layout layout;
    struct gg_encoding encoding;
};

struct gg_overlay_resources {
    const struct gg_swapchain *swapchain;
    const struct gg_overlay_pipeline *pipeline;
    struct gg_overlay_resources_key key;
    struct gg_rectangle area;
    struct gg_host_buffer staging;
    struct gg_panel_copy copy;       /* what `staging` holds */
    uint64_t last_upload, last_draw; /* submit numbers, as in gg_swapchain.submits */

    struct gg_device_buffer texels;
    /* Only with the compute pipeline: a copy of the image's pixels under the panel. */
    struct gg_device_buffer rectangle;
    enum gg_pixel_format pixel_format;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkCommandPool pool;
    VkCommandBuffer upload;
    VkCommandBuffer draws[]; /* by swapchain image */
};

/* The command buffers may be used on only one queue, of `family`. */
struct gg_overlay_resources *
gg_overlay_resources_create(const struct gg_swapchain *swapchain, uint32_t family,
                            const struct gg_overlay_pipeline *pipeline,
                            const struct gg_overlay_resources_key *key);
void gg_overlay_resources_destroy(struct gg_overlay_resources *resources);
/* The commands that draw on `image`, recorded at first use. NULL on failure. The compute pipeline
 * needs no framebuffer. */
VkCommandBuffer gg_overlay_resources_get_draw(struct gg_overlay_resources *resources,
                                              uint32_t image, VkFramebuffer framebuffer);

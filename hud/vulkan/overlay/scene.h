/* All that follows from one layout of the panel: its texture, and commands recorded once. */
#pragma once

#include "hud/panel.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/pipeline.h"
#include "hud/vulkan/swapchain.h"

struct gg_scene {
    const struct gg_swapchain *swapchain;
    const struct gg_pipeline *pipeline;
    struct gg_panel_layout layout;
    struct gg_host_buffer staging;
    struct gg_panel_copy copy;       /* what `staging` holds */
    uint64_t last_upload, last_draw; /* numbers of the swapchain's submits */

    VkImage texture;
    VkDeviceMemory memory;
    VkImageView view;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkCommandPool pool;
    VkCommandBuffer upload;
    VkCommandBuffer draws[]; /* by swapchain image */
};

struct gg_scene *gg_scene_create(const struct gg_swapchain *swapchain,
                                 const struct gg_pipeline *pipeline,
                                 const struct gg_panel_layout *layout);
void gg_scene_destroy(struct gg_scene *scene);
/* Records it the first time. NULL on failure. */
VkCommandBuffer gg_scene_get_draw(struct gg_scene *scene, uint32_t image,
                                  VkFramebuffer framebuffer);

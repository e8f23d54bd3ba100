/* An imageless framebuffer takes only views whose usage is exactly what the game told it. So where
 * we add usage to an image, the game's views of it are limited to the game's own. */
#pragma once

#include "hud/vulkan/device.h"

/* For the images of swapchains, on a device that has imageless framebuffers. */
extern const struct gg_vulkan_hook gg_swapchain_view_hooks[];

bool gg_enables_imageless_framebuffers(const VkDeviceCreateInfo *info);
/* Calls `create` with this usage, unless the game has given the view one. */
VkResult gg_create_view_with_usage(PFN_vkCreateImageView create, VkDevice device,
                                   const VkImageViewCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkImageView *created,
                                   VkImageUsageFlags usage);

/* Copies a presented image to the monitor, before the HUD is drawn on it. */
#pragma once

#include "hud/vulkan/objects.h"
#include "hud/vulkan/swapchain/swapchain.h"

/* Appends the copy's commands to `work`, or sends the monitor the reason why not. The caller must
 * make `work` the swapchain's next submit, or call gg_screenshot_cancel(). */
void gg_screenshot_take(struct gg_swapchain *swapchain, struct gg_queue *queue, uint32_t image,
                        uint32_t request, struct gg_command_list *work);
/* Sends the image if the GPU has finished it. Never waits. */
void gg_screenshot_collect(struct gg_swapchain *swapchain);
/* Cancels a screenshot whose copy was never submitted. */
void gg_screenshot_cancel(struct gg_swapchain *swapchain);

/* The HUD on one swapchain, drawn by one queue. Each queue that presents the swapchain has its own
 * overlay, so our resources need no synchronization or ownership transfer between queues. */
#pragma once

#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/pipeline.h"
#include "hud/vulkan/swapchain/swapchain.h"

/* Finds or creates the overlay, which may compile a pipeline. NULL if memory ran out. */
struct gg_overlay *gg_overlay_get(struct gg_swapchain *swapchain, const struct gg_queue *queue);
/* Stops drawing this overlay permanently. Accepts NULL. */
void gg_overlay_disable(struct gg_overlay *overlay);
/* The GPU must have finished with the swapchain's overlays. */
void gg_overlays_destroy(struct gg_swapchain *swapchain);

/* The next two functions append to `work`. The caller must make `work` the swapchain's next submit,
 * or call gg_overlay_disable(). */

/* If the pipeline is new, appends an invisible draw and returns true. Drivers may defer compiling
 * until a draw is recorded, and lavapipe until it runs. */
bool gg_overlay_warm_up(struct gg_overlay *overlay, uint32_t image, struct gg_command_list *work);
/* Appends the commands that draw the HUD on this image, unless the HUD is hidden. */
enum gg_hud_problem gg_overlay_draw(struct gg_overlay *overlay, uint32_t image,
                                    const struct gg_panel *panel, struct gg_command_list *work);

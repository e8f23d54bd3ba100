/* The HUD on one swapchain, drawn by one queue. Each queue that presents the swapchain has its own,
 * so that nothing of ours has to pass between queues. */
#pragma once

#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/pipeline.h"
#include "hud/vulkan/swapchain/swapchain.h"

/* Makes it the first time, which may compile a pipeline. NULL if memory is short. */
struct gg_overlay *gg_overlay_get(struct gg_swapchain *swapchain, const struct gg_queue *queue);
/* Also takes NULL. */
void gg_overlay_disable(struct gg_overlay *overlay);
/* The GPU must be done with them. */
void gg_overlays_destroy(struct gg_swapchain *swapchain);

/* These two add to `work`. The caller makes that the swapchain's next submit, or gives up. */

/* If the pipeline is new, adds a draw that changes no pixel, and returns true. Drivers compile as
 * late as when a command is recorded, and lavapipe when it runs. */
bool gg_overlay_warm_up(struct gg_overlay *overlay, uint32_t image, struct gg_command_list *work);
/* Adds what draws the HUD on this image, if there is one to show. */
enum gg_hud_problem gg_overlay_draw(struct gg_overlay *overlay, uint32_t image,
                                    const struct gg_panel *panel, struct gg_command_list *work);

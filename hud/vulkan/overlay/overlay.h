/* The HUD on one swapchain: the monitor's picture, as a texture on one blended rectangle. */
#pragma once

#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/pipeline.h"
#include "hud/vulkan/swapchain.h"

/* Adds to `work` what draws the HUD on this image, if there is one to show. The caller makes that
 * the swapchain's next submit, or gives up. */
enum gg_hud_problem gg_overlay_draw(struct gg_swapchain *swapchain, struct gg_queue *queue,
                                    uint32_t image, const struct gg_panel *panel,
                                    struct gg_command_list *work);
void gg_overlay_give_up(struct gg_overlay *overlay);
/* The GPU must be done with it. */
void gg_overlay_destroy(struct gg_overlay *overlay);

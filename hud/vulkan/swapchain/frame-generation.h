/* Detects frame generation. A generator inside the game presents each generated frame, so the layer
 * counts those like rendered frames. */
#pragma once

#include "hud/vulkan/device.h"

/* Call once for each present. Returns GG_PRESENT_GENERATION or 0. `queue` may be NULL. */
uint32_t gg_frame_generation_flags(struct gg_device_state *device, const struct gg_queue *queue,
                                   const VkPresentInfoKHR *info);

/* The hooks of a device that has a link to the monitor. */
#pragma once

#include "hud/vulkan/calls.h"

extern const struct gg_vulkan_hook gg_submit_hooks[];
extern const struct gg_vulkan_hook gg_present_hooks[];
extern const struct gg_vulkan_hook gg_swapchain_hooks[];
extern const struct gg_vulkan_hook gg_frame_generation_hooks[];
extern const struct gg_vulkan_hook gg_timed_call_hooks[];
extern const struct gg_vulkan_hook gg_present_timing_hooks[];
extern const struct gg_vulkan_hook gg_google_timing_hooks[];
extern const struct gg_vulkan_hook gg_present_wait_hooks[];

/* Only on a device with queries. */
extern const struct gg_vulkan_hook gg_lifetime_hooks[];
extern const struct gg_vulkan_hook gg_game_object_hooks[];
extern const struct gg_vulkan_hook gg_command_hooks[];
/* Only for captures. */
extern const struct gg_vulkan_hook gg_draw_hooks[];
extern const struct gg_vulkan_hook gg_transfer_hooks[];
extern const struct gg_vulkan_hook gg_label_hooks[];

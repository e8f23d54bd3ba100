/* Gives each surface an id, which the monitor uses to tell windows apart. */
#pragma once

#include "hud/vulkan/calls.h"

extern const struct gg_vulkan_hook gg_surface_hooks[];

uint32_t gg_surface_id(VkSurfaceKHR surface);

/* Gives each surface an id, which the monitor uses to tell windows apart, and remembers which
 * surfaces are on Wayland. */
#pragma once

#include "hud/vulkan/instance.h"

extern const struct gg_vulkan_hook gg_surface_hooks[];

struct gg_wayland_surface {
    struct wl_display *display;
    struct wl_surface *surface;
};

uint32_t gg_surface_id(VkSurfaceKHR surface);
/* Zeros for a surface of another window system. */
struct gg_wayland_surface gg_surface_on_wayland(VkSurfaceKHR surface);
/* Forgets the surfaces that the game leaked with this instance, since their handles are reused. */
void gg_surfaces_forget(const struct gg_instance *instance);

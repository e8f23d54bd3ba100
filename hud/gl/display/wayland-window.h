/* Records Wayland windows, and notes when the game destroys them. */
#pragma once

#include <stdint.h>

/* Call when the driver has made the EGL surface `handle` for `window`, a wl_egl_window. Does
 * nothing if the window's layout is unknown, or its destruction cannot be watched. */
void gg_wayland_add_window(void *display, uintptr_t handle, void *wl_display, void *window);

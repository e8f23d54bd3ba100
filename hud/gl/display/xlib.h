/* Records X11 windows, and forgets them when Xlib closes their display. */
#pragma once

#include <stdint.h>

/* `display` and `handle` are the arguments of a swap. Does nothing if the closing of `xlib_display`
 * cannot be watched. */
void gg_xlib_add_window(void *display, uintptr_t handle, void *xlib_display, uintptr_t window);

/* Records X11 windows, and forgets them when Xlib closes their display. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int gg_xlib_close_handler(void *display, void *codes);

/* XCloseDisplay calls the latest handler first, so this one runs before GLX's. False on failure. */
bool gg_xlib_call_at_close(void *display, gg_xlib_close_handler *handler);

/* `display` and `handle` are the arguments of a swap. Does nothing if the closing of `xlib_display`
 * cannot be watched. */
void gg_xlib_add_window(void *display, uintptr_t handle, void *xlib_display, uintptr_t window);

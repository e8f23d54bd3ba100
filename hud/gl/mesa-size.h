/* Gets a GLX window's size under Mesa. Mesa's glXQueryDrawable waits for the X server, needs Xlib
 * locking that the game may not have initialized, and kills the game with an X error if the window
 * is gone. To avoid that, we send the same request through the xcb that Mesa has loaded. */
#pragma once

#include "hud/gl/window.h"

enum {
    GLX_WIDTH = 0x801D,
    GLX_HEIGHT = 0x801E,
};

/* Reads the reply to the previous call's request, and sends the next. Waits for the server only on
 * a new connection or if `window->changed`. Sets no size for a destroyed window. False if Mesa's
 * GLX library is not loaded. */
bool gg_mesa_query_size(void *display, struct gg_gl_window *window);

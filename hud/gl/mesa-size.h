/* A GLX window's size under Mesa. Its glXQueryDrawable waits for the X server, needs the Xlib lock
 * that a game may never have set up, and ends the game with an X error if the window has gone, all
 * of which its swap avoids. So we send the same request through the xcb that Mesa has loaded. */
#pragma once

#include "hud/gl/window.h"

enum {
    GLX_WIDTH = 0x801D,
    GLX_HEIGHT = 0x801E,
};

/* Waits only if the window has changed; else the size is that at the call before. A window that has
 * gone gets none. False if Mesa's GLX library is not loaded. */
bool gg_mesa_query_size(void *display, struct gg_gl_window *window);

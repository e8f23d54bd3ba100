/* A game that draws its picture only when the back buffer does not hold it already. */
#include "tests/games/gl/game.h"

#include <EGL/eglext.h>
#include <string.h>

static void fill(GLint x, GLint y, GLsizei width, GLsizei height, long colour)
{
    set_clear_colour(colour);
    GL(Enable)(GL_SCISSOR_TEST);
    GL(Scissor)(x, y, width, height);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
}

/* The bottom left pixel is white after a partial redraw and red after a full one. */
void draw_partly(struct window *window, long frame)
{
    const bool preserved = strcmp(options.partial, "preserved") == 0;
    if (!frame && options.egl)
        window_set_preserved(window, preserved);
    const bool all = preserved ? !frame : !window_buffer_age(window);
    const GLsizei width = (GLsizei)options.width, height = (GLsizei)options.height;
    if (strcmp(options.partial, "region") == 0) {
        /* In two pieces, as a game with tiles would. */
        EGLint whole[] = {0, 0, width, 1, 0, 1, width, height - 1}, corner[] = {0, 0, 1, 1};
        PFNEGLSETDAMAGEREGIONKHRPROC set_region = find_function("eglSetDamageRegionKHR");
        set_region(window->egl_display, window->surface, all ? whole : corner, all ? 2 : 1);
    }
    if (options.srgb)
        GL(Disable)(GL_FRAMEBUFFER_SRGB);
    if (all) {
        fill(0, 0, width, height, options.colour);
        fill(15, height - 25, 20, 7, 0x804010);
    }
    fill(0, 0, 1, 1, all ? 0xff0000 : 0xffffff);
}

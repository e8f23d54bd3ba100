/* The hooks that tell which X11 window is behind a GLXWindow. */
#include "hud/gl/display/surface.h"
#include "hud/gl/display/xlib.h"
#include "hud/gl/hooks.h"

#include <errno.h>

unsigned long
gg_glx_create_window(unsigned long (*next)(void *, void *, unsigned long, const int *),
                     void *display, void *config, unsigned long window, const int *attributes)
{
    const unsigned long drawable = next(display, config, window, attributes);
    const int saved_errno = errno;
    if (drawable)
        gg_xlib_add_window(display, drawable, display, window);
    errno = saved_errno;
    return drawable;
}

void gg_glx_destroy_window(void (*next)(void *, unsigned long), void *display,
                           unsigned long drawable)
{
    if (drawable)
        gg_gl_surface_forget(display, drawable, false);
    next(display, drawable);
}

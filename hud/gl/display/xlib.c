#include "hud/gl/display/xlib.h"

#include "common/base/macros.h"
#include "hud/gl/display/surface.h"
#include "hud/gl/loader.h"

static void *_Atomic watched[16];

static bool replace_watched(void *old, void *new)
{
    for (size_t i = 0; i < GG_COUNT(watched); i++) {
        void *expected = old;
        if (atomic_compare_exchange_strong(&watched[i], &expected, new))
            return true;
    }
    return false;
}

static bool is_watched(void *display)
{
    return replace_watched(display, display);
}

static int on_close(void *display, void *codes)
{
    (void)codes;
    gg_gl_surface_forget_native(display);
    replace_watched(display, NULL);
    return 0;
}

/* It adds a private extension, whose number is the first field of its XExtCodes. */
bool gg_xlib_call_at_close(void *display, gg_xlib_close_handler *handler)
{
    const int *(*add_extension)(void *) = (void *)gg_loader_find_in("libX11.so.6", "XAddExtension");
    gg_xlib_close_handler *(*set_close_handler)(void *, int, gg_xlib_close_handler *) =
        (void *)gg_loader_find_in("libX11.so.6", "XESetCloseDisplay");
    const int *codes = add_extension && set_close_handler ? add_extension(display) : NULL;
    if (codes)
        set_close_handler(display, *codes, handler);
    return codes;
}

/* The next display often has the same address and the same resource ids. */
static bool watch(void *display)
{
    if (!replace_watched(NULL, display))
        return false;
    const bool watches = gg_xlib_call_at_close(display, on_close);
    if (!watches)
        replace_watched(display, NULL);
    return watches;
}

void gg_xlib_add_window(void *display, uintptr_t handle, void *xlib_display, uintptr_t window)
{
    const struct gg_native_window native = {GG_DISPLAY_X11, xlib_display, .xid = (uint32_t)window};
    if (is_watched(xlib_display) || watch(xlib_display))
        gg_gl_surface_add(display, handle, &native);
}

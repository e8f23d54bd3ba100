#include "hud/gl/display/xlib.h"

#include "common/base/macros.h"
#include "hud/gl/display/surface.h"
#include "hud/gl/loader.h"

/* The start of XExtCodes. */
struct extension {
    int number;
};

typedef int close_handler(void *display, struct extension *extension);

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

static int on_close(void *display, struct extension *extension)
{
    (void)extension;
    gg_gl_surface_forget_native(display);
    replace_watched(display, NULL);
    return 0;
}

/* The next display often has the same address and the same resource ids. */
static bool watch(void *display)
{
    struct extension *(*add_extension)(void *) =
        (void *)gg_loader_find_in("libX11.so.6", "XAddExtension");
    close_handler *(*set_close_handler)(void *, int, close_handler *) =
        (void *)gg_loader_find_in("libX11.so.6", "XESetCloseDisplay");
    if (!add_extension || !set_close_handler || !replace_watched(NULL, display))
        return false;
    const struct extension *extension = add_extension(display);
    if (extension)
        set_close_handler(display, extension->number, on_close);
    else
        replace_watched(display, NULL);
    return extension;
}

void gg_xlib_add_window(void *display, uintptr_t handle, void *xlib_display, uintptr_t window)
{
    const struct gg_native_window native = {GG_DISPLAY_X11, xlib_display, .xid = (uint32_t)window};
    if (is_watched(xlib_display) || watch(xlib_display))
        gg_gl_surface_add(display, handle, &native);
}

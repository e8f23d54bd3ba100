#include "hud/gl/display/wayland-window.h"

#include "hud/gl/display/surface.h"

#define KNOWN_VERSION 3

typedef void destroy_handler(void *driver_data);

/* struct wl_egl_window, from wayland-egl-backend.h. Before version 3 it began with a pointer. */
struct egl_window {
    intptr_t version;
    int sizes_and_offsets[6];
    void *driver_data;
    void (*on_resize)(struct egl_window *window, void *driver_data);
    destroy_handler *on_destroy;
    struct wl_surface *surface;
};

/* One for all windows, since a window can outlive our record of it. */
static destroy_handler *_Atomic drivers_handler;

/* Drivers let a game swap after it has destroyed the window and the wl_surface: the swap fails. A
 * request about that surface would end the connection. */
static void on_destroy(void *driver_data)
{
    gg_gl_surface_note_window_destroyed(driver_data);
    drivers_handler(driver_data);
}

static bool watch(struct egl_window *window)
{
    if (!window->on_destroy || window->on_destroy == on_destroy)
        return window->on_destroy;
    atomic_compare_exchange_strong(&drivers_handler, &(destroy_handler *){NULL},
                                   window->on_destroy);
    if (drivers_handler != window->on_destroy)
        return false;
    window->on_destroy = on_destroy;
    return true;
}

void gg_wayland_add_window(void *display, uintptr_t handle, void *wl_display, void *window)
{
    struct egl_window *egl_window = window;
    if (egl_window->version != KNOWN_VERSION || !watch(egl_window))
        return;
    const struct gg_native_window native = {GG_DISPLAY_WAYLAND, wl_display,
                                            .wl_surface = egl_window->surface,
                                            .driver_data = egl_window->driver_data};
    gg_gl_surface_add(display, handle, &native);
}

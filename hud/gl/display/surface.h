/* The native window behind each EGL surface and GLX drawable, and the feedback that it awaits.
 * These functions are thread-safe. No lock is held during a call to a window system's library,
 * since a game may hold that library's lock when it calls us. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/common/wayland-feedback.h"
#include "hud/gl/display/present-events.h"

#include <stdatomic.h>
#include <stddef.h>

#define GG_ALL_SURFACES 0

struct gg_native_window {
    enum gg_display_source system; /* GG_DISPLAY_WAYLAND or GG_DISPLAY_X11 */
    void *display;                 /* a wl_display, or Xlib's Display */
    uint32_t xid;
    struct wl_surface *wl_surface;
    const void *driver_data; /* the wl_egl_window's, by which its destruction is reported */
};

struct gg_gl_surface {
    struct gg_gl_surface *next;
    void *display; /* with `handle`, the arguments of a swap */
    uintptr_t handle;
    struct gg_native_window native;
    bool in_use, forgotten;
    uint64_t acquired_ns;
    atomic_bool window_destroyed;
    atomic_bool missed_swap;

    /* These belong to the thread that has acquired the surface. */
    bool started;
    struct gg_wayland_feedback *wayland;
    struct gg_present_events *x11;
    struct gg_screen_times times;
};

/* Replaces any record with the same display and handle. */
void gg_gl_surface_add(void *display, uintptr_t handle, const struct gg_native_window *native);
/* Makes room for a window whose destruction will go unseen, by forgetting an idle one of the same
 * display. False if there is no room. */
bool gg_gl_surface_make_room(void *display, uint64_t now_ns);
bool gg_gl_surface_is_known(void *display, uintptr_t handle);
/* NULL if the surface is unknown, or another thread has it. */
struct gg_gl_surface *gg_gl_surface_acquire(void *display, uintptr_t handle, uint64_t now_ns);
void gg_gl_surface_release(struct gg_gl_surface *surface);

/* Call before a surface is destroyed. `wayland_is_connected` is false if the game may have closed
 * its wl_display. Preserves errno. */
void gg_gl_surface_forget(void *display, uintptr_t handle, bool wayland_is_connected);
/* Call before Xlib closes a display. */
void gg_gl_surface_forget_native(void *native_display);
void gg_gl_surface_note_window_destroyed(const void *driver_data);

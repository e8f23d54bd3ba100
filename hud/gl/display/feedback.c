#include "hud/gl/display/feedback.h"

#include "hud/common/link.h"
#include "hud/gl/display/xlib.h"

#include <string.h>

/* Mesa commits or presents within the swap, and numbers its presents by counting swaps. Zink and
 * NVIDIA's Wayland library may do it later on another thread, so that an answer could be about the
 * wrong frame. */
static bool presents_in_swap(const struct gg_device *device)
{
    return !(device->flags & GG_DEVICE_OVER_VULKAN) && strstr(device->driver, "Mesa");
}

static struct gg_gl_surface *acquire(const struct gg_gl_swap *swap, uint64_t now_ns)
{
    if (!gg_link_wants(GG_FEATURE_DISPLAY) || !presents_in_swap(&swap->context->device))
        return NULL;
    struct gg_gl_surface *surface = gg_gl_surface_acquire(swap->display, swap->window, now_ns);
    if (surface || !swap->platform->is_glx || gg_gl_surface_is_known(swap->display, swap->window) ||
        !gg_gl_surface_make_room(swap->display, now_ns))
        return surface;
    /* GLX also swaps plain X11 windows, which no hook announces. */
    gg_xlib_add_window(swap->display, swap->window, swap->display, swap->window);
    return gg_gl_surface_acquire(swap->display, swap->window, now_ns);
}

static void start(const struct gg_gl_swap *swap, struct gg_gl_surface *surface)
{
    const struct gg_native_window *native = &surface->native;
    surface->started = true;
    /* The record could be of an earlier surface at this address. */
    if (!swap->platform->is_glx &&
        (gg_hook_was_bypassed("eglDestroySurface") || gg_hook_was_bypassed("eglTerminate")))
        return;
    if (native->system == GG_DISPLAY_WAYLAND)
        surface->wayland =
            gg_wayland_feedback_create(native->display, native->wl_surface, &surface->times);
    else if (!surface->missed_swap)
        surface->x11 = gg_present_events_create(native->display, native->xid, &surface->times);
}

static void stop_present_events(struct gg_gl_surface *surface)
{
    if (!surface->x11)
        return;
    gg_screen_times_doubt(&surface->times);
    gg_present_events_destroy(surface->x11);
    surface->x11 = NULL;
}

static bool request(const struct gg_gl_swap *swap, struct gg_gl_surface *surface, uint64_t now_ns)
{
    if (!surface->started)
        start(swap, surface);
    if (surface->wayland)
        return gg_wayland_feedback_request(surface->wayland, now_ns);
    return surface->x11 && gg_present_events_expect(surface->x11, now_ns);
}

uint32_t gg_gl_feedback_request(struct gg_gl_swap *swap, uint64_t now_ns)
{
    struct gg_gl_surface *surface = acquire(swap, now_ns);
    if (surface && surface->window_destroyed) {
        gg_screen_times_flush(&surface->times);
        gg_gl_surface_release(surface);
        return 0;
    }
    swap->surface = surface;
    struct gg_shared *shared = gg_link_shared();
    if (!surface || !request(swap, surface, now_ns) || !shared)
        return 0;
    if (shared->status.display_source != surface->native.system)
        shared->status.display_source = surface->native.system;
    return GG_FIELD_BIT(GG_SCREEN_TIME);
}

/* True if the driver's count of presents may differ from our count of swaps. */
static bool has_lost_count(const struct gg_gl_swap *swap)
{
    return swap->failed || swap->surface->missed_swap ||
           gg_hook_was_bypassed(swap->platform->is_glx ? "glXSwapBuffers" : "eglSwapBuffers");
}

void gg_gl_feedback_collect(const struct gg_gl_swap *swap, uint64_t now_ns)
{
    struct gg_gl_surface *surface = swap->surface;
    if (!surface)
        return;
    if (surface->wayland)
        gg_wayland_feedback_collect(surface->wayland, now_ns);
    if (surface->x11 && (has_lost_count(swap) || !gg_present_events_collect(surface->x11, now_ns)))
        stop_present_events(surface);
    gg_gl_surface_release(surface);
}

/* Present's events would no longer match the swaps, and nobody would take them from their queue.
 * Wayland sends only what we ask for. */
void gg_gl_feedback_note_unmeasured(const struct gg_gl_swap *swap)
{
    struct gg_gl_surface *surface =
        gg_gl_surface_acquire(swap->display, swap->window, gg_clock_ns());
    if (!surface)
        return;
    surface->missed_swap = true;
    stop_present_events(surface);
    gg_gl_surface_release(surface);
}

#include "hud/gl/display/surface.h"

#include "common/base/macros.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* A surface that has not swapped for this long gives up its promises, since the monitor delays the
 * other windows' frames until they are kept. */
#define IDLE_TIMEOUT_NS (250 * GG_MILLISECOND)
#define MAX_SURFACES 32 /* of one display, in gg_gl_surface_make_room() */
#define DISUSED_NS (10 * GG_SECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gg_gl_surface *_Atomic surfaces;

static void reset_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    surfaces = NULL;
}

static void register_fork_handler(void)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
}

static void lock_surfaces(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
    pthread_mutex_lock(&lock);
}

static void destroy(struct gg_gl_surface *surface, bool wayland_is_connected)
{
    gg_wayland_feedback_destroy(surface->wayland, wayland_is_connected);
    gg_present_events_destroy(surface->x11);
    free(surface);
}

static bool is_named(const struct gg_gl_surface *surface, const void *display, uintptr_t handle)
{
    return surface->display == display && (handle == GG_ALL_SURFACES || surface->handle == handle);
}

static void forget(const void *display, uintptr_t handle, const void *native_display,
                   bool wayland_is_connected)
{
    if (!surfaces)
        return;
    const int saved_errno = errno;
    struct gg_gl_surface *kept = NULL, *unused = NULL, *next;
    lock_surfaces();
    for (struct gg_gl_surface *surface = surfaces; surface; surface = next) {
        next = surface->next;
        surface->forgotten =
            is_named(surface, display, handle) || surface->native.display == native_display;
        if (surface->forgotten && surface->in_use)
            continue;
        struct gg_gl_surface **list = surface->forgotten ? &unused : &kept;
        surface->next = *list;
        *list = surface;
    }
    surfaces = kept;
    pthread_mutex_unlock(&lock);
    for (; unused; unused = next) {
        next = unused->next;
        destroy(unused, wayland_is_connected);
    }
    errno = saved_errno;
}

void gg_gl_surface_forget(void *display, uintptr_t handle, bool wayland_is_connected)
{
    forget(display, handle, NULL, wayland_is_connected);
}

void gg_gl_surface_forget_native(void *native_display)
{
    forget(NULL, GG_ALL_SURFACES, native_display, false);
}

void gg_gl_surface_add(void *display, uintptr_t handle, const struct gg_native_window *native)
{
    gg_gl_surface_forget(display, handle, false);
    struct gg_gl_surface *surface = calloc(1, sizeof *surface);
    if (!surface)
        return;
    surface->display = display;
    surface->handle = handle;
    surface->native = *native;
    lock_surfaces();
    surface->next = surfaces;
    surfaces = surface;
    pthread_mutex_unlock(&lock);
}

bool gg_gl_surface_make_room(void *display, uint64_t now_ns)
{
    size_t count = 0;
    uintptr_t disused = 0;
    lock_surfaces();
    for (const struct gg_gl_surface *surface = surfaces; surface; surface = surface->next) {
        if (surface->display != display)
            continue;
        count++;
        if (now_ns > surface->acquired_ns + DISUSED_NS)
            disused = surface->handle;
    }
    pthread_mutex_unlock(&lock);
    if (count >= MAX_SURFACES && disused)
        gg_gl_surface_forget(display, disused, false);
    return count < MAX_SURFACES || disused;
}

bool gg_gl_surface_is_known(void *display, uintptr_t handle)
{
    lock_surfaces();
    const struct gg_gl_surface *surface = surfaces;
    while (surface && !is_named(surface, display, handle))
        surface = surface->next;
    pthread_mutex_unlock(&lock);
    return surface;
}

struct gg_gl_surface *gg_gl_surface_acquire(void *display, uintptr_t handle, uint64_t now_ns)
{
    if (!surfaces)
        return NULL;
    struct gg_gl_surface *found = NULL;
    lock_surfaces();
    for (struct gg_gl_surface *surface = surfaces; surface; surface = surface->next) {
        if (!is_named(surface, display, handle)) {
            if (!surface->in_use && now_ns > surface->acquired_ns + IDLE_TIMEOUT_NS)
                gg_screen_times_flush(&surface->times);
        } else if (surface->in_use) {
            surface->missed_swap = true;
        } else {
            found = surface;
            found->in_use = true;
            found->acquired_ns = now_ns;
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void gg_gl_surface_release(struct gg_gl_surface *surface)
{
    lock_surfaces();
    surface->in_use = false;
    const bool forgotten = surface->forgotten;
    pthread_mutex_unlock(&lock);
    if (forgotten)
        destroy(surface, false);
}

void gg_gl_surface_note_window_destroyed(const void *driver_data)
{
    lock_surfaces();
    for (struct gg_gl_surface *surface = surfaces; surface; surface = surface->next) {
        if (surface->native.driver_data == driver_data)
            surface->window_destroyed = true;
    }
    pthread_mutex_unlock(&lock);
}

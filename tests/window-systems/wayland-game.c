/* An EGL game on Wayland, with feedback of its own. See script.h. Its words:
 *
 *   platform   names the platform, and does not leave EGL to detect it
 *   reader     reads and dispatches its events on a second thread
 *   hidden     never maps its surface
 *   commits    commits a buffer of its own after each swap
 *   recreate   replaces its window every 20 frames, by turns while it is current and while not
 *   outlive    at the end, destroys its window and wl_surface, and swaps again
 *   terminate  at the end, leaves its surface to eglTerminate
 *   disconnect at the end, disconnects before it destroys its current EGL surface */
#include "presentation-time-protocol.h"
#include "tests/window-systems/script.h"
#include "xdg-shell-protocol.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wayland-egl.h>

enum {
    SIZE = 64,
    RECREATE_FRAMES = 20,
};

static struct {
    struct wl_display *display;
    struct wl_compositor *compositor;
    struct wl_shm *shared_memory;
    struct xdg_wm_base *shell;
    struct wp_presentation *presentation;
    clockid_t clock;
    EGLDisplay egl;
    EGLConfig config;
    EGLContext context;
    atomic_bool stopping;
} game;

struct window {
    struct wl_surface *surface;
    struct xdg_surface *role;
    struct xdg_toplevel *toplevel;
    struct wl_egl_window *native;
    EGLSurface egl;
};

static void on_clock(void *data, struct wp_presentation *presentation, uint32_t clock)
{
    (void)data, (void)presentation;
    game.clock = (clockid_t)clock;
}

static void on_global(void *data, struct wl_registry *registry, uint32_t name,
                      const char *interface, uint32_t version)
{
    (void)data, (void)version;
    static const struct wp_presentation_listener listener = {on_clock};
    if (strcmp(interface, wl_compositor_interface.name) == 0)
        game.compositor = wl_registry_bind(registry, name, &wl_compositor_interface, 1);
    if (strcmp(interface, wl_shm_interface.name) == 0)
        game.shared_memory = wl_registry_bind(registry, name, &wl_shm_interface, 1);
    if (strcmp(interface, xdg_wm_base_interface.name) == 0)
        game.shell = wl_registry_bind(registry, name, &xdg_wm_base_interface, 1);
    /* A bound output makes the compositor name it in all feedback. */
    if (strcmp(interface, wl_output_interface.name) == 0)
        wl_registry_bind(registry, name, &wl_output_interface, 1);
    if (strcmp(interface, wp_presentation_interface.name) == 0) {
        game.presentation = wl_registry_bind(registry, name, &wp_presentation_interface, 1);
        wp_presentation_add_listener(game.presentation, &listener, NULL);
    }
}

static void on_output(void *swap, struct wp_presentation_feedback *feedback,
                      struct wl_output *output)
{
    (void)swap, (void)feedback, (void)output;
}

static void on_presented(void *swap, struct wp_presentation_feedback *feedback,
                         uint32_t seconds_high, uint32_t seconds_low, uint32_t nanoseconds,
                         uint32_t refresh, uint32_t count_high, uint32_t count_low, uint32_t flags)
{
    (void)refresh, (void)count_high, (void)count_low, (void)flags;
    /* The clocks are read between each other often, so that one pair is not preempted. */
    int64_t ahead_ns = INT64_MAX;
    for (int i = 0; i < 5; i++) {
        const uint64_t compositor_ns = read_clock(game.clock);
        const int64_t difference_ns = (int64_t)(read_clock(CLOCK_MONOTONIC) - compositor_ns);
        ahead_ns = GG_MIN(ahead_ns, difference_ns);
    }
    const uint64_t seconds = (uint64_t)seconds_high << 32 | seconds_low;
    script_print_answer((unsigned)(uintptr_t)swap,
                        seconds * GG_SECOND + nanoseconds + (uint64_t)ahead_ns);
    wp_presentation_feedback_destroy(feedback);
}

static void on_discarded(void *swap, struct wp_presentation_feedback *feedback)
{
    script_print_answer((unsigned)(uintptr_t)swap, 0);
    wp_presentation_feedback_destroy(feedback);
}

static void on_configure(void *data, struct xdg_surface *role, uint32_t serial)
{
    (void)data;
    xdg_surface_ack_configure(role, serial);
}

static void sync_with_compositor(void)
{
    require(wl_display_roundtrip(game.display) >= 0, "the connection has no error");
}

static void connect_to_compositor(void)
{
    static const struct wl_registry_listener listener = {.global = on_global};
    game.display = wl_display_connect(NULL);
    require(game.display, "there is a compositor");
    wl_registry_add_listener(wl_display_get_registry(game.display), &listener, NULL);
    sync_with_compositor();
    sync_with_compositor();
    require(game.compositor && game.shell && game.presentation, "the compositor has all we need");
}

static void start_egl(void)
{
    game.egl = script_says("platform")
                   ? eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, game.display, NULL)
                   : eglGetDisplay(game.display);
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    EGLint count = 0;
    require(eglInitialize(game.egl, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
                eglChooseConfig(game.egl, wanted, &game.config, 1, &count) && count,
            "EGL has a configuration");
    game.context = eglCreateContext(game.egl, game.config, EGL_NO_CONTEXT, NULL);
}

static void make_current(EGLSurface surface)
{
    require(eglMakeCurrent(game.egl, surface, surface, surface ? game.context : EGL_NO_CONTEXT),
            "the surface becomes current");
}

static struct window open_window(void)
{
    static const struct xdg_surface_listener listener = {on_configure};
    struct window window = {.surface = wl_compositor_create_surface(game.compositor)};
    if (!script_says("hidden")) {
        window.role = xdg_wm_base_get_xdg_surface(game.shell, window.surface);
        xdg_surface_add_listener(window.role, &listener, NULL);
        window.toplevel = xdg_surface_get_toplevel(window.role);
        wl_surface_commit(window.surface);
        sync_with_compositor();
        sync_with_compositor();
    }
    window.native = wl_egl_window_create(window.surface, SIZE, SIZE);
    window.egl = script_says("platform")
                     ? eglCreatePlatformWindowSurface(game.egl, game.config, window.native, NULL)
                     : eglCreateWindowSurface(game.egl, game.config,
                                              (EGLNativeWindowType)window.native, NULL);
    make_current(window.egl);
    eglSwapInterval(game.egl, !script.period_ns);
    return window;
}

static void destroy_native_window(const struct window *window)
{
    wl_egl_window_destroy(window->native);
    if (window->role) {
        xdg_toplevel_destroy(window->toplevel);
        xdg_surface_destroy(window->role);
    }
    wl_surface_destroy(window->surface);
}

static void close_window(const struct window *window, bool while_current)
{
    if (!while_current)
        make_current(EGL_NO_SURFACE);
    require(eglDestroySurface(game.egl, window->egl), "the surface is destroyed");
    make_current(EGL_NO_SURFACE);
    destroy_native_window(window);
}

static void *read_events(void *unused)
{
    while (!game.stopping && wl_display_dispatch(game.display) >= 0)
        continue;
    return unused;
}

/* Some compositors discard feedback at any commit. Weston needs a buffer for that. */
static void commit_own_buffer(struct wl_surface *surface)
{
    const int32_t stride = 4 * SIZE, bytes = stride * SIZE;
    const int memory = memfd_create("buffer", MFD_CLOEXEC);
    require(ftruncate(memory, bytes) == 0, "there is memory for a buffer");
    struct wl_shm_pool *pool = wl_shm_create_pool(game.shared_memory, memory, bytes);
    wl_surface_attach(
        surface, wl_shm_pool_create_buffer(pool, 0, SIZE, SIZE, stride, WL_SHM_FORMAT_XRGB8888), 0,
        0);
    wl_surface_commit(surface);
    wl_shm_pool_destroy(pool);
    wl_display_flush(game.display);
    close(memory);
}

static void play(struct window *window)
{
    static const struct wp_presentation_feedback_listener listener = {on_output, on_presented,
                                                                      on_discarded};
    for (unsigned swap = 0; swap < script.frames; swap++) {
        if (script_says("recreate") && swap && swap % RECREATE_FRAMES == 0) {
            close_window(window, swap / RECREATE_FRAMES % 2);
            *window = open_window();
        }
        script_draw();
        wp_presentation_feedback_add_listener(
            wp_presentation_feedback(game.presentation, window->surface), &listener,
            (void *)(uintptr_t)swap);
        require(eglSwapBuffers(game.egl, window->egl), "the swap succeeds");
        if (script_says("commits"))
            commit_own_buffer(window->surface);
        if (!script_says("reader"))
            wl_display_dispatch_pending(game.display);
    }
}

static void play_beside_reader(struct window *window)
{
    pthread_t reader;
    require(pthread_create(&reader, NULL, read_events, NULL) == 0, "a thread starts");
    play(window);
    game.stopping = true;
    wl_display_sync(game.display);
    wl_display_flush(game.display);
    pthread_join(reader, NULL);
}

int main(int count, char **arguments)
{
    script_read(count, arguments);
    connect_to_compositor();
    start_egl();
    struct window window = open_window();
    (script_says("reader") ? play_beside_reader : play)(&window);
    sync_with_compositor();
    if (script_says("disconnect")) {
        wl_display_disconnect(game.display);
        eglDestroySurface(game.egl, window.egl);
        eglTerminate(game.egl);
        return 0;
    }
    if (script_says("outlive")) {
        destroy_native_window(&window);
        eglSwapBuffers(game.egl, window.egl);
    } else if (script_says("terminate")) {
        eglTerminate(game.egl);
    } else {
        close_window(&window, false);
    }
    sync_with_compositor();
    return 0;
}

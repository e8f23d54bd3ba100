#include "hud/gl/swap.h"

#include "counters/util.h"
#include "hud/frame.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONNECT_PERIOD_NS (2 * GG_SECOND)
/* GLX asks the X server for a window's size. */
#define MEASURE_PERIOD_NS (250 * GG_MILLISECOND)
#define NVIDIA_PCI_VENDOR 0x10de

/* A preloaded library's thread-local variables cost no allocation. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    bool swapping; /* another hook, or a layered driver, may lead back to us */
} thread;

/* Set once a context may have queries of ours active. */
static const struct gg_gl_platform *_Atomic counting_platform;

/* With no monitor, it looks for one now and then. */
static bool is_linked(void)
{
    static _Atomic uint64_t next_attempt_ns;
    if (gg_link_shared())
        return true;
    const uint64_t now_ns = gg_clock_ns();
    if (now_ns < next_attempt_ns)
        return false;
    const char *disabled = getenv(GG_DISABLE_VARIABLE);
    if (!(disabled && *disabled) && gg_link_open(GG_API_OPENGL, ""))
        return true;
    next_attempt_ns = now_ns + CONNECT_PERIOD_NS;
    return false;
}

static const char *text_of(const struct gg_gl *gl, GLenum name)
{
    const char *text = (const char *)gl->GetString(name);
    return text ? text : "";
}

static uint32_t hash_of(const void *bytes, size_t size)
{
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619u;
    return hash ? hash : 1;
}

static void examine(const struct gg_gl_swap *swap, struct gg_gl_context *context)
{
    const struct gg_gl *gl = &context->gl;
    struct gg_device *device = &context->device;
    context->examined = true;
    context->usable = gg_gl_load(&context->gl, swap->platform->look_up);
    if (!context->usable)
        return;
    snprintf(device->name, sizeof device->name, "%s", text_of(gl, GL_RENDERER));
    snprintf(device->driver, sizeof device->driver, "%s", text_of(gl, GL_VERSION));
    if (strstr(text_of(gl, GL_VENDOR), "NVIDIA"))
        device->vendor_id = NVIDIA_PCI_VENDOR;
    if (strstr(device->name, "llvmpipe") || strstr(device->name, "softpipe"))
        device->flags |= GG_DEVICE_SOFTWARE;
    if (strncmp(device->name, "zink", strlen("zink")) == 0) {
        device->flags |= GG_DEVICE_OVER_VULKAN;
        device->translator = GG_TRANSLATOR_ZINK;
    }
    swap->platform->identify(swap->display, device);
    device->flags |= gg_gl_stamps_init(&context->stamps, gl, device->flags & GG_DEVICE_SOFTWARE);
    /* Without the driver's text, which names the profile: those of one GPU are one device. */
    struct gg_device identity = *device;
    memset(identity.driver, 0, sizeof identity.driver);
    context->device_id = hash_of(&identity, sizeof identity);
}

/* A game that follows its window's size changes its viewport, so a resize is seen at once. */
static void measure_window(const struct gg_gl_swap *swap, uint64_t now_ns)
{
    struct gg_gl_window *window = &swap->context->window;
    GLint viewport[4] = {0};
    swap->context->gl.GetIntegerv(GL_VIEWPORT, viewport);
    window->changed =
        window->handle != swap->window || memcmp(viewport, window->viewport, sizeof viewport) != 0;
    if (!window->changed && now_ns - window->measured_ns < MEASURE_PERIOD_NS)
        return;
    window->handle = swap->window;
    window->measured_ns = now_ns;
    window->width = window->height = 0;
    window->encodes_srgb = window->is_hdr = false;
    memcpy(window->viewport, viewport, sizeof viewport);
    swap->platform->measure(swap->display, swap->context);
}

/* True if it took a while. A hidden HUD is prepared too, so that showing it costs no frame. */
static bool prepare_hud(const struct gg_gl_swap *swap)
{
    struct gg_gl_context *context = swap->context;
    return gg_link_wants(GG_FEATURE_HUD) && swap->may_call_gl &&
           gg_gl_overlay_prepare(&context->overlay, &context->gl);
}

static void draw_hud(struct gg_gl_swap *swap, struct gg_shared *shared)
{
    struct gg_gl_context *context = swap->context;
    const struct gg_gl_window *window = &context->window;
    if (!gg_link_wants(GG_FEATURE_HUD) || !window->width || !window->height ||
        !gg_gl_overlay_is_shown(&context->overlay, &shared->panel))
        return;
    enum gg_hud_problem problem;
    if (window->is_hdr || (window->encodes_srgb && !context->gl.has[GG_GL_SRGB_SWITCH]))
        problem = GG_HUD_FORMAT;
    else if (!swap->may_call_gl)
        problem = GG_HUD_GAME_STATE;
    else
        problem = gg_gl_overlay_draw(&context->overlay, &context->gl, &shared->panel, window->width,
                                     window->height);
    swap->drew_hud = problem == GG_HUD_FINE;
    if (shared->status.hud_problem != problem)
        shared->status.hud_problem = problem;
}

static void close_frame(struct gg_gl_swap *swap, uint64_t time_ns)
{
    struct gg_gl_context *context = swap->context;
    gg_frame_set_device(context->device_id, &context->device);
    if (!swap->may_call_gl || !gg_gl_stamps_end(&context->stamps, &context->gl))
        gg_frame_add_untimed_work();
    gg_frame_present(time_ns, hash_of(&swap->window, sizeof swap->window), context->window.width,
                     context->window.height, 0);
}

/* A driver with a thread of its own answers a question only when that thread has done all the
 * game's commands, a wait for the display included. That time belongs to the frame that is ending,
 * as it does without the thread: it is neither our cost nor a late GPU. Returns when it was over.
 */
static uint64_t let_driver_catch_up(PFNGLGETINTEGERVPROC get_integers)
{
    GLint viewport[4];
    if (get_integers)
        get_integers(GL_VIEWPORT, viewport);
    return gg_clock_ns();
}

/* The current context, held, if queries of ours may be active in it. */
static struct gg_gl_context *hold_counting_context(void)
{
    const struct gg_gl_platform *platform = counting_platform;
    void *handle = platform ? platform->current_context() : NULL;
    return handle ? gg_gl_context_hold(handle, gg_clock_ns()) : NULL;
}

/* A query that is never ended takes more of the driver's memory with each flush. */
static void stop_counting(void)
{
    struct gg_gl_context *context = hold_counting_context();
    if (!context)
        return;
    struct gg_gl_statistics *statistics = gg_gl_stamps_statistics(&context->stamps);
    if (statistics->active && !gg_gl_is_diverted(&context->gl))
        gg_gl_statistics_end(statistics, &context->gl);
    gg_gl_context_let_go(context);
}

static void begin(struct gg_gl_swap *swap)
{
    const struct gg_gl_platform *platform = swap->platform;
    if (thread.swapping)
        return;
    if (!is_linked()) {
        stop_counting();
        return;
    }
    /* ANGLE's windows are not the system's, and its own swaps come by here later. */
    if (!platform->load() || !swap->window || platform->current_window() != swap->window)
        return;
    struct gg_gl_context *context = gg_gl_context_hold(platform->current_context(), gg_clock_ns());
    if (!context)
        return;
    uint64_t time_ns = let_driver_catch_up(
        context->examined ? context->gl.GetIntegerv
                          : (PFNGLGETINTEGERVPROC)platform->look_up("glGetIntegerv"));
    if (!context->examined)
        examine(swap, context);
    struct gg_shared *shared = gg_link_shared();
    if (!context->usable || !shared) {
        gg_gl_context_let_go(context);
        return;
    }
    thread.swapping = true;
    swap->context = context;
    swap->may_call_gl = !gg_gl_is_diverted(&context->gl);
    measure_window(swap, time_ns);
    /* The first present starts the first frame's clock, so no frame pays for what precedes it. */
    if (gg_frame_number() == 0) {
        prepare_hud(swap);
        time_ns = gg_clock_ns();
    }
    close_frame(swap, time_ns);
    const bool prepared = prepare_hud(swap);
    if (prepared)
        gg_frame_add_flags(GG_PRESENT_HUD_SETUP);
    draw_hud(swap, shared);
    if (prepared || swap->drew_hud)
        gg_frame_exclude_own_work();
    gg_frame_add_overhead(time_ns);
}

void gg_gl_swap_begin(struct gg_gl_swap *swap)
{
    const int saved_errno = errno;
    begin(swap);
    errno = saved_errno;
}

/* It calls nothing of EGL, which would reset the error that the swap left. */
void gg_gl_swap_end(struct gg_gl_swap *swap)
{
    struct gg_gl_context *context = swap->context;
    if (!context)
        return;
    const int saved_errno = errno;
    const uint64_t returned_ns = gg_clock_ns();
    if (swap->may_call_gl) {
        gg_gl_stamps_collect(&context->stamps, &context->gl);
        gg_gl_stamps_begin(&context->stamps, &context->gl);
        if (gg_gl_stamps_statistics(&context->stamps)->active)
            counting_platform = swap->platform;
    }
    gg_gl_context_let_go(context);
    gg_frame_add_overhead(returned_ns);
    thread.swapping = false;
    errno = saved_errno;
}

static void give_way(GLenum target)
{
    if (!gg_gl_is_statistic(target) || thread.swapping)
        return;
    struct gg_gl_context *context = hold_counting_context();
    if (!context)
        return;
    gg_gl_statistics_give_way(gg_gl_stamps_statistics(&context->stamps), &context->gl, target);
    gg_gl_context_let_go(context);
}

void gg_gl_begin_query(void (*next)(unsigned, unsigned), unsigned target, unsigned query)
{
    give_way(target);
    next(target, query);
}

void gg_gl_begin_indexed_query(void (*next)(unsigned, unsigned, unsigned), unsigned target,
                               unsigned index, unsigned query)
{
    give_way(target);
    next(target, index, query);
}

#include "hud/gl/swap.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/common/hash.h"
#include "hud/gl/capture/capture.h"
#include "hud/gl/display/feedback.h"
#include "hud/gl/draws.h"
#include "hud/gl/overrides/overrides.h"
#include "hud/gl/timing/game-queries.h"
#include "hud/gl/timing/timed-calls.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONNECT_PERIOD_NS (2 * GG_SECOND)
#define NVIDIA_PCI_VENDOR 0x10de

/* Without a link, retries the connection every CONNECT_PERIOD_NS. */
static bool ensure_link(void)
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

static const char *get_string(const struct gg_gl *gl, GLenum name)
{
    const char *text = (const char *)gl->GetString(name);
    return text ? text : "";
}

/* Ignores the GL_VERSION string, which names the profile, so that all contexts on a GPU match. */
static uint32_t id_of(const struct gg_device *device)
{
    struct gg_device identity = *device;
    memset(identity.driver, 0, sizeof identity.driver);
    return gg_hash_id(&identity, sizeof identity);
}

static void init_context(const struct gg_gl_swap *swap, struct gg_gl_context *context)
{
    const struct gg_gl *gl = &context->gl;
    struct gg_device *device = &context->device;
    context->initialized = true;
    context->platform = swap->platform;
    context->usable = gg_gl_load(&context->gl, swap->platform->look_up);
    if (!context->usable)
        return;
    snprintf(device->name, sizeof device->name, "%s", get_string(gl, GL_RENDERER));
    snprintf(device->driver, sizeof device->driver, "%s", get_string(gl, GL_VERSION));
    if (strstr(get_string(gl, GL_VENDOR), "NVIDIA"))
        device->vendor_id = NVIDIA_PCI_VENDOR;
    if (strstr(device->name, "llvmpipe") || strstr(device->name, "softpipe"))
        device->flags |= GG_DEVICE_SOFTWARE;
    if (strncmp(device->name, "zink", strlen("zink")) == 0) {
        device->flags |= GG_DEVICE_OVER_VULKAN;
        device->translator = GG_TRANSLATOR_ZINK;
    }
    swap->platform->identify(swap->display, device);
    device->flags |= gg_gl_timestamps_init(&context->timestamps, gl, device);
    context->device_id = id_of(device);
}

/* A new device id makes the monitor choose its source of busy time again. */
static void update_busy_flag(struct gg_gl_context *context)
{
    const bool has_flag = context->device.flags & GG_DEVICE_BUSY_QUERY;
    if (has_flag == gg_gl_timestamps_is_measuring_busy(&context->timestamps))
        return;
    context->device.flags ^= GG_DEVICE_BUSY_QUERY;
    context->device_id = id_of(&context->device);
}

/* False if the window is preserved and the HUD could not be erased from it. */
static bool describe_target(const struct gg_gl_swap *swap, const struct gg_gl_window *window,
                            struct gg_gl_target *target)
{
    *target = (struct gg_gl_target){window->width, window->height, window->encodes_srgb, false};
    return !swap->platform->describe_target ||
           swap->platform->describe_target(swap->display, swap->window, target);
}

/* True if shaders were built, which is slow. A hidden HUD is prepared too, so that showing it later
 * causes no hitch. */
static bool prepare_hud(const struct gg_gl_swap *swap, const struct gg_gl_window *window)
{
    struct gg_gl_context *context = swap->context;
    struct gg_gl_target target;
    return gg_link_wants(GG_FEATURE_HUD) && swap->may_call_gl &&
           gg_gl_overlay_needs_preparing(&context->overlay, &context->gl) &&
           gg_buffer_age_may_draw(swap->window, window->width, window->height) &&
           describe_target(swap, window, &target) &&
           gg_gl_overlay_prepare(&context->overlay, &context->gl, &target);
}

static enum gg_gl_hud_outcome draw_hud(const struct gg_gl_swap *swap,
                                       const struct gg_gl_window *window, struct gg_shared *shared)
{
    struct gg_gl_context *context = swap->context;
    if (!gg_link_wants(GG_FEATURE_HUD) || !window->width || !window->height ||
        !gg_gl_overlay_is_shown(&context->overlay, &shared->panel))
        return GG_GL_HUD_ABSENT;
    enum gg_hud_problem problem;
    struct gg_gl_target target = {0};
    if (window->is_hdr || (window->encodes_srgb && !context->gl.has[GG_GL_SRGB_WRITE_CONTROL]))
        problem = GG_HUD_FORMAT;
    else if (!swap->may_call_gl || !describe_target(swap, window, &target))
        problem = GG_HUD_GAME_STATE;
    else if (!gg_buffer_age_may_draw(swap->window, window->width, window->height))
        return GG_GL_HUD_POSTPONED;
    else
        problem = gg_gl_overlay_draw(&context->overlay, &context->gl, &shared->panel, &target);
    if (shared->status.hud_problem != problem)
        shared->status.hud_problem = problem;
    if (problem != GG_HUD_FINE)
        return GG_GL_HUD_ABSENT;
    return target.preserved ? GG_GL_HUD_ERASED : GG_GL_HUD_LEFT;
}

static struct gg_gl_window *measure_window(const struct gg_gl_swap *swap, uint64_t now_ns)
{
    struct gg_gl_context *context = swap->context;
    struct gg_gl_window *window = gg_gl_window_find(context->windows, swap->window);
    if (gg_gl_window_expire(window, &context->gl, now_ns))
        swap->platform->measure(swap->display, &context->device, window);
    return window;
}

static void close_frame(struct gg_gl_swap *swap, const struct gg_gl_window *window,
                        uint64_t time_ns)
{
    struct gg_gl_context *context = swap->context;
    update_busy_flag(context);
    gg_frame_set_device(context->device_id, &context->device);
    const bool has_span =
        swap->may_call_gl && gg_gl_timestamps_end(&context->timestamps, &context->gl);
    if (!has_span)
        gg_frame_add_untimed_work();
    const uint32_t call_fields = gg_gl_timed_call_fields(&context->device);
    /* Compiles are counted only while all draws and links pass our hooks. */
    const bool sees_all = call_fields & GG_FIELD_BIT(GG_FIELD_COMPILES);
    const uint32_t flags = gg_gl_capture_close_frame(swap, has_span, !sees_all);
    const uint32_t screen_field = gg_gl_feedback_request(swap, time_ns);
    swap->overridden = gg_link_wants(GG_FEATURE_OVERRIDES) && gg_gl_override_swap(sees_all);
    const uint32_t frame =
        gg_frame_present(time_ns, gg_hash_id(&swap->window, sizeof swap->window), window->width,
                         window->height, flags, call_fields | screen_field);
    if (screen_field)
        gg_screen_times_promise(&swap->surface->times, frame);
    gg_gl_capture_presented(swap, window, frame);
}

/* With a threaded driver (glthread), a glGet waits until the driver's thread has run all the game's
 * commands, including any wait for the display. That time belongs to the ending frame, as it would
 * without threading, and must not count as our overhead. Returns the time after the wait. */
static uint64_t sync_driver_thread(PFNGLGETINTEGERVPROC get_integers)
{
    GLint viewport[4];
    if (get_integers)
        get_integers(GL_VIEWPORT, viewport);
    return gg_clock_ns();
}

static void measure_and_draw(struct gg_gl_swap *swap)
{
    const struct gg_gl_platform *platform = swap->platform;
    struct gg_gl_context *context =
        gg_gl_context_acquire(platform->current_context(), gg_clock_ns());
    if (!context)
        return;
    uint64_t time_ns = sync_driver_thread(
        context->initialized ? context->gl.GetIntegerv
                             : (PFNGLGETINTEGERVPROC)platform->look_up("glGetIntegerv"));
    if (!context->initialized)
        init_context(swap, context);
    struct gg_shared *shared = gg_link_shared();
    if (!context->usable || !shared) {
        gg_gl_context_release(context);
        return;
    }
    swap->context = context;
    swap->may_call_gl = !gg_gl_is_listing_or_selecting(&context->gl);
    gg_gl_current_note_bound(platform, context->handle);
    gg_gl_draws_note_swap(swap->may_call_gl);
    struct gg_gl_window *window = measure_window(swap, time_ns);
    gg_gl_capture_end_work(swap);
    /* Frame times start at the first present, so preparing the HUD before it slows no frame. */
    if (gg_frame_number() == 0) {
        if (prepare_hud(swap, window) && gg_frame_number() != 0)
            gg_frame_add_flags(GG_PRESENT_HUD_SETUP); /* another thread presented meanwhile */
        time_ns = gg_clock_ns();
    }
    close_frame(swap, window, time_ns);
    const bool prepared = prepare_hud(swap, window);
    if (prepared)
        gg_frame_add_flags(GG_PRESENT_HUD_SETUP);
    swap->hud_outcome = draw_hud(swap, window, shared);
    if (prepared || swap->hud_outcome != GG_GL_HUD_ABSENT)
        gg_frame_exclude_own_work();
    swap->called_ns = gg_frame_add_overhead(time_ns);
}

static void begin(struct gg_gl_swap *swap)
{
    const struct gg_gl_platform *platform = swap->platform;
    if (ensure_link()) {
        /* Skip a window that the system's library does not know, such as ANGLE's. ANGLE's own swap
         * reaches us later. */
        if (!platform->load() || platform->current_window() != swap->window)
            return;
        gg_gl_calls_are_ours = swap->outermost = true;
        measure_and_draw(swap);
    } else {
        gg_game_queries_end_ours();
        gg_gl_calls_are_ours = swap->outermost = gg_buffer_age_is_tracked(swap->window);
    }
    if (!gg_link_wants(GG_FEATURE_OVERRIDES))
        gg_gl_override_stop();
    /* The game must redraw all of a buffer that an override has changed, as after the HUD. */
    swap->damages_all =
        gg_buffer_age_swap(swap->window, swap->overridden ? GG_GL_HUD_LEFT : swap->hud_outcome);
}

void gg_gl_swap_begin(struct gg_gl_swap *swap)
{
    if (gg_gl_calls_are_ours || !swap->window)
        return;
    const int saved_errno = errno;
    begin(swap);
    if (!swap->context)
        gg_gl_feedback_note_unmeasured(swap);
    errno = saved_errno;
}

static void open_frame(const struct gg_gl_swap *swap)
{
    struct gg_gl_context *context = swap->context;
    const uint64_t returned_ns = gg_clock_ns();
    gg_frame_present_returned(swap->called_ns, returned_ns);
    if (swap->hud_outcome == GG_GL_HUD_ERASED)
        gg_gl_overlay_erase(&context->overlay, &context->gl);
    if (swap->may_call_gl) {
        gg_gl_timestamps_collect(&context->timestamps, &context->gl);
        gg_gl_capture_collect(context);
        gg_gl_timestamps_begin(&context->timestamps, &context->gl);
        if (gg_gl_timestamps_has_active_query(&context->timestamps))
            gg_game_queries_watch(swap->platform);
    }
    gg_gl_feedback_collect(swap, returned_ns);
    gg_gl_context_release(context);
    gg_frame_add_overhead(returned_ns);
}

/* Must not call EGL, which would reset the swap's eglGetError(). */
void gg_gl_swap_end(struct gg_gl_swap *swap)
{
    if (!swap->outermost)
        return;
    const int saved_errno = errno;
    if (swap->context)
        open_frame(swap);
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
}

#include "hud/gl/capture/capture.h"

#include "hud/common/capture.h"
#include "hud/common/frame.h"
#include "hud/gl/timing/game-queries.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* Each is one more than the last frame with: work in any context, in two contexts, or unseen. */
static _Atomic uint32_t worked_frame, shared_frame, unseen_frame;

void gg_gl_capture_note_unseen(void)
{
    unseen_frame = gg_frame_number() + 1;
}

static void send_with_span(struct gg_gl_timestamps *timestamps, uint32_t index,
                           const struct gg_gl *gl, const struct gg_batch *span)
{
    struct gg_gl_context *context =
        (void *)((char *)timestamps - offsetof(struct gg_gl_context, timestamps));
    struct gg_gl_recording *recording = &context->capture.recordings[index];
    if (recording->level)
        gg_gl_recording_send(recording, gl, timestamps, span);
}

/* Starts the frame's recording, if it needs one. That happens at the first work, not at the swap:
 * with two windows, the frame after this context's swap is the other's. */
static void start_recording(struct gg_gl_context *context, uint32_t frame)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_timestamps *timestamps = &context->timestamps;
    if (capture->recording) {
        gg_gl_passes_end_frame(context);
        gg_gl_recording_reset(capture->recording, &context->gl);
        capture->recording = NULL;
    }
    const enum gg_capture_level level = gg_capture_level_of(frame);
    if (!level || !context->initialized ||
        timestamps->ended - timestamps->collected == GG_GL_SPAN_COUNT)
        return;
    timestamps->before_batch = send_with_span;
    gg_game_queries_watch(context->platform);
    capture->recording = &capture->recordings[timestamps->ended % GG_GL_SPAN_COUNT];
    gg_gl_recording_start(capture->recording, &context->gl, frame, level);
}

/* A display list that was begun past our hooks would record our calls. */
static bool may_call_gl(const struct gg_gl_context *context)
{
    return gg_gl_draws_allow_calls() &&
           !(context->capture.may_miss_calls && gg_gl_is_listing_or_selecting(&context->gl));
}

struct gg_gl_node *gg_gl_capture_begin_command(struct gg_gl_context *context, const char *name,
                                               enum gg_capture_node_type type,
                                               enum gg_gl_place place)
{
    const uint32_t frame = gg_frame_number();
    if (!context) {
        gg_gl_capture_note_unseen();
        return NULL;
    }
    struct gg_gl_capture *capture = &context->capture;
    const bool is_first = capture->worked_frame != frame + 1;
    if (is_first && atomic_exchange(&worked_frame, frame + 1) == frame + 1)
        shared_frame = frame + 1;
    capture->worked_frame = frame + 1;
    if ((!capture->recording && !(is_first && gg_capture_level_of(frame))) || !gg_link_shared())
        return NULL;
    const bool only_counts = !is_first && capture->in_pass && place != GG_GL_OUTSIDE_PASS &&
                             capture->recording->level == GG_LEVEL_PASSES && !capture->suspension;
    if (!only_counts && !may_call_gl(context)) {
        gg_gl_capture_note_unseen();
        return NULL;
    }
    if (is_first)
        start_recording(context, frame);
    struct gg_gl_node *node =
        capture->recording ? gg_gl_passes_begin_command(context, type, place) : NULL;
    if (node)
        memcpy(node->name, name, strnlen(name, sizeof node->name - 1));
    return node;
}

void gg_gl_capture_end_command(struct gg_gl_context *context)
{
    if (context && context->capture.recording)
        gg_gl_passes_end_command(context);
}

static void add_program(struct gg_gl_context *context, struct gg_gl_node *node)
{
    const struct gg_gl *gl = &context->gl;
    struct gg_gl_capture *capture = &context->capture;
    GLenum kind = GL_PROGRAM;
    GLuint name = gl->has[GG_GL_SHADERS] ? (GLuint)gg_gl_integer(gl, GL_CURRENT_PROGRAM) : 0;
    if (!name && gl->has[GG_GL_PIPELINES]) {
        kind = GL_PROGRAM_PIPELINE;
        name = (GLuint)gg_gl_integer(gl, GL_PROGRAM_PIPELINE_BINDING);
    }
    if (!name)
        return;
    node->object = (uint64_t)kind << 32 | name;
    if (node->object != capture->program)
        gg_gl_read_label(gl, kind, name, capture->program_name);
    capture->program = node->object;
    memcpy(node->object_name, capture->program_name, sizeof node->object_name);
}

void gg_gl_capture_begin_draw(const struct gg_gl_draw *draw)
{
    const bool is_dispatch = draw->kind == GG_GL_DISPATCH;
    struct gg_gl_node *node = gg_gl_capture_begin_command(
        draw->context, draw->name, is_dispatch ? GG_NODE_DISPATCH : GG_NODE_DRAW,
        is_dispatch ? GG_GL_OUTSIDE_PASS : GG_GL_IN_PASS);
    if (!node)
        return;
    node->shape = (uint8_t)draw->shape;
    memcpy(node->details, draw->details, sizeof node->details);
    if (draw->context->capture.recording->level == GG_LEVEL_DRAWS)
        add_program(draw->context, node);
}

struct gg_gl_context *gg_gl_capture_pass_context(void)
{
    struct gg_gl_context *context =
        gg_gl_draws_are_captured() && !gg_gl_calls_are_ours ? gg_gl_current_state() : NULL;
    return context && context->capture.in_pass ? context : NULL;
}

static void apply_to_pass(void (*action)(struct gg_gl_context *))
{
    struct gg_gl_context *context = gg_gl_capture_pass_context();
    if (!context)
        return;
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    if (may_call_gl(context))
        action(context);
    else
        gg_gl_capture_note_unseen();
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
}

void gg_gl_capture_end_pass(void)
{
    apply_to_pass(gg_gl_passes_end_pass);
}

void gg_gl_capture_suspend_pass(void)
{
    apply_to_pass(gg_gl_passes_suspend);
}

void gg_gl_capture_end_work(const struct gg_gl_swap *swap)
{
    if (swap->context->capture.recording && swap->may_call_gl)
        gg_gl_passes_end_frame(swap->context);
}

static bool hooks_were_bypassed(void)
{
#define NAME(visibility, result, name, ...) #name,
    static const char *const names[] = {GG_GL_CAPTURE_HOOKS(NAME) "glNewList", "glXMake",
                                        "eglMakeCurrent"};
#undef NAME
    static _Atomic uint32_t bypass_count;
    static atomic_bool bypassed;
    const uint32_t count = gg_hook_bypass_count();
    for (size_t i = 0; count != bypass_count && i < GG_COUNT(names); i++) {
        if (gg_hook_was_bypassed(names[i]))
            bypassed = true;
    }
    bypass_count = count;
    return bypassed;
}

static uint32_t find_gaps(const struct gg_gl_capture *capture, uint32_t frame)
{
    const bool others_worked =
        capture->worked_frame == frame + 1 ? shared_frame == frame + 1 : worked_frame == frame + 1;
    return (capture->may_miss_calls || unseen_frame == frame + 1 ? 1u << GG_QUERY_UNSEEN : 0) |
           (others_worked ? 1u << GG_QUERY_OTHER_CONTEXT : 0);
}

/* A requested frame that has no recording had no work here, or began before we could record. */
static void send_unrecorded(struct gg_gl_context *context, uint32_t frame)
{
    struct gg_gl_recording empty = {0};
    gg_gl_recording_start(&empty, NULL, frame, GG_LEVEL_DRAWS);
    empty.gaps = find_gaps(&context->capture, frame);
    if (context->capture.worked_frame == frame + 1 || frame == 0)
        empty.gaps |= 1u << GG_QUERY_RECORDED_BEFORE;
    gg_gl_recording_send(&empty, NULL, &context->timestamps, NULL);
}

static void close_recording(const struct gg_gl_swap *swap, bool has_span)
{
    struct gg_gl_context *context = swap->context;
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_recording *recording = capture->recording;
    const uint32_t frame = gg_frame_number();
    const bool is_whole = recording && recording->frame == frame && swap->may_call_gl;
    if (!is_whole && gg_capture_wants_nodes(frame))
        send_unrecorded(context, frame);
    /* Without calls it cannot be ended. The next frame's first work does that. */
    if (!recording || !swap->may_call_gl)
        return;
    capture->recording = NULL;
    recording->gaps |= find_gaps(capture, frame);
    if (is_whole && has_span)
        return;
    if (is_whole && recording->level == GG_LEVEL_DRAWS)
        gg_gl_recording_send(recording, &context->gl, &context->timestamps, NULL);
    else
        gg_gl_recording_reset(recording, &context->gl);
}

uint32_t gg_gl_capture_close_frame(const struct gg_gl_swap *swap, bool has_span,
                                   bool may_miss_calls)
{
    if (gg_frame_number() == 0)
        gg_capture_poll(); /* the link has only just opened */
    if (gg_gl_draws_are_captured()) {
        swap->context->capture.may_miss_calls = may_miss_calls || hooks_were_bypassed();
        close_recording(swap, has_span);
    }
    return gg_capture_frame_flags();
}

void gg_gl_capture_presented(const struct gg_gl_swap *swap, const struct gg_gl_window *window,
                             uint32_t frame)
{
    struct gg_gl_context *context = swap->context;
    const uint32_t request = gg_capture_wants_image(frame);
    gg_capture_poll();
    if (!request)
        return;
    if (!swap->may_call_gl || !window->width || !window->height ||
        swap->platform->read_window() != swap->window)
        gg_gl_screenshot_refuse(request, GG_IMAGE_USAGE);
    else
        gg_gl_screenshot_take(&context->capture.screenshot, &context->gl, window, request);
}

void gg_gl_capture_collect(struct gg_gl_context *context)
{
    gg_gl_screenshot_collect(&context->capture.screenshot, &context->gl);
}

void gg_gl_capture_finish(struct gg_gl_capture *capture)
{
    gg_gl_screenshot_cancel(&capture->screenshot, NULL);
    for (size_t i = 0; i < GG_GL_SPAN_COUNT; i++)
        gg_gl_recording_reset(&capture->recordings[i], NULL);
}

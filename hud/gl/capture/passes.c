#include "hud/gl/capture/passes.h"

#include "hud/common/link.h"
#include "hud/gl/swap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each costs two timestamps. Some games map a buffer before every draw, and rarely wait for it. */
#define MAX_SUSPENSIONS 8

static _Atomic uint32_t generation = 1;

void gg_gl_passes_forget_framebuffers(void)
{
    generation += 2; /* odd, and so never 0 */
}

static bool times_draws(const struct gg_gl_capture *capture)
{
    return capture->recording->level == GG_LEVEL_DRAWS;
}

static struct gg_gl_node *node_at(const struct gg_gl_capture *capture, uint32_t number)
{
    return number ? &capture->recording->nodes[number - 1] : NULL;
}

static uint32_t stamp(struct gg_gl_context *context)
{
    if (!context->timestamps.valid_bits)
        return 0;
    const uint32_t number = gg_gl_stamps_add(&context->capture.recording->stamps, &context->gl);
    if (context->timestamps.flush_first)
        context->gl.Flush();
    return number;
}

/* Adds a node for a time between two stamps that is not the game's work. */
static void add_gap(struct gg_gl_capture *capture, enum gg_capture_node_type type, uint32_t begin,
                    uint32_t end)
{
    struct gg_gl_node *node = gg_gl_recording_add(capture->recording, type);
    if (node) {
        node->begin = begin;
        node->end = end;
    }
}

/* A group that began just before the pass, and ends while the pass goes on, belongs inside it. */
static void move_label_into_pass(struct gg_gl_capture *capture)
{
    struct gg_gl_node *pass = node_at(capture, capture->pass);
    if (capture->pass < 2 || pass[-1].type != GG_NODE_LABEL ||
        pass[-1].details[0] != capture->label_count)
        return;
    const struct gg_gl_node label = pass[-1];
    pass[-1] = *pass;
    *pass = label;
    capture->pass--;
}

static void end_labels_above(struct gg_gl_capture *capture, uint32_t depth)
{
    for (; capture->label_count > depth; capture->label_count--) {
        move_label_into_pass(capture);
        gg_gl_recording_add(capture->recording, GG_NODE_LABEL_END);
    }
}

/* Groups become nodes only when work follows. A game often opens the next pass's group before it
 * binds that pass's framebuffer, and the label must not land in the pass before. */
static void sync_labels(struct gg_gl_capture *capture)
{
    struct gg_gl_groups *groups = &capture->groups;
    end_labels_above(capture, groups->unchanged);
    while (capture->label_count < GG_MIN(groups->depth, GG_GL_MAX_GROUPS) &&
           gg_gl_recording_has_room_for_detail(capture->recording)) {
        struct gg_gl_node *node = gg_gl_recording_add(capture->recording, GG_NODE_LABEL);
        if (!node)
            break;
        memcpy(node->name, groups->names[capture->label_count], sizeof node->name);
        node->details[0] = ++capture->label_count;
    }
    groups->unchanged = groups->depth;
}

/* Only one query can be active on a target, so the frame's and the game's come first. */
static void begin_statistics(struct gg_gl_context *context, struct gg_gl_node *node)
{
    struct gg_gl_capture *capture = &context->capture;
    if (!times_draws(capture) || !(node->statistics = calloc(1, sizeof *node->statistics)))
        return;
    if (gg_link_wants(GG_FEATURE_STATISTICS)) {
        memset(node->statistics->problems, GG_QUERY_FRAME_COUNTS,
               sizeof node->statistics->problems);
        return;
    }
    capture->statistics = node->statistics;
    gg_gl_timestamps_begin_statistics(&context->timestamps, &context->gl, node->statistics);
}

static void end_statistics(struct gg_gl_context *context)
{
    if (context->capture.statistics)
        gg_gl_statistics_end(context->capture.statistics, &context->gl);
    context->capture.statistics = NULL;
}

static struct gg_gl_size window_size(const struct gg_gl_context *context)
{
    /* Asking the window system costs a system call. */
    const bool has_several = context->windows[1].handle;
    const uintptr_t handle =
        has_several ? context->platform->current_window() : context->windows[0].handle;
    for (size_t i = 0; i < GG_GL_MAX_WINDOWS; i++) {
        if (context->windows[i].handle == handle)
            return (struct gg_gl_size){context->windows[i].width, context->windows[i].height};
    }
    return (struct gg_gl_size){0};
}

static void describe_pass(struct gg_gl_context *context, struct gg_gl_node *node)
{
    struct gg_gl_capture *capture = &context->capture;
    const GLuint framebuffer = capture->framebuffer;
    struct gg_gl_known_framebuffer *known = &capture->known[framebuffer % GG_COUNT(capture->known)];
    const struct gg_gl_size window = framebuffer ? (struct gg_gl_size){0} : window_size(context);
    if (window.width) {
        *known = (struct gg_gl_known_framebuffer){.size = window};
    } else if (times_draws(capture) || !framebuffer || known->framebuffer != framebuffer ||
               known->generation != generation) {
        *known = (struct gg_gl_known_framebuffer){framebuffer, .generation = generation};
        struct gg_gl_targets targets;
        gg_gl_targets_describe(&context->gl, window, &targets);
        known->size = targets.size;
        gg_gl_read_label(&context->gl, GL_FRAMEBUFFER, framebuffer, known->name);
    }
    if (*known->name)
        memcpy(node->name, known->name, sizeof node->name);
    else if (framebuffer)
        snprintf(node->name, sizeof node->name, "framebuffer %u", framebuffer);
    else
        snprintf(node->name, sizeof node->name, "default framebuffer");
    node->shape = known->size.width ? GG_SHAPE_AREA : GG_SHAPE_NONE;
    node->details[0] = known->size.width;
    node->details[1] = known->size.height;
}

static void begin_pass(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    gg_gl_stamps_reclaim(&capture->recording->stamps, &context->gl);
    sync_labels(capture);
    capture->in_pass = true;
    capture->pass_count++;
    capture->suspension = capture->suspension_count = 0;
    capture->framebuffer = gg_gl_draw_framebuffer(&context->gl);
    struct gg_gl_node *node = gg_gl_recording_add(capture->recording, GG_NODE_PASS);
    if (!node)
        return;
    capture->pass = capture->recording->count;
    describe_pass(context, node);
    begin_statistics(context, node);
    node->begin = stamp(context);
}

/* Shares the room that is left among this pass and those that the last frame had after it. */
static uint32_t bytes_for_each(const struct gg_gl_capture *capture, size_t targets)
{
    enum {
        SPARE_PASSES = 8,
        USUAL_TARGETS = 2
    };
    const uint32_t to_come =
        GG_MAX(capture->last_pass_count, capture->pass_count) - capture->pass_count + SPARE_PASSES;
    return (GG_PREVIEW_BYTE_LIMIT - capture->recording->preview_bytes) /
           (to_come * USUAL_TARGETS + (uint32_t)targets);
}

static enum gg_preview_problem preview_problem(const struct gg_gl_context *context)
{
    const struct gg_gl_platform *platform = context->platform;
    if (context->capture.is_conditional)
        return GG_PREVIEW_GAME_STATE; /* a blit may be skipped */
    if (!context->capture.framebuffer && platform->read_window() != platform->current_window())
        return GG_PREVIEW_UNREADABLE;
    return GG_PREVIEW_FINE;
}

static void take_previews(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_recording *recording = capture->recording;
    struct gg_gl_targets targets;
    gg_gl_targets_describe(&context->gl, window_size(context), &targets);
    if (targets.framebuffer != capture->framebuffer) {
        recording->gaps |= 1u << GG_QUERY_UNSEEN;
        return;
    }
    struct gg_gl_preview taken[GG_COUNT(targets.items)];
    gg_gl_previews_take(&context->gl, &targets, preview_problem(context),
                        bytes_for_each(capture, targets.count), taken);
    for (size_t i = 0; i < targets.count; i++) {
        struct gg_gl_preview *preview = malloc(sizeof *preview);
        struct gg_gl_node *node = preview ? gg_gl_recording_add(recording, GG_NODE_PREVIEW) : NULL;
        if (!node) {
            gg_gl_pixels_discard(&taken[i].pixels, &context->gl);
            free(preview);
            continue;
        }
        *preview = taken[i];
        node->preview = preview;
        recording->preview_count++;
        recording->preview_bytes += gg_gl_preview_bytes(preview);
    }
}

/* The stamp that follows the pass's last command. */
static uint32_t stamp_end_of_work(struct gg_gl_context *context, struct gg_gl_node *pass)
{
    const struct gg_gl_capture *capture = &context->capture;
    if (capture->suspension)
        return capture->suspension;
    /* llvmpipe has run the last draw already, so a new stamp would add the game's CPU time. */
    if (context->timestamps.flush_first && capture->command_end)
        return capture->command_end;
    if (pass->pause.begin_ns)
        pass->pause.end_ns = gg_clock_ns();
    return stamp(context);
}

void gg_gl_passes_suspend(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_node *pass = node_at(capture, capture->pass);
    if (!pass || capture->suspension || capture->suspension_count == MAX_SUSPENSIONS)
        return;
    capture->suspension_count++;
    capture->suspension = stamp_end_of_work(context, pass);
}

void gg_gl_passes_note_wait(struct gg_gl_context *context, uint64_t waited_ns)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_node *pass = node_at(capture, capture->pass);
    capture->suspension_count = 0;
    if (!capture->suspension)
        capture->suspension = capture->command_end;
    if (pass && !capture->suspension && waited_ns >= GG_MILLISECOND)
        pass->has_untimed_idle = true;
}

static void resume_pass(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_node *pass = node_at(capture, capture->pass);
    pass->pause = (struct gg_gpu_interval){0};
    gg_gl_stamps_reclaim(&capture->recording->stamps, &context->gl);
    pass->resumed = stamp(context);
    if (gg_gl_recording_has_room_for_detail(capture->recording))
        add_gap(capture, GG_NODE_IDLE, capture->suspension, pass->resumed);
    else
        pass->has_untimed_idle = true;
    capture->suspension = 0;
}

void gg_gl_passes_end_pass(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_node *node = node_at(capture, capture->pass);
    capture->in_pass = false;
    capture->pass = 0;
    end_statistics(context);
    if (!node)
        return;
    const uint32_t end = node->end = stamp_end_of_work(context, node);
    gg_gl_recording_add(capture->recording, GG_NODE_PASS_END);
    if (times_draws(capture) && capture->recording->preview_count <= GG_PREVIEW_LIMIT) {
        take_previews(context);
        add_gap(capture, GG_NODE_OWN_WORK, end, stamp(context));
    }
}

struct gg_gl_node *gg_gl_passes_begin_command(struct gg_gl_context *context,
                                              enum gg_capture_node_type type,
                                              enum gg_gl_place place)
{
    struct gg_gl_capture *capture = &context->capture;
    if (place == GG_GL_OUTSIDE_PASS)
        gg_gl_passes_end_pass(context);
    else if (place == GG_GL_IN_PASS && !capture->in_pass)
        begin_pass(context);
    if (capture->pass && capture->suspension)
        resume_pass(context);
    if (capture->pass)
        node_at(capture, capture->pass)->draw_count += type == GG_NODE_DRAW;
    capture->command = capture->command_end = 0;
    if (capture->in_pass &&
        (!times_draws(capture) || !gg_gl_recording_has_room_for_detail(capture->recording)))
        return NULL;
    gg_gl_stamps_reclaim(&capture->recording->stamps, &context->gl);
    sync_labels(capture);
    struct gg_gl_node *node = gg_gl_recording_add(capture->recording, type);
    if (!node)
        return NULL;
    capture->command = capture->recording->count;
    if (type == GG_NODE_DISPATCH)
        begin_statistics(context, node);
    node->begin = stamp(context);
    return node;
}

/* See cut_pause() in recording.c. */
static void note_unstamped_command(struct gg_gl_context *context)
{
    struct gg_gl_node *pass = node_at(&context->capture, context->capture.pass);
    if (!pass->pause.begin_ns)
        pass->unflushed = gg_gl_stamps_add(&context->capture.recording->stamps, &context->gl);
    pass->pause.begin_ns = gg_clock_ns();
}

void gg_gl_passes_end_command(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    struct gg_gl_node *node = node_at(capture, capture->command);
    capture->command = 0;
    if (!node) {
        if (capture->pass && !times_draws(capture) && context->timestamps.flush_first)
            note_unstamped_command(context);
        return;
    }
    if (node->type == GG_NODE_DISPATCH)
        end_statistics(context);
    capture->command_end = node->end = stamp(context);
}

void gg_gl_passes_note_flush(struct gg_gl_context *context)
{
    struct gg_gl_node *pass = node_at(&context->capture, context->capture.pass);
    if (pass && !context->capture.suspension)
        pass->unflushed = 0;
}

void gg_gl_passes_end_frame(struct gg_gl_context *context)
{
    struct gg_gl_capture *capture = &context->capture;
    gg_gl_passes_end_pass(context);
    end_labels_above(capture, 0);
    capture->command = 0;
    capture->program = 0;
    capture->last_pass_count = capture->pass_count;
    capture->pass_count = 0;
}

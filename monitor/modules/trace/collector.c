#include "monitor/modules/trace/collector.h"

#include "common/base/array.h"
#include "common/tool/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUTURE_SLACK_NS (5 * GG_SECOND)
#define MAX_LENGTH_NS (3600 * GG_SECOND) /* of a batch or a call */
/* An unchanged value is recorded again this often, so that every trace has it near its start. */
#define REPEAT_PERIOD_NS (100 * GG_MILLISECOND)
#define MAX_THREADS 4096
#define MAX_THREAD_ID (1u << 22) /* the kernel's limit */
/* Calls get at most one part in this many of the ring, so that a flood of them spares the rest. */
#define CALL_SHARE 8

static void extend_live_snapshot(struct gg_trace_collector *collector)
{
    if (collector->live_snapshot &&
        !gg_ring_extend_snapshot(&collector->ring, collector->live_snapshot))
        collector->ring.lost_until_ns = gpugauge_now_ns();
}

void gg_trace_collector_begin_snapshot(struct gg_trace_collector *collector,
                                       struct gg_ring_snapshot *snapshot)
{
    collector->live_snapshot = snapshot;
    collector->snapshot_calls = collector->ring.call_count;
    extend_live_snapshot(collector);
}

void gg_trace_collector_add(struct gg_trace_collector *collector, struct gg_trace_record record,
                            const char *name, const char *group)
{
    collector->is_active |= record.kind != GG_RECORD_CALL && record.kind != GG_RECORD_NOTE;
    gg_ring_add(&collector->ring, record, name, group);
    extend_live_snapshot(collector);
}

static void add_note(struct gg_trace_collector *collector, uint64_t time_ns, const char *text)
{
    struct gg_trace_record record = {
        .kind = GG_RECORD_NOTE, .begin_ns = time_ns, .end_ns = time_ns};
    gg_trace_collector_add(collector, record, text, NULL);
}

/* With `name` NULL, keeps the thread's recorded name, or else records the kernel's name for it. */
static void name_thread(struct gg_trace_collector *collector, const struct gg_game *game,
                        uint32_t thread, const char *name)
{
    uint32_t *seen = &collector->seen_threads[thread % GG_COUNT(collector->seen_threads)];
    if (*seen == thread && !name)
        return;
    *seen = thread;
    char id[16];
    snprintf(id, sizeof id, "%" PRIu32, thread);
    if (!collector->threads)
        collector->threads = json_object();
    if (!name && json_object_get(collector->threads, id))
        return;
    if (!name)
        name = gg_threads_name(game->threads, thread);
    if (json_object_size(collector->threads) == MAX_THREADS)
        json_object_del(collector->threads,
                        json_object_iter_key(json_object_iter(collector->threads)));
    json_object_set_new(collector->threads, id, gg_json_text(name));
}

static bool is_plausible(uint64_t time_ns)
{
    return time_ns && time_ns <= gpugauge_now_ns() + FUTURE_SLACK_NS;
}

static void add_batch(struct gg_trace_collector *collector, const struct gg_link *link,
                      const struct gg_batch *batch, struct gg_trace_record record)
{
    bool aligned = link->device.flags & GG_DEVICE_CALIBRATED;
    if (!is_plausible(batch->submit_ns))
        return;
    if (batch->flags & GG_BATCH_LOST || batch->end_ns < batch->begin_ns ||
        batch->end_ns - batch->begin_ns > MAX_LENGTH_NS ||
        (aligned && !is_plausible(batch->end_ns))) {
        add_note(collector, batch->submit_ns, "A batch has no GPU times");
        return;
    }
    const char *name = "Batch";
    if (batch->flags & GG_BATCH_HUD)
        name = "gpugauge's HUD";
    else if (link->device.flags & GG_DEVICE_SPANS_ONLY)
        name = "Span, with any idle time";
    else
        record.flags |= GG_RECORD_SUBMITTED;
    record.kind = GG_RECORD_BATCH;
    record.flags |= aligned ? 0 : GG_RECORD_UNALIGNED;
    record.begin_ns = batch->begin_ns;
    record.end_ns = batch->end_ns;
    record.submit_ns = batch->submit_ns;
    record.queue.family = (uint8_t)(batch->queue >> 16);
    record.queue.index = (uint16_t)batch->queue;
    for (const struct gg_link *other = link->game->links; other != link; other = other->next)
        record.queue.link++;
    gg_trace_collector_add(collector, record, name, NULL);
}

/* As the calls' share fills up, only longer ones get in, since those explain stutters. */
static bool has_room_for_call(const struct gg_trace_collector *collector, uint64_t length_ns)
{
    static const uint64_t min_lengths_ns[] = {0, 0, GG_MILLISECOND, 10 * GG_MILLISECOND};
    const size_t room =
        collector->ring.max_chunks * (GG_CHUNK_SIZE / sizeof(struct gg_trace_record)) / CALL_SHARE;
    const size_t used =
        collector->live_snapshot ? collector->snapshot_calls : collector->ring.call_count;
    return used < room && length_ns >= min_lengths_ns[used * GG_COUNT(min_lengths_ns) / room];
}

static void add_call(struct gg_trace_collector *collector, const struct gg_call *call,
                     struct gg_trace_record record)
{
    static const char *const names[GG_CALL_KINDS] = {
        [GG_CALL_PIPELINE] = "Compile pipeline",
        [GG_CALL_SHADER] = "Compile shader",
        [GG_CALL_PROGRAM] = "Link program",
        [GG_CALL_FIRST_DRAW] = "First draw with a program",
        [GG_CALL_MEMORY] = "Allocate or free memory",
        [GG_CALL_BUFFER] = "Allocate buffer",
        [GG_CALL_TEXTURE] = "Allocate texture",
        [GG_CALL_GPU_WAIT] = "Wait for the GPU",
    };
    if (call->kind >= GG_CALL_KINDS || record.thread > MAX_THREAD_ID || !call->begin_ns ||
        call->end_ns < call->begin_ns || call->end_ns - call->begin_ns > MAX_LENGTH_NS ||
        !is_plausible(call->end_ns))
        return;
    if (!has_room_for_call(collector, call->end_ns - call->begin_ns)) {
        collector->refused_calls++;
        return;
    }
    collector->snapshot_calls++;
    record.kind = GG_RECORD_CALL;
    record.flags |= GG_IS_COMPILE(call->kind) ? GG_RECORD_COMPILE : 0;
    record.flags |= GG_IS_ALLOCATION(call->kind) ? GG_RECORD_ALLOCATION : 0;
    record.begin_ns = call->begin_ns;
    record.end_ns = call->end_ns;
    record.bytes = call->bytes;
    record.count = call->count;
    gg_trace_collector_add(collector, record, names[call->kind], NULL);
}

void gg_trace_collector_add_event(struct gg_trace_collector *collector, const struct gg_link *link,
                                  const struct gg_event *event)
{
    const struct gg_game *game = link->game;
    /* A game compiles and allocates long before its device is announced with its first frame. */
    if (link->has_device ? event->type == GG_EVENT_FIELD : event->type != GG_EVENT_CALL)
        return;
    name_thread(collector, game, event->thread, NULL);
    /* With several windows, the frame that a present belongs to is not known yet. */
    const bool numbered = (!game->presenter || link == game->presenter) && !game->several_windows;
    struct gg_trace_record record = {
        .thread = event->thread,
        .frame = event->frame + collector->frame_offset,
        .flags = numbered ? GG_RECORD_NUMBERED : 0,
    };
    if (event->type == GG_EVENT_BATCH) {
        add_batch(collector, link, &event->batch, record);
    } else if (event->type == GG_EVENT_CALL) {
        add_call(collector, &event->call, record);
    } else if (event->type == GG_EVENT_PRESENT && is_plausible(event->present.time_ns)) {
        record.kind = GG_RECORD_PRESENT;
        record.begin_ns = record.end_ns = event->present.time_ns;
        gg_trace_collector_add(collector, record, NULL, NULL);
        if (event->present.flags & GG_PRESENT_UNTIMED_WORK)
            add_note(collector, record.end_ns, "Some batches of this frame were not timed");
    }
}

static struct gg_trace_record record_of(const struct gg_marker *marker)
{
    static const uint8_t kinds[] = {
        [GG_MARKER_TASK] = GG_RECORD_TASK,       [GG_MARKER_SPAN] = GG_RECORD_SPAN,
        [GG_MARKER_FRAME] = GG_RECORD_SPAN,      [GG_MARKER_INSTANT] = GG_RECORD_MARK,
        [GG_MARKER_COUNTER] = GG_RECORD_COUNTER,
    };
    return (struct gg_trace_record){.kind = kinds[marker->kind],
                                    .flags = marker->unfinished ? GG_RECORD_UNFINISHED : 0,
                                    .begin_ns = marker->begin_ns,
                                    .end_ns = marker->end_ns,
                                    .number = marker->value,
                                    .thread = marker->thread};
}

static const char *group_of(const struct gg_marker *marker)
{
    return *marker->domain ? marker->domain : "game";
}

void gg_trace_collector_add_marker(struct gg_trace_collector *collector, const struct gg_game *game,
                                   const struct gg_marker *marker)
{
    bool names_thread = marker->kind == GG_MARKER_THREAD_NAME;
    name_thread(collector, game, marker->thread, names_thread ? marker->name : NULL);
    if (!names_thread)
        gg_trace_collector_add(collector, record_of(marker), marker->name, group_of(marker));
}

struct open_tasks {
    struct gg_trace_collector *collector;
    const struct gg_game *game;
    struct gg_ring ring;
};

static void add_open_task(void *context, const struct gg_marker *marker)
{
    struct open_tasks *open = context;
    name_thread(open->collector, open->game, marker->thread, NULL);
    gg_ring_add(&open->ring, record_of(marker), marker->name, group_of(marker));
}

/* These go in a temporary ring, because the game's ring gets them when they end. */
void gg_trace_collector_add_unfinished(struct gg_trace_collector *collector, struct gg_game *game,
                                       struct gg_ring_snapshot *snapshot)
{
    struct open_tasks open = {collector, game, {.max_chunks = SIZE_MAX}};
    gg_markers_visit_open(game, add_open_task, &open);
    for (size_t i = 0; i < collector->stall_mark_count; i++) {
        const struct gg_stall_mark *mark = &collector->stall_marks[i];
        if (mark->record.begin_ns >= collector->last_frame_ns)
            gg_ring_add(&open.ring, mark->record, mark->title, NULL);
    }
    gg_ring_extend_snapshot(&open.ring, snapshot);
    gg_ring_clear(&open.ring);
}

static void add_value(struct gg_trace_collector *collector, const char *name,
                      const struct gg_frame *frame, const struct gpugauge_value *value,
                      struct gg_last_value *last)
{
    if (!isfinite(value->number)) {
        /* Trace viewers extend a counter's last value, so add a note where it became unknown. */
        if (last->time_ns && !isnan(last->number)) {
            char text[GG_RECORD_TEXT_SIZE];
            snprintf(text, sizeof text, "%s has no value: %s", name,
                     gpugauge_status_summary(value->status));
            add_note(collector, frame->begin_ns, text);
        }
        last->number = NAN;
    } else if (value->number != last->number || frame->end_ns - last->time_ns >= REPEAT_PERIOD_NS) {
        struct gg_trace_record record = {.kind = GG_RECORD_COUNTER,
                                         .begin_ns = frame->begin_ns,
                                         .end_ns = frame->end_ns,
                                         .number = value->number};
        gg_trace_collector_add(collector, record, name, NULL);
        *last = (struct gg_last_value){value->number, frame->end_ns};
    }
}

static void add_gpu_work(struct gg_trace_collector *collector, const struct gg_frame *frame)
{
    struct gg_trace_record record = gg_trace_record_of_frame(GG_RECORD_GPU_WORK, frame);
    record.begin_ns = frame->stutter.gpu_begin_ns;
    record.end_ns = frame->stutter.gpu_end_ns;
    if (record.begin_ns < record.end_ns && is_plausible(record.end_ns))
        gg_trace_collector_add(collector, record, NULL, NULL);
}

void gg_trace_collector_add_frame(struct gg_trace_collector *collector,
                                  const struct gg_game_metrics *metrics,
                                  const struct gg_frame *frame, const struct gpugauge_value *values)
{
    collector->is_active = true;
    collector->last_frame_ns = frame->end_ns;
    collector->frame_offset = (uint32_t)frame->number - frame->link_frame;
    gg_ring_add_frame(&collector->ring, frame);
    extend_live_snapshot(collector);
    add_gpu_work(collector, frame);
    if (!collector->last_values)
        collector->last_values = calloc(metrics->count + 1, sizeof *collector->last_values);
    if (!collector->last_values || frame->begin_ns == frame->end_ns)
        return;
    for (size_t i = 0; i < metrics->count; i++)
        add_value(collector, metrics->names[i], frame, &values[i], &collector->last_values[i]);
}

/* Each trigger has one mark for all stalls. NULL if memory ran out. */
static struct gg_stall_mark *stall_mark_of(struct gg_trace_collector *collector, const char *title)
{
    struct gg_stall_mark *marks = collector->stall_marks;
    for (size_t i = 0; i < collector->stall_mark_count; i++) {
        if (strncmp(marks[i].title, title, sizeof marks[i].title - 1) == 0)
            return &marks[i];
    }
    marks = gg_grow(marks, collector->stall_mark_count, sizeof *marks);
    if (!marks)
        return NULL;
    collector->stall_marks = marks;
    struct gg_stall_mark *mark = &marks[collector->stall_mark_count++];
    snprintf(mark->title, sizeof mark->title, "%s", title);
    return mark;
}

void gg_trace_collector_mark_held(struct gg_trace_collector *collector,
                                  const struct gg_frame *frame, const char *title)
{
    struct gg_trace_record record = gg_trace_record_of_frame(GG_RECORD_HELD, frame);
    if (!(frame->flags & GG_FRAME_UNFINISHED)) {
        gg_trace_collector_add(collector, record, title, NULL);
        return;
    }
    record.flags |= GG_RECORD_UNFINISHED;
    struct gg_stall_mark *mark = stall_mark_of(collector, title);
    if (mark)
        mark->record = record;
}

void gg_trace_collector_reset_values(struct gg_trace_collector *collector)
{
    free(collector->last_values);
    collector->last_values = NULL;
}

static void note_increase(struct gg_trace_collector *collector, uint64_t now_ns, const char *what,
                          uint64_t *known, uint64_t total)
{
    char text[GG_RECORD_TEXT_SIZE];
    if (total > *known) {
        snprintf(text, sizeof text, "%" PRIu64 " %s were dropped", total - *known, what);
        add_note(collector, now_ns, text);
    }
    *known = total;
}

void gg_trace_collector_note_drops(struct gg_trace_collector *collector, const struct gg_game *game,
                                   uint64_t now_ns)
{
    note_increase(collector, now_ns, "presents or batches", &collector->dropped_events,
                  gg_game_drops(game).events);
    note_increase(collector, now_ns, "markers", &collector->dropped_markers,
                  gg_markers_totals(game).dropped);
    note_increase(collector, now_ns, "compile or allocation calls", &collector->noted_calls,
                  collector->refused_calls);
}

void gg_trace_collector_finish(struct gg_trace_collector *collector)
{
    gg_ring_clear(&collector->ring);
    json_decref(collector->threads);
    free(collector->stall_marks);
    free(collector->last_values);
    *collector = (struct gg_trace_collector){0};
}

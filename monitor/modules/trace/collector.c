#include "monitor/modules/trace/collector.h"

#include "common/tool/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUTURE_SLACK_NS (5 * GG_SECOND)
#define MAX_BATCH_NS (3600 * GG_SECOND)
/* An unchanged value is recorded again this often, so that every trace has it near its start. */
#define REPEAT_PERIOD_NS (100 * GG_MILLISECOND)
#define MAX_THREADS 4096

static void extend_live_snapshot(struct gg_trace_collector *collector)
{
    if (collector->live_snapshot &&
        !gg_ring_extend_snapshot(&collector->ring, collector->live_snapshot))
        collector->ring.lost_until_ns = gpugauge_now_ns();
}

void gg_trace_collector_add(struct gg_trace_collector *collector, struct gg_trace_record record,
                            const char *name, const char *group)
{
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
        batch->end_ns - batch->begin_ns > MAX_BATCH_NS ||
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
    record.queue = batch->queue;
    for (const struct gg_link *other = link->game->links; other != link; other = other->next)
        record.link++;
    gg_trace_collector_add(collector, record, name, NULL);
}

void gg_trace_collector_add_event(struct gg_trace_collector *collector, const struct gg_link *link,
                                  const struct gg_event *event)
{
    const struct gg_game *game = link->game;
    if (!link->has_device)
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

/* Open tasks go in a temporary ring, because the game's ring gets them when they end. */
void gg_trace_collector_add_open_tasks(struct gg_trace_collector *collector, struct gg_game *game,
                                       struct gg_ring_snapshot *snapshot)
{
    struct open_tasks open = {collector, game, {.max_chunks = SIZE_MAX}};
    gg_markers_visit_open(game, add_open_task, &open);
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

void gg_trace_collector_add_frame(struct gg_trace_collector *collector,
                                  const struct gg_game_metrics *metrics,
                                  const struct gg_frame *frame, const struct gpugauge_value *values)
{
    collector->last_frame_ns = frame->end_ns;
    collector->frame_offset = (uint32_t)frame->number - frame->link_frame;
    gg_ring_add_frame(&collector->ring, frame);
    extend_live_snapshot(collector);
    if (!collector->last_values)
        collector->last_values = calloc(metrics->count + 1, sizeof *collector->last_values);
    if (!collector->last_values || frame->begin_ns == frame->end_ns)
        return;
    for (size_t i = 0; i < metrics->count; i++)
        add_value(collector, metrics->names[i], frame, &values[i], &collector->last_values[i]);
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
}

void gg_trace_collector_finish(struct gg_trace_collector *collector)
{
    gg_ring_clear(&collector->ring);
    json_decref(collector->threads);
    free(collector->last_values);
    *collector = (struct gg_trace_collector){0};
}

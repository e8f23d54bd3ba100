/* Turns what a game sends, and its metrics, into records in a ring. */
#pragma once

#include "monitor/modules/markers/markers.h"
#include "monitor/modules/trace/ring.h"

/* Starts zeroed, but for `ring.max_chunks`. */
struct gg_trace_collector {
    struct gg_ring ring;
    struct gg_ring_snapshot *live_snapshot; /* is kept up with the ring, unless it is NULL */
    json_t *threads;                        /* names, by the thread's id in decimal */
    uint32_t seen_threads[256];
    uint64_t last_frame_ns;
    uint32_t frame_offset; /* from the presenter's numbers to the game's */
    uint64_t dropped_events, dropped_markers;
    struct gg_last_value {
        double number; /* NaN if it had none */
        uint64_t time_ns;
    } * last_values; /* by the meter's indexes */
};

void gg_trace_collector_add(struct gg_trace_collector *collector, struct gg_trace_record record,
                            const char *name, const char *group);
void gg_trace_collector_add_event(struct gg_trace_collector *collector, const struct gg_link *link,
                                  const struct gg_event *event);
void gg_trace_collector_add_marker(struct gg_trace_collector *collector, const struct gg_game *game,
                                   const struct gg_marker *marker);
void gg_trace_collector_add_frame(struct gg_trace_collector *collector,
                                  const struct gg_game_metrics *metrics,
                                  const struct gg_frame *frame,
                                  const struct gpugauge_value *values);
/* Call it whenever the meter may be another. */
void gg_trace_collector_reset_values(struct gg_trace_collector *collector);
/* Notes what the game has had to drop since the last call. */
void gg_trace_collector_note_drops(struct gg_trace_collector *collector, const struct gg_game *game,
                                   uint64_t now_ns);
/* Adds the tasks that are open now to `excerpt`, which must not follow the ring any more. */
void gg_trace_collector_add_open_tasks(struct gg_trace_collector *collector, struct gg_game *game,
                                       struct gg_ring_snapshot *snapshot);
/* Leaves it zeroed. */
void gg_trace_collector_finish(struct gg_trace_collector *collector);

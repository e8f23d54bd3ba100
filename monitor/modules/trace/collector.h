/* Turns a game's events, markers and metrics into trace records in a ring buffer. */
#pragma once

#include "monitor/modules/markers/markers.h"
#include "monitor/modules/trace/ring.h"

/* Initialise with zeros, then set `ring.max_chunks`. */
struct gg_trace_collector {
    struct gg_ring ring;
    struct gg_ring_snapshot *live_snapshot; /* extended with each new record, unless NULL */
    json_t *threads;                        /* names, by the thread's id in decimal */
    uint32_t seen_threads[256];
    bool is_active; /* the game has drawn or marked something, and has not only compiled */
    uint64_t last_frame_ns;
    uint32_t frame_offset; /* the game's frame number minus the presenting link's */
    uint64_t dropped_events, dropped_markers;
    size_t snapshot_calls;               /* in the live snapshot */
    uint64_t refused_calls, noted_calls; /* for lack of room; and of those, how many have a note */
    /* The triggers whose condition holds in the stall that is going on. */
    struct gg_stall_mark {
        struct gg_trace_record record;
        char title[GG_RECORD_TEXT_SIZE];
    } * stall_marks;
    size_t stall_mark_count;
    struct gg_last_value {
        double number; /* NaN if the metric had no value */
        uint64_t time_ns;
    } * last_values; /* indexed like the game's metrics */
};

/* Puts all records in `snapshot`, and makes it the live snapshot. */
void gg_trace_collector_begin_snapshot(struct gg_trace_collector *collector,
                                       struct gg_ring_snapshot *snapshot);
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
/* Marks a frame, or a stall, in which the condition of the trigger `title` holds. */
void gg_trace_collector_mark_held(struct gg_trace_collector *collector,
                                  const struct gg_frame *frame, const char *title);
/* Call it whenever the game's metrics have been replaced, since their indexes change. */
void gg_trace_collector_reset_values(struct gg_trace_collector *collector);
/* Adds a note for the events, markers and calls that were dropped since the last call. */
void gg_trace_collector_note_drops(struct gg_trace_collector *collector, const struct gg_game *game,
                                   uint64_t now_ns);
/* Adds the tasks and the stall that are open now to `snapshot`, which must no longer be live. */
void gg_trace_collector_add_unfinished(struct gg_trace_collector *collector, struct gg_game *game,
                                       struct gg_ring_snapshot *snapshot);
/* Frees the collector's contents and zeroes it. */
void gg_trace_collector_finish(struct gg_trace_collector *collector);

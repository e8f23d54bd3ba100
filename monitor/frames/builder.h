/* Builds the main window's frames from a link's presents, which arrive here complete and in order.
 */
#pragma once

#include "common/frame/frame.h"
#include "monitor/frames/intervals.h"
#include "monitor/frames/windows.h"

#define GG_MAX_CARRIED_INTERVALS 64
/* A batch or a frame's GPU work that is longer than an hour is invalid. */
#define GG_MAX_WORK_NS UINT64_C(3600000000000)
/* A frame this much longer than the recent ones is a spike, which averaged readings do not explain.
 */
#define GG_LONG_FRAME_RATIO 1.5
/* The presenting thread, and those that the monitor nominated. */
#define GG_THREADS_PER_FRAME (1 + GG_NOMINATED_THREADS)

/* All that the hooks sent about one present. */
struct gg_present_record {
    struct gg_present present;
    uint32_t link_frame;
    uint32_t lost_before;
    uint32_t thread;
    struct gg_thread_clocks clocks;
    bool failed;
    uint64_t received_fields; /* by GG_FIELD_BIT() */
    double fields[GG_FIELD_COUNT];
    bool timed; /* every batch has its times */
    struct gg_intervals batches;
    uint64_t busy_ns; /* the busy time inside a span, if `has_busy` */
    bool has_busy;
};

/* What a frame's CPU time and limit are worked out from. */
struct gg_frame_load {
    double gpu_occupied_ms; /* by this frame's work or earlier frames'; NaN if unknown */
    bool gpu_partly_known;  /* some work went untimed, so that is a lower bound */
    double ratio_to_recent; /* the frame's time divided by a moving average of earlier frames */
    uint32_t presenting_thread;
    uint32_t thread_count;
    struct gg_thread_time {
        uint32_t id; /* as in struct gg_thread_clocks */
        double ran_ms;
    } threads[GG_THREADS_PER_FRAME];
};

/* Starts zeroed. */
struct gg_frame_builder {
    struct gg_windows windows;
    double recent_frame_ms;

    /* At the previous frame's present. */
    uint64_t previous_ns;
    uint32_t previous_thread;
    uint32_t clock_count;
    struct gg_clock_reading {
        uint32_t id;
        uint64_t ran_ns;
    } clocks[GG_THREADS_PER_FRAME];
    /* GPU work that ran past that present: sorted and disjoint. */
    struct gg_interval carried[GG_MAX_CARRIED_INTERVALS];
    size_t carried_count;

    /* Summed over the presents since the previous frame. */
    struct gg_open_frame {
        uint32_t presents, lost, flags, overhead_ns;
        uint64_t hud_cpu_ns, busy_ns;
        double fields[GG_FIELD_COUNT]; /* those that hooks send */
        bool untimed, lacks_busy;
        struct gg_intervals batches;
        struct gg_intervals occupied; /* each batch, or the part of a span that is surely work */
    } open;
};

/* True if the present ends a frame. The frame's number, CPU time and limit are left to the caller.
 * `device_flags` are enum gg_device_flag; `main_returns` is as for gg_windows_add(). */
bool gg_frame_builder_add(struct gg_frame_builder *builder, const struct gg_present_record *record,
                          uint32_t device_flags, bool main_returns, struct gg_frame *frame,
                          struct gg_frame_load *load);
/* Frees the presents that have not become a frame. */
void gg_frame_builder_discard(struct gg_frame_builder *builder);

/* Builds the main window's frames from a link's complete, ordered present records. */
#pragma once

#include "common/frame/frame.h"
#include "monitor/frames/display.h"
#include "monitor/frames/intervals.h"
#include "monitor/frames/windows.h"

#define GG_MAX_CARRIED_INTERVALS 64
/* A batch or a frame's GPU work that is longer than an hour is invalid. */
#define GG_MAX_WORK_NS UINT64_C(3600000000000)
/* A frame this many times longer than recent ones is a spike; averaged readings do not apply. */
#define GG_LONG_FRAME_RATIO 1.5
/* The presenting thread, and the threads that the monitor nominated (see threads.h). */
#define GG_THREADS_PER_FRAME (1 + GG_NOMINATED_THREADS)

/* Everything that the hooks sent about one present. */
struct gg_present_record {
    struct gg_present present;
    uint32_t link_frame;
    uint32_t lost_before;
    uint32_t thread;
    struct gg_thread_clocks clocks;
    bool failed;
    uint32_t received_fields; /* a mask of GG_FIELD_BIT() */
    double fields[GG_VALUE_COUNT];
    double screen_ns, next_screen_ns; /* as in struct gg_display_times */
    bool timed;                       /* every batch has GPU timestamps */
    struct gg_intervals batches;
    uint64_t busy_ns; /* the busy time inside a span, if `has_busy` */
    bool has_busy;
};

/* The inputs for computing a frame's CPU time and limit. */
struct gg_frame_load {
    double gpu_occupied_ms; /* GPU time in this frame, earlier frames' work included; or NaN */
    bool gpu_partly_known;  /* some work was not timed, so gpu_occupied_ms is a lower bound */
    double ratio_to_recent; /* the frame's time divided by a moving average of earlier frames */
    uint32_t presenting_thread;
    uint32_t thread_count;
    struct gg_thread_time {
        uint32_t id; /* as in struct gg_thread_clocks */
        double ran_ms;
    } threads[GG_THREADS_PER_FRAME];
};

/* The thread's exact CPU time in the frame, or NaN if its clock was not read at both ends. */
double gg_frame_load_ran_ms(const struct gg_frame_load *load, uint32_t id);

/* Initialise with zeros. */
struct gg_frame_builder {
    struct gg_windows windows;
    struct gg_display display;
    double recent_frame_ms;
    uint32_t settling_frames; /* that are still to be flagged after an override */

    /* The state at the previous frame's present. */
    uint64_t previous_ns;
    uint32_t previous_thread;
    uint32_t clock_count;
    struct gg_clock_reading {
        uint32_t id;
        uint64_t ran_ns;
    } clocks[GG_THREADS_PER_FRAME];
    /* GPU work that ran past the previous frame's present, sorted and disjoint. */
    struct gg_interval carried[GG_MAX_CARRIED_INTERVALS];
    size_t carried_count;

    /* The frame being built: sums over the presents since the previous frame. */
    struct gg_open_frame {
        uint32_t presents, lost, flags, overrides, overhead_ns;
        uint64_t hud_cpu_ns, busy_ns;
        double fields[GG_FIELD_COUNT]; /* the fields that the hooks send */
        double cpu_start_ns;
        bool untimed, lacks_busy;
        struct gg_intervals batches;
        struct gg_intervals occupied; /* when the GPU is known to have been working */
    } open;
};

/* A field or fact that the hooks sent for this present, or NaN. */
double gg_present_record_value(const struct gg_present_record *record, uint32_t field);

/* True if the present ends a frame. The frame's number, CPU time and limit are left to the caller.
 * `device_flags` are enum gg_device_flag; `main_returns` is as for gg_windows_add(). */
bool gg_frame_builder_add(struct gg_frame_builder *builder, const struct gg_present_record *record,
                          uint32_t device_flags, bool main_returns, struct gg_frame *frame,
                          struct gg_frame_load *load);
/* Discards the presents that have not become a frame yet. */
void gg_frame_builder_discard(struct gg_frame_builder *builder);

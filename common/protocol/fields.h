/* The numbers that each frame carries, such as its GPU time. The log, traces, captures, `ctl` and
 * the report take them from this table. Each is also a metric of the same name, whose section in
 * metrics/00-frame.ini gives its label, unit and description. */
#pragma once

#include <stdint.h>

/* How a field gets its value. */
enum gg_field_origin {
    GG_COMPUTED,    /* by the monitor, from other events */
    GG_FROM_SCREEN, /* by the monitor, from GG_SCREEN_TIME */
    GG_FROM_PROC,   /* by the monitor, from samples of the game's threads in /proc */
    /* By a hook. It is summed over the frame's presents: those to other windows, and those that
     * failed, belong to the main window's next frame. */
    GG_SENT,
};

/* X(id, name, the counter that formulas read, counter units per field unit, origin).
 * The log's columns are in this order. */
/* clang-format off */
#define GG_COUNTED_FIELDS(X) \
    X(GG_FIELD_FRAME_TIME, frame_ms,    "frame.time_ns",     1e6, GG_COMPUTED) \
    X(GG_FIELD_CPU_BUSY,   cpu_busy_ms, "frame.cpu_busy_ns", 1e6, GG_COMPUTED) \
    X(GG_FIELD_GPU_BUSY,   gpu_busy_ms, "frame.gpu_busy_ns", 1e6, GG_COMPUTED) \
    X(GG_FIELD_GPU_SPAN,   gpu_span_ms, "frame.gpu_span_ns", 1e6, GG_COMPUTED) \
    X(GG_FIELD_DISPLAYED,       displayed_ms,       "frame.displayed_ns",       1e6, GG_FROM_SCREEN) \
    X(GG_FIELD_DISPLAY_LATENCY, display_latency_ms, "frame.display_latency_ns", 1e6, GG_FROM_SCREEN) \
    X(GG_FIELD_ANIMATION_ERROR, animation_error_ms, "frame.animation_error_ns", 1e6, GG_FROM_SCREEN) \
    X(GG_FIELD_DROPPED,         dropped,            "frame.dropped",            1,   GG_FROM_SCREEN) \
    X(GG_FIELD_GPU_OVERLAP,     gpu_overlap_ms, "frame.gpu_overlap_ns",  1e6,     GG_COMPUTED) \
    X(GG_FIELD_PRESENT_TIME,    present_ms,     "frame.present_ns",      1e6,     GG_SENT) \
    X(GG_FIELD_COMPILE_TIME,    compile_ms,     "frame.compile_ns",      1e6,     GG_SENT) \
    X(GG_FIELD_COMPILES,        compiles,       "frame.compiles",        1,       GG_SENT) \
    X(GG_FIELD_ALLOCATION_TIME, allocation_ms,  "frame.allocation_ns",   1e6,     GG_SENT) \
    X(GG_FIELD_ALLOCATED,       allocated_mib,  "frame.allocated_bytes", 1048576, GG_SENT)

#define GG_SAMPLED_FIELDS(X) \
    X(GG_FIELD_RUNQUEUE,     runqueue_ms,   "threads.runqueue_ns",  1e6,     GG_FROM_PROC) \
    X(GG_FIELD_BLOCKED,      blocked_ms,    "threads.blocked_ns",   1e6,     GG_FROM_PROC) \
    X(GG_FIELD_MAJOR_FAULTS, major_faults,  "threads.major_faults", 1,       GG_FROM_PROC) \
    X(GG_FIELD_MINOR_FAULTS, minor_faults,  "threads.minor_faults", 1,       GG_FROM_PROC) \
    X(GG_FIELD_DISK_READ,    disk_read_mib, "threads.read_bytes",   1048576, GG_FROM_PROC)

#define GG_FRAME_FIELDS(X) GG_COUNTED_FIELDS(X) GG_SAMPLED_FIELDS(X)
/* clang-format on */

#define GG_FIELD_ID(id, ...) id,
enum gg_field {
    GG_FRAME_FIELDS(GG_FIELD_ID) GG_FIELD_COUNT
};

/* Facts about one present, which are sent like fields but not logged. */
enum gg_present_fact {
    /* When the previous present call returned, in ns. It accompanies GG_SCREEN_TIME. */
    GG_CPU_START = GG_FIELD_COUNT,
    /* When the image reached the screen, in ns on CLOCK_MONOTONIC, or GG_NEVER_SHOWN. */
    GG_SCREEN_TIME,
    /* 1 if nothing reached the window, so that the present ends no frame, and otherwise 0. */
    GG_PRESENT_FAILED,
    GG_VALUE_COUNT, /* of fields and facts together */
};

#define GG_NEVER_SHOWN 0.0

#define GG_FIELD_BIT(field) (UINT32_C(1) << (field))
_Static_assert(GG_VALUE_COUNT <= 32, "a set of fields is one 32-bit mask");

/* The numbers that each frame carries, such as its GPU time. The log, traces, captures, `ctl` and
 * the report take them from this table. Each is also a metric of the same name, whose section in
 * metrics/00-frame.ini gives its label, unit and description. */
#pragma once

#include <stdint.h>

/* How a field gets its value. A frame can span several presents: those to other windows, and those
 * that failed, belong to the main window's next frame. */
enum gg_field_origin {
    GG_COMPUTED,    /* by the monitor, from other events */
    GG_SENT_SUMMED, /* by a hook; the sum over the frame's presents, as for time spent compiling */
    GG_SENT_BY_WINDOW, /* by a hook; only the main window's present, as for a display time */
};

/* X(id, name, the counter that formulas read, counter units per field unit, origin).
 * New rows go last, since the log's columns are in this order. */
/* clang-format off */
#define GG_FRAME_FIELDS(X) \
    X(GG_FIELD_FRAME_TIME, frame_ms,    "frame.time_ns",     1e6, GG_COMPUTED) \
    X(GG_FIELD_CPU_BUSY,   cpu_busy_ms, "frame.cpu_busy_ns", 1e6, GG_COMPUTED) \
    X(GG_FIELD_GPU_BUSY,   gpu_busy_ms, "frame.gpu_busy_ns", 1e6, GG_COMPUTED) \
    X(GG_FIELD_GPU_SPAN,   gpu_span_ms, "frame.gpu_span_ns", 1e6, GG_COMPUTED)
/* clang-format on */

#define GG_FIELD_ID(id, ...) id,
enum gg_field {
    GG_FRAME_FIELDS(GG_FIELD_ID) GG_FIELD_COUNT
};

/* Sent like a field, but not logged: 1 if nothing reached the window, so that the present ends no
 * frame, and otherwise 0. */
#define GG_PRESENT_FAILED 63u

#define GG_FIELD_BIT(field) (UINT64_C(1) << (field))
_Static_assert(GG_FIELD_COUNT <= GG_PRESENT_FAILED, "a set of fields is one 64-bit mask");

/* Maps a GPU's timestamps to CLOCK_MONOTONIC, for any graphics API. The caller does the locking. */
#pragma once

#include "common/base/macros.h"

/* How far a converted time may lie outside its possible range, because of an inexact calibration or
 * drift. It allows for 1% of drift in the second between two calibrations. */
#define GG_GPU_CLOCK_MIN_TOLERANCE_NS (10 * GG_MILLISECOND)

/* The same moment on both clocks. */
struct gg_gpu_clock_reading {
    uint64_t ticks, ns;
    uint64_t deviation_ns; /* how far apart the two may really have been read */
};

struct gg_gpu_clock {
    /* Reads both clocks; false on failure. NULL if the driver cannot calibrate. Times are then on a
     * separate timeline, which starts near CLOCK_MONOTONIC and does not wrap. */
    bool (*read)(const void *context, struct gg_gpu_clock_reading *reading);
    const void *context;
    double tick_ns;
    /* The upper bound of the tolerance, which grows because timestamps read late drift more. */
    uint64_t max_tolerance_ns;
    struct gg_gpu_clock_reading calibration; /* zeroed until the first calibration */
};

/* Two timestamps from a counter that wraps at `valid_bits`, from 1 to 64. */
struct gg_gpu_ticks {
    uint64_t begin, end;
    uint32_t valid_bits;
};

struct gg_gpu_interval {
    uint64_t begin_ns, end_ns;
};

/* Negative if the end precedes the begin. */
int64_t gg_gpu_clock_duration_ns(const struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks);
/* Converts the timestamps of finished work, and calibrates when that is due. False if the duration
 * is negative, or a calibrated interval does not lie between `submit_ns` and now. */
bool gg_gpu_clock_convert(struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks, uint64_t submit_ns,
                          struct gg_gpu_interval *interval);

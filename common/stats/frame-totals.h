/* Running totals over a run's frames, in constant memory. Initialise with zeros. */
#pragma once

#include "common/frame/frame.h"
#include "common/stats/flag-names.h"
#include "common/stats/stutter.h"

#include <stdbool.h>

struct gg_frame_totals {
    uint64_t frames;
    uint64_t timed_frames;
    double total_ms;

    struct gg_recent_frames recent;
    uint64_t stutters;
    double stutter_ms;
    /* A stutter that was given no cause counts as GG_CAUSE_UNKNOWN. */
    uint64_t stutters_by_cause[GG_CAUSE_COUNT];
    double lost_ms_by_cause[GG_CAUSE_COUNT];

    uint64_t limited[GG_LIMIT_WAIT + 1];

    double throttle_known_ms;
    double throttled_ms;
    double throttled_for_ms[GG_MAX_FLAG_NAMES];

    uint64_t powered_frames;
    double powered_ms;
    double energy_j;
};

/* Pass NaN for an unknown number. Returns whether the frame is a stutter. */
bool gg_frame_totals_add(struct gg_frame_totals *totals, double frame_ms, enum gg_limit limit,
                         double power_w, double throttle_mask, enum gg_cause cause);

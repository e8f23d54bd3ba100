/* Running totals over a run's frames, in constant memory. Initialise with zeros. */
#pragma once

#include "common/frame/frame.h"
#include "common/stats/flag-names.h"
#include "common/stats/stutter.h"

#include <stdbool.h>

/* When a frame reached the screen. Unknown values are NaN. */
struct gg_display_values {
    double dropped, displayed_ms, latency_ms, animation_error_ms;
};

struct gg_sum {
    double total;
    uint64_t count; /* of the known values */
};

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

    struct gg_sum dropped, displayed_ms, latency_ms;
    struct gg_sum animation_error_ms; /* of absolute values, since early and late frames cancel */
};

/* Pass NaN for an unknown number. Returns whether the frame is a stutter. */
bool gg_frame_totals_add(struct gg_frame_totals *totals, double frame_ms, enum gg_limit limit,
                         double power_w, double throttle_mask, enum gg_cause cause);
void gg_frame_totals_add_display(struct gg_frame_totals *totals, struct gg_display_values values);

/* The causes that have a stutter, with the most lost time first. */
struct gg_cause_ranking {
    size_t count;
    enum gg_cause causes[GG_CAUSE_COUNT];
    double lost_ms; /* to all of them */
};
struct gg_cause_ranking gg_rank_causes(const struct gg_frame_totals *totals);

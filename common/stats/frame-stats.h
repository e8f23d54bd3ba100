/* The statistics of a run. docs/user/report.md defines each. */
#pragma once

#include "common/stats/frame-totals.h"
#include "common/stats/lows.h"

enum gg_stat {
    GG_FRAMES,
    GG_DURATION_S,
    GG_AVG_FPS,
    GG_LOW_1PCT_FPS,
    GG_LOW_01PCT_FPS,
    GG_AVG_MS,
    GG_MIN_MS,
    GG_P50_MS,
    GG_P90_MS,
    GG_P95_MS,
    GG_P99_MS,
    GG_P999_MS,
    GG_MAX_MS,
    GG_STUTTERS,
    GG_STUTTER_TIME_PCT,
    GG_GPU_LIMITED_PCT,
    GG_CPU_LIMITED_PCT,
    GG_WAITING_PCT,
    GG_THROTTLED_S,
    GG_THROTTLED_PCT,
    GG_AVG_POWER_W,
    GG_ENERGY_PER_FRAME_J,
    GG_DROPPED_FRAMES,
    GG_DROPPED_PCT,
    GG_AVG_DISPLAYED_MS,
    GG_AVG_DISPLAY_LATENCY_MS,
    GG_AVG_ANIMATION_ERROR_MS,
    GG_STAT_COUNT,
};

struct gg_stat_info {
    const char *name; /* in JSON and in budgets */
    const char *label;
    const char *unit;
    int decimals;
    int better; /* 1 if higher is better, -1 if lower is, 0 if comparisons give no verdict */
};
extern const struct gg_stat_info gg_stat_infos[GG_STAT_COUNT];

/* Unknown statistics are NaN. */
struct gg_frame_stats {
    double of[GG_STAT_COUNT];
    double low_1pct_fps[GG_LOW_RULE_COUNT];
    double low_01pct_fps[GG_LOW_RULE_COUNT];
};

/* `times` are those of the timed frames in `totals`. */
struct gg_frame_stats gg_frame_stats_compute(const struct gg_frame_totals *totals,
                                             struct gg_frame_times times);

#include "common/stats/frame-stats.h"

#include <math.h>

const struct gg_stat_info gg_stat_infos[GG_STAT_COUNT] = {
    [GG_FRAMES] = {"frames", "Frames", "", 0, 0},
    [GG_DURATION_S] = {"duration_s", "Duration", "s", 1, 0},
    [GG_AVG_FPS] = {"avg_fps", "Average", "FPS", 2, 1},
    [GG_LOW_1PCT_FPS] = {"low_1pct_fps", "1% low", "FPS", 2, 1},
    [GG_LOW_01PCT_FPS] = {"low_0_1pct_fps", "0.1% low", "FPS", 2, 1},
    [GG_AVG_MS] = {"avg_ms", "Mean frame", "ms", 2, -1},
    [GG_MIN_MS] = {"min_ms", "Fastest frame", "ms", 2, 0},
    [GG_P50_MS] = {"p50_ms", "Median frame", "ms", 2, -1},
    [GG_P90_MS] = {"p90_ms", "90th percentile", "ms", 2, -1},
    [GG_P95_MS] = {"p95_ms", "95th percentile", "ms", 2, -1},
    [GG_P99_MS] = {"p99_ms", "99th percentile", "ms", 2, -1},
    [GG_P999_MS] = {"p99_9_ms", "99.9th percentile", "ms", 2, -1},
    [GG_MAX_MS] = {"max_ms", "Slowest frame", "ms", 2, 0},
    [GG_STUTTERS] = {"stutters", "Stutters", "", 0, 0},
    [GG_STUTTER_TIME_PCT] = {"stutter_time_pct", "Time in stutters", "%", 2, -1},
    [GG_GPU_LIMITED_PCT] = {"gpu_limited_pct", "GPU-limited", "%", 1, 0},
    [GG_CPU_LIMITED_PCT] = {"cpu_limited_pct", "CPU-limited", "%", 1, 0},
    [GG_WAITING_PCT] = {"waiting_pct", "Waiting", "%", 1, 0},
    [GG_THROTTLED_S] = {"throttled_s", "Time throttled", "s", 1, 0},
    [GG_THROTTLED_PCT] = {"throttled_pct", "Share throttled", "%", 1, -1},
    [GG_AVG_POWER_W] = {"avg_power_w", "GPU power", "W", 1, 0},
    [GG_ENERGY_PER_FRAME_J] = {"energy_per_frame_j", "Energy per frame", "J", 3, -1},
    /* Without vsync a faster game drops more frames, so these two get no verdict. */
    [GG_DROPPED_FRAMES] = {"dropped_frames", "Dropped frames", "", 0, 0},
    [GG_DROPPED_PCT] = {"dropped_pct", "Share dropped", "%", 1, 0},
    [GG_AVG_DISPLAYED_MS] = {"avg_displayed_ms", "Displayed time", "ms", 2, -1},
    [GG_AVG_DISPLAY_LATENCY_MS] = {"avg_display_latency_ms", "Display latency", "ms", 2, -1},
    [GG_AVG_ANIMATION_ERROR_MS] = {"avg_animation_error_ms", "Animation error", "ms", 2, -1},
};

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double mean(struct gg_sum sum)
{
    return ratio(sum.total, (double)sum.count);
}

/* The share is of all frames, because some hooks can detect only one kind of limit. For the same
 * reason, 0% is reported only if the limit is known in at least 95% of the frames. */
static double limited_pct(const struct gg_frame_totals *totals, enum gg_limit limit)
{
    const double all = (double)totals->timed_frames;
    if (!totals->limited[limit] && (double)totals->limited[GG_LIMIT_UNKNOWN] > 0.05 * all)
        return NAN;
    return 100 * (double)totals->limited[limit] / all;
}

struct gg_frame_stats gg_frame_stats_compute(const struct gg_frame_totals *totals,
                                             struct gg_frame_times times)
{
    struct gg_frame_stats stats;
    double *of = stats.of;
    for (size_t i = 0; i < GG_STAT_COUNT; i++)
        of[i] = NAN;
    for (size_t i = 0; i < GG_LOW_RULE_COUNT; i++)
        stats.low_1pct_fps[i] = stats.low_01pct_fps[i] = NAN;
    of[GG_FRAMES] = (double)totals->frames;
    uint64_t timed = totals->timed_frames;
    if (timed == 0)
        return stats;

    of[GG_DURATION_S] = totals->total_ms / 1000;
    of[GG_AVG_MS] = totals->total_ms / (double)timed;
    of[GG_AVG_FPS] = 1000 / of[GG_AVG_MS];
    gg_compute_lows(stats.low_1pct_fps, times, timed, totals->total_ms, 100);
    gg_compute_lows(stats.low_01pct_fps, times, timed, totals->total_ms, 1000);
    of[GG_LOW_1PCT_FPS] = stats.low_1pct_fps[GG_LOW_MEAN_TIME];
    of[GG_LOW_01PCT_FPS] = stats.low_01pct_fps[GG_LOW_MEAN_TIME];

    of[GG_MIN_MS] = times.ms[times.count - 1];
    of[GG_P50_MS] = gg_percentile(times, timed, 500);
    of[GG_P90_MS] = gg_percentile(times, timed, 900);
    of[GG_P95_MS] = gg_percentile(times, timed, 950);
    of[GG_P99_MS] = gg_percentile(times, timed, 990);
    of[GG_P999_MS] = gg_percentile(times, timed, 999);
    of[GG_MAX_MS] = times.ms[0];
    of[GG_STUTTERS] = (double)totals->stutters;
    of[GG_STUTTER_TIME_PCT] = 100 * totals->stutter_ms / totals->total_ms;

    of[GG_GPU_LIMITED_PCT] = limited_pct(totals, GG_LIMIT_GPU);
    of[GG_CPU_LIMITED_PCT] = limited_pct(totals, GG_LIMIT_CPU);
    of[GG_WAITING_PCT] = limited_pct(totals, GG_LIMIT_WAIT);
    of[GG_THROTTLED_S] = totals->throttle_known_ms > 0 ? totals->throttled_ms / 1000 : NAN;
    of[GG_THROTTLED_PCT] = 100 * ratio(totals->throttled_ms, totals->throttle_known_ms);
    of[GG_AVG_POWER_W] = 1000 * ratio(totals->energy_j, totals->powered_ms);
    of[GG_ENERGY_PER_FRAME_J] = ratio(totals->energy_j, (double)totals->powered_frames);

    of[GG_DROPPED_FRAMES] = totals->dropped.count ? totals->dropped.total : NAN;
    of[GG_DROPPED_PCT] = 100 * mean(totals->dropped);
    of[GG_AVG_DISPLAYED_MS] = mean(totals->displayed_ms);
    of[GG_AVG_DISPLAY_LATENCY_MS] = mean(totals->latency_ms);
    of[GG_AVG_ANIMATION_ERROR_MS] = mean(totals->animation_error_ms);
    return stats;
}

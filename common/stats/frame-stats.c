#include "common/stats/frame-stats.h"

#include "common/base/macros.h"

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
};

const struct gg_low_rule_info gg_low_rules[GG_LOW_RULE_COUNT] = {
    [GG_LOW_MEAN_TIME] = {"mean_time", "the slowest frames, divided by their time",
                          "gpugauge, MangoHud 0.7"},
    [GG_LOW_MEAN_FPS] = {"mean_fps", "the mean of the slowest frames' FPS", "MangoHud 0.6"},
    [GG_LOW_PERCENTILE] = {"percentile", "the one frame at that rank", "MangoHud 0.8"},
    [GG_LOW_INTEGRAL] = {"integral", "the frame at that share of the time", "CapFrameX"},
};

static uint64_t repeats_at(struct gg_frame_times times, size_t index)
{
    return times.repeats ? times.repeats[index] : 1;
}

/* The slowest frame has rank 0. */
static double time_at_rank(struct gg_frame_times times, uint64_t rank)
{
    size_t index = 0;
    for (; rank >= repeats_at(times, index); index++)
        rank -= repeats_at(times, index);
    return times.ms[index];
}

/* By nearest rank, so the result is a frame that happened. */
static double percentile(struct gg_frame_times times, uint64_t frames, uint64_t per_mille)
{
    return time_at_rank(times, frames - (frames * per_mille + 999) / 1000);
}

/* The lows of the slowest one frame in `one_in`. */
static void compute_lows(double *lows, const struct gg_frame_totals *totals,
                         struct gg_frame_times times, uint64_t one_in)
{
    uint64_t slowest = (totals->timed_frames + one_in - 1) / one_in;
    double sum_ms = 0, sum_fps = 0;
    for (uint64_t left = slowest, i = 0; left > 0; i++) {
        uint64_t taken = GG_MIN(left, repeats_at(times, i));
        sum_ms += (double)taken * times.ms[i];
        sum_fps += (double)taken * 1000 / times.ms[i];
        left -= taken;
    }
    lows[GG_LOW_MEAN_TIME] = 1000 * (double)slowest / sum_ms;
    lows[GG_LOW_MEAN_FPS] = sum_fps / (double)slowest;
    lows[GG_LOW_PERCENTILE] =
        1000 / time_at_rank(times, GG_MAX(totals->timed_frames / one_in, 1) - 1);

    double reached_ms = 0;
    for (size_t i = 0; i < times.count && reached_ms * (double)one_in < totals->total_ms; i++) {
        reached_ms += (double)repeats_at(times, i) * times.ms[i];
        lows[GG_LOW_INTEGRAL] = 1000 / times.ms[i];
    }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Of all frames, since some hooks can tell one limit only. Having seen none of a kind then says
 * nothing, unless nearly every frame was judged. */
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
    compute_lows(stats.low_1pct_fps, totals, times, 100);
    compute_lows(stats.low_01pct_fps, totals, times, 1000);
    of[GG_LOW_1PCT_FPS] = stats.low_1pct_fps[GG_LOW_MEAN_TIME];
    of[GG_LOW_01PCT_FPS] = stats.low_01pct_fps[GG_LOW_MEAN_TIME];

    of[GG_MIN_MS] = times.ms[times.count - 1];
    of[GG_P50_MS] = percentile(times, timed, 500);
    of[GG_P90_MS] = percentile(times, timed, 900);
    of[GG_P95_MS] = percentile(times, timed, 950);
    of[GG_P99_MS] = percentile(times, timed, 990);
    of[GG_P999_MS] = percentile(times, timed, 999);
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
    return stats;
}

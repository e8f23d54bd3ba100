#include "common/stats/lows.h"

#include "common/base/macros.h"

const struct gg_low_rule_info gg_low_rules[GG_LOW_RULE_COUNT] = {
    [GG_LOW_MEAN_TIME] = {"mean_time", "the slowest frames, divided by their time",
                          "gpugauge, MangoHud 0.7"},
    [GG_LOW_MEAN_FPS] = {"mean_fps", "the mean of the slowest frames' FPS", "MangoHud 0.6"},
    [GG_LOW_PERCENTILE] = {"percentile", "the one frame at that rank", "MangoHud 0.8"},
    [GG_LOW_INTEGRAL] = {"integral", "the frame at that share of the time", "CapFrameX"},
};

struct mean_rates {
    double by_time; /* GG_LOW_MEAN_TIME */
    double by_fps;  /* GG_LOW_MEAN_FPS */
};

/* Rounds up, so that a low covers at least one frame. */
static uint64_t slowest_count(uint64_t frames, uint64_t one_in)
{
    return (frames + one_in - 1) / one_in;
}

/* The mean frame rates of the first `frames` frames of `times`, which need not be sorted. */
static struct mean_rates mean_rates_of(struct gg_frame_times times, uint64_t frames)
{
    double sum_ms = 0, sum_fps = 0;
    for (uint64_t left = frames, i = 0; left > 0; i++) {
        const uint64_t taken = GG_MIN(left, gg_repeats_at(times, i));
        sum_ms += (double)taken * times.ms[i];
        sum_fps += (double)taken * 1000 / times.ms[i];
        left -= taken;
    }
    return (struct mean_rates){1000 * (double)frames / sum_ms, sum_fps / (double)frames};
}

void gg_compute_lows(double lows[GG_LOW_RULE_COUNT], struct gg_frame_times times, uint64_t frames,
                     double total_ms, uint64_t one_in)
{
    const struct mean_rates rates = mean_rates_of(times, slowest_count(frames, one_in));
    lows[GG_LOW_MEAN_TIME] = rates.by_time;
    lows[GG_LOW_MEAN_FPS] = rates.by_fps;
    lows[GG_LOW_PERCENTILE] = 1000 / gg_time_at_rank(times, GG_MAX(frames / one_in, 1) - 1);

    double reached_ms = 0;
    for (size_t i = 0; i < times.count && reached_ms * (double)one_in < total_ms; i++) {
        reached_ms += (double)gg_repeats_at(times, i) * times.ms[i];
        lows[GG_LOW_INTEGRAL] = 1000 / times.ms[i];
    }
}

double gg_low_fps(double *ms, size_t count, uint64_t one_in)
{
    const size_t slowest = slowest_count(count, one_in);
    gg_select_largest(ms, count, slowest - 1);
    return mean_rates_of((struct gg_frame_times){ms, NULL, slowest}, slowest).by_time;
}

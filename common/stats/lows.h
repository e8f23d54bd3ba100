/* The 1% and 0.1% lows: the frame rate of the slowest frames. `one_in` is 100 or 1000. */
#pragma once

#include "common/stats/percentile.h"

/* Programs disagree on what a low is. GG_LOW_MEAN_TIME is gpugauge's own rule. */
enum gg_low_rule {
    GG_LOW_MEAN_TIME,
    GG_LOW_MEAN_FPS,
    GG_LOW_PERCENTILE,
    GG_LOW_INTEGRAL,
    GG_LOW_RULE_COUNT,
};

struct gg_low_rule_info {
    const char *name;
    const char *meaning;
    const char *used_by;
};
extern const struct gg_low_rule_info gg_low_rules[GG_LOW_RULE_COUNT];

/* Fills `lows` with the FPS by each rule. `times` has `frames` frames, at least one, whose times
 * add up to `total_ms`. */
void gg_compute_lows(double lows[GG_LOW_RULE_COUNT], struct gg_frame_times times, uint64_t frames,
                     double total_ms, uint64_t one_in);
/* The GG_LOW_MEAN_TIME low of `count` unsorted frame times, at least one. Reorders `ms`. */
double gg_low_fps(double *ms, size_t count, uint64_t one_in);

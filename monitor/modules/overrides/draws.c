#include "monitor/modules/overrides/draws.h"

struct gg_draw_counters gg_draw_counters_read(const struct gg_status *status)
{
    struct gg_draw_counters counters = {.presents = status->frames_presented};
    for (enum gg_override i = 0; i < GG_OVERRIDES; i++) {
        for (enum gg_draw_outcome outcome = 0; outcome < GG_DRAW_OUTCOMES; outcome++)
            counters.draws[i][outcome] = status->override_draws[i][outcome];
    }
    return counters;
}

struct gg_draw_counts gg_draws_between(const struct gg_draw_counters *before,
                                       const struct gg_draw_counters *after,
                                       enum gg_override override)
{
    struct gg_draw_counts counts = {.presents = after->presents - before->presents};
    for (enum gg_override i = 0; i < GG_OVERRIDES; i++) {
        for (enum gg_draw_outcome outcome = 0; outcome < GG_DRAW_OUTCOMES; outcome++) {
            const uint32_t count = after->draws[i][outcome] - before->draws[i][outcome];
            counts.all += count;
            if (i != override || outcome == GG_DRAW_MISSED)
                counts.missed += count;
            else if (outcome == GG_DRAW_SPARED)
                counts.spared += count;
        }
    }
    return counts;
}

#include "common/stats/frame-totals.h"

#include <math.h>

static void add_throttling(struct gg_frame_totals *totals, double frame_ms, uint32_t mask)
{
    totals->throttle_known_ms += frame_ms;
    if (mask)
        totals->throttled_ms += frame_ms;
    for (size_t bit = 0; bit < GG_MAX_FLAG_NAMES && mask >> bit; bit++) {
        if (mask >> bit & 1)
            totals->throttled_for_ms[bit] += frame_ms;
    }
}

bool gg_frame_totals_add(struct gg_frame_totals *totals, double frame_ms, enum gg_limit limit,
                         double power_w, double throttle_mask, enum gg_cause cause)
{
    totals->frames++;
    if (!(frame_ms > 0))
        return false;

    const double lost_ms = gg_is_stutter(&totals->recent, frame_ms)
                               ? frame_ms - gg_recent_frames_median(&totals->recent)
                               : 0;
    gg_recent_frames_add(&totals->recent, frame_ms);
    if (lost_ms > 0) {
        cause = cause == GG_CAUSE_NONE ? GG_CAUSE_UNKNOWN : cause;
        totals->stutters_by_cause[cause]++;
        totals->lost_ms_by_cause[cause] += lost_ms;
        totals->stutters++;
        totals->stutter_ms += frame_ms;
    }
    totals->timed_frames++;
    totals->total_ms += frame_ms;
    totals->limited[limit]++;
    if (!isnan(throttle_mask))
        add_throttling(totals, frame_ms, (uint32_t)throttle_mask);
    if (!isnan(power_w)) {
        totals->powered_frames++;
        totals->powered_ms += frame_ms;
        totals->energy_j += power_w * frame_ms / 1000;
    }
    return lost_ms > 0;
}

static void add_if_known(struct gg_sum *sum, double value)
{
    if (isnan(value))
        return;
    sum->total += value;
    sum->count++;
}

void gg_frame_totals_add_display(struct gg_frame_totals *totals, struct gg_display_values values)
{
    add_if_known(&totals->dropped, isnan(values.dropped) ? NAN : (double)(values.dropped != 0));
    add_if_known(&totals->displayed_ms, values.displayed_ms);
    add_if_known(&totals->latency_ms, values.latency_ms);
    add_if_known(&totals->animation_error_ms, fabs(values.animation_error_ms));
}

struct gg_cause_ranking gg_rank_causes(const struct gg_frame_totals *totals)
{
    struct gg_cause_ranking ranking = {0};
    const double *lost_ms = totals->lost_ms_by_cause;
    for (enum gg_cause cause = 0; cause < GG_CAUSE_COUNT; cause++) {
        if (totals->stutters_by_cause[cause] == 0)
            continue;
        size_t place = ranking.count++;
        for (; place > 0 && lost_ms[ranking.causes[place - 1]] < lost_ms[cause]; place--)
            ranking.causes[place] = ranking.causes[place - 1];
        ranking.causes[place] = cause;
        ranking.lost_ms += lost_ms[cause];
    }
    return ranking;
}

#include "common/stats/frame-totals.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"

#include <math.h>

#define STUTTER_FACTOR 2
/* At hundreds of frames a second, a doubled frame time is too short to see. */
#define STUTTER_MIN_EXCESS_MS 4
#define STUTTER_MIN_HISTORY 5

static bool is_stutter(const struct gg_frame_totals *totals, double frame_ms)
{
    size_t history = GG_MIN(totals->timed_frames, GG_STUTTER_WINDOW);
    double bound = GG_MIN(frame_ms / STUTTER_FACTOR, frame_ms - STUTTER_MIN_EXCESS_MS);
    return history >= STUTTER_MIN_HISTORY && gg_median_is_below(totals->recent_ms, history, bound);
}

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
                         double power_w, double throttle_mask)
{
    totals->frames++;
    if (!(frame_ms > 0))
        return false;

    bool stutter = is_stutter(totals, frame_ms);
    if (stutter) {
        totals->stutters++;
        totals->stutter_ms += frame_ms;
    }
    totals->recent_ms[totals->timed_frames++ % GG_STUTTER_WINDOW] = frame_ms;
    totals->total_ms += frame_ms;
    totals->limited[limit]++;
    if (!isnan(throttle_mask))
        add_throttling(totals, frame_ms, (uint32_t)throttle_mask);
    if (!isnan(power_w)) {
        totals->powered_frames++;
        totals->powered_ms += frame_ms;
        totals->energy_j += power_w * frame_ms / 1000;
    }
    return stutter;
}

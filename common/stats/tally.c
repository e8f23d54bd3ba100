#include "common/stats/tally.h"

#include "common/base/macros.h"

#include <math.h>

#define STUTTER_FACTOR 2
/* At hundreds of frames a second, a doubled frame time is too short to see. */
#define STUTTER_MIN_EXCESS_MS 4
#define STUTTER_MIN_HISTORY 5

/* The median of the recent frames is below a bound just when most of them are. */
static bool is_stutter(const struct gg_tally *tally, double frame_ms)
{
    size_t history = GG_MIN(tally->timed_frames, GG_STUTTER_WINDOW);
    double bound = GG_MIN(frame_ms / STUTTER_FACTOR, frame_ms - STUTTER_MIN_EXCESS_MS);
    size_t below = 0;
    for (size_t i = 0; i < history; i++)
        below += tally->recent_ms[i] < bound;
    return history >= STUTTER_MIN_HISTORY && below * 2 > history;
}

static void add_throttling(struct gg_tally *tally, double frame_ms, uint32_t mask)
{
    tally->throttle_known_ms += frame_ms;
    if (mask)
        tally->throttled_ms += frame_ms;
    for (size_t bit = 0; bit < GG_MAX_FLAG_NAMES && mask >> bit; bit++) {
        if (mask >> bit & 1)
            tally->throttled_for_ms[bit] += frame_ms;
    }
}

bool gg_tally_add(struct gg_tally *tally, double frame_ms, enum gg_limit limit, double power_w,
                  double throttle_mask)
{
    tally->frames++;
    if (!(frame_ms > 0))
        return false;

    bool stutter = is_stutter(tally, frame_ms);
    if (stutter) {
        tally->stutters++;
        tally->stutter_ms += frame_ms;
    }
    tally->recent_ms[tally->timed_frames++ % GG_STUTTER_WINDOW] = frame_ms;
    tally->total_ms += frame_ms;
    tally->limited[limit]++;
    if (!isnan(throttle_mask))
        add_throttling(tally, frame_ms, (uint32_t)throttle_mask);
    if (!isnan(power_w)) {
        tally->powered_frames++;
        tally->powered_ms += frame_ms;
        tally->energy_j += power_w * frame_ms / 1000;
    }
    return stutter;
}

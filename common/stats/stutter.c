#include "common/stats/stutter.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"

#include <string.h>

#define STUTTER_FACTOR 2
/* At hundreds of frames a second, a doubled frame time is too short to see. */
#define STUTTER_MIN_EXCESS_MS 4
#define STUTTER_MIN_HISTORY 5

bool gg_recent_median_is_below(const struct gg_recent_frames *recent, double bound_ms)
{
    const size_t history = GG_MIN(recent->count, GG_STUTTER_WINDOW);
    return history >= STUTTER_MIN_HISTORY && gg_median_is_below(recent->ms, history, bound_ms);
}

bool gg_is_stutter(const struct gg_recent_frames *recent, double frame_ms)
{
    return gg_recent_median_is_below(
        recent, GG_MIN(frame_ms / STUTTER_FACTOR, frame_ms - STUTTER_MIN_EXCESS_MS));
}

double gg_recent_frames_median(const struct gg_recent_frames *recent)
{
    double copy[GG_STUTTER_WINDOW];
    memcpy(copy, recent->ms, sizeof copy);
    return gg_median(copy, GG_MIN(recent->count, GG_STUTTER_WINDOW));
}

void gg_recent_frames_add(struct gg_recent_frames *recent, double ms)
{
    recent->ms[recent->count++ % GG_STUTTER_WINDOW] = ms;
}

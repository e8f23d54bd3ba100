/* Tells stutters from ordinary frames, by the median of the frames before. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GG_STUTTER_WINDOW 21

/* The frame time, or another time, of each of the last frames. Initialise with zeros. */
struct gg_recent_frames {
    uint64_t count; /* of all frames ever added */
    double ms[GG_STUTTER_WINDOW];
};

void gg_recent_frames_add(struct gg_recent_frames *recent, double ms);
/* NaN before the first frame. */
double gg_recent_frames_median(const struct gg_recent_frames *recent);
/* Cheaper than taking the median. False for the first few frames. */
bool gg_recent_median_is_below(const struct gg_recent_frames *recent, double bound_ms);
/* Whether a frame of this length would be a stutter. */
bool gg_is_stutter(const struct gg_recent_frames *recent, double frame_ms);

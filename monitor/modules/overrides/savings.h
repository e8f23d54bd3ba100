/* The statistics of an experiment: what each override saved, and how much of that may be chance.
 *
 * An experiment is a series of "stretches" of frames. Every other one is unchanged, as are the
 * first and the last. A "round" has one stretch for each of the four overrides. */
#pragma once

#include "common/frame/frame.h"
#include "monitor/modules/overrides/draws.h"

#include <stddef.h>

/* The overrides that are tried are those from GG_OVERRIDE_NO_DRAWS up to this one, exclusive. */
#define GG_TRIED_END GG_OVERRIDE_WIREFRAME
#define GG_STRETCHES_PER_ROUND ((size_t)2 * (GG_TRIED_END - GG_OVERRIDE_NO_DRAWS))

/* The times that an override can shorten. */
enum gg_timing {
    GG_TIMING_FRAME,
    GG_TIMING_GPU, /* the GPU's busy time */
    GG_TIMING_CPU, /* that of the busiest thread */
    GG_TIMINGS
};

struct gg_timed_frame {
    double ms[GG_TIMINGS]; /* all but the frame's may be NaN */
    enum gg_limit limit;
};

struct gg_stretch {
    enum gg_override override;
    size_t frames;
    double ms[GG_TIMINGS]; /* means; NaN if unknown */
    size_t limited[GG_LIMIT_WAIT + 1];
    struct gg_draw_counts draws;
};

/* A share of the unchanged time. The truth is within `noise` of it 19 times out of 20. */
struct gg_share {
    double value, noise;
};

struct gg_saving {
    size_t frames;
    struct gg_share saved[GG_TIMINGS]; /* NaN if unknown */
    enum gg_limit limit;               /* of most frames, or unknown */
    struct gg_draw_counts draws;
};

struct gg_savings {
    size_t rounds;
    double unchanged_ms[GG_TIMINGS];
    /* How far apart the unchanged stretches of the first and the second half are, as a share of
     * the lower. For draws, it is the part that the coarse counting cannot explain. */
    double time_shift, draws_shift;
    struct gg_saving of[GG_TRIED_END]; /* GG_OVERRIDE_NONE has the unchanged stretches */
};

/* Leaves out hitches, such as a shader's first use. Needs two frames or more, and reorders them. */
struct gg_stretch gg_stretch_of(struct gg_timed_frame *frames, size_t count);
/* `stretches` holds two whole rounds or more, and the unchanged stretch after them. */
struct gg_savings gg_savings_of(const struct gg_stretch *stretches, size_t rounds);
/* By what share the draws per frame surely differ. */
double gg_draws_shift(struct gg_draw_counts one, struct gg_draw_counts other, size_t stretches);

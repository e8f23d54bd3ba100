/* Samples one thread's counters in /proc at each tick, and shares them out among frames. */
#pragma once

#include "monitor/causes/facts.h"

#define GG_WATCH_SAMPLES 256u

struct gg_watch_sample {
    uint64_t time_ns;
    double totals[GG_USAGE_COUNT];
    enum gg_task_wait wait; /* GG_TASK_RUNS also if it was not looked at */
};

/* Initialise with zeros, which watches nothing. */
struct gg_watch {
    struct gg_task task;
    uint32_t id; /* in the game's PID namespace */
    struct gg_task_file schedstat, stat, io;
    uint64_t shared_until_ns;      /* the end of the last frame that got its share */
    double shared[GG_USAGE_COUNT]; /* the totals at that time */
    double usual[GG_USAGE_COUNT];  /* a moving average over ordinary frames */
    double usual_frame_ms;         /* likewise */
    uint64_t count;                /* of all samples ever taken */
    struct gg_watch_sample samples[GG_WATCH_SAMPLES];
};

/* Forgets the thread. */
void gg_watch_stop(struct gg_watch *watch);
/* While a frame is overdue, this also finds out what the thread is waiting for. */
void gg_watch_sample(struct gg_watch *watch, bool overdue);
/* Sets `used`, `usual` and `seen` for the next frame. `ran_ms` is the exact CPU time, or NaN. False
 * if the samples do not cover the frame. */
bool gg_watch_measure(struct gg_watch *watch, const struct gg_frame *frame, bool is_stutter,
                      double ran_ms, struct gg_own_thread *thread);

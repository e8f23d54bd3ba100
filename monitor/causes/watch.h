/* Samples one thread's counters in /proc at each tick, and shares them out among frames. */
#pragma once

#include "common/stats/stutter.h"
#include "monitor/causes/facts.h"

#define GG_WATCH_SAMPLES 256u

struct gg_watch_sample {
    uint64_t time_ns;
    double totals[GG_USAGE_COUNT];
    bool has_wait;
    enum gg_task_wait wait;
};

/* Initialise with zeros, which watches nothing. */
struct gg_watch {
    struct gg_task task;
    uint32_t id; /* in the game's PID namespace */
    struct gg_task_file schedstat, stat, io;
    uint64_t shared_until_ns;      /* the end of the last frame that got its share */
    double shared[GG_USAGE_COUNT]; /* the totals at that time */
    double rates[GG_USAGE_COUNT];  /* per ms: a moving average over ordinary frames */
    struct gg_recent_frames frame_ms, ran_ms, runqueue_ms;
    uint64_t count; /* of all samples ever taken */
    struct gg_watch_sample samples[GG_WATCH_SAMPLES];
};

/* Forgets the thread. */
void gg_watch_stop(struct gg_watch *watch);
/* While a frame is overdue, this also finds out what the thread is waiting for. */
void gg_watch_sample(struct gg_watch *watch, bool overdue);
/* The latest sample's kind of wait, which is GG_TASK_RUNS unless a frame was overdue. */
enum gg_task_wait gg_watch_latest_wait(const struct gg_watch *watch);
/* The time of the first sample after `time_ns`, or 0. */
uint64_t gg_watch_next_sample_ns(const struct gg_watch *watch, uint64_t time_ns);
/* Sets `used` for the next frame, and for a stutter all else but the name and calls. `ran_ms` is
 * the exact CPU time, or NaN. False if the samples do not cover the frame. */
bool gg_watch_measure(struct gg_watch *watch, const struct gg_frame *frame, bool is_stutter,
                      double ran_ms, struct gg_own_thread *thread);

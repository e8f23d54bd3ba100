/* What the rules share while they weigh one stutter's facts. Private to this folder. */
#pragma once

#include "monitor/causes/evidence.h"

/* A thread with this share of the lost time in extra work also owns its wait for a CPU. */
#define GG_OWN_WORK_SHARE 0.25

struct gg_inquiry {
    const struct gg_stutter_facts *facts;
    double lost_ms;     /* without rounding_ms */
    double needed_ms;   /* what a cause must explain */
    double rounding_ms; /* the wait for the next refresh, after missing one */
    uint32_t suspects;  /* the own threads that can have held up the frame: the first so many */
    struct gg_stutter stutter;
};

/* What the thread used beyond the usual. */
double gg_extra(const struct gg_own_thread *thread, enum gg_usage usage);
/* The time in which the thread neither ran nor was ready to, outside acquire and present. */
double gg_waited_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread);
/* The lost time in which the thread neither ran nor was ready to. */
double gg_extra_wait_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread);
/* The share of the thread's sampled waits that were of this kind; NaN if none was sampled. */
double gg_seen_share(const struct gg_own_thread *thread, enum gg_task_wait kind);
/* The commonest kind of wait, or GG_TASK_RUNS if none was sampled. */
enum gg_task_wait gg_main_wait(const struct gg_own_thread *thread);
bool gg_may_wait_for_a_thread(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread);

/* These set `stutter`, and return true, if they find its cause or why that cannot be told. */
bool gg_blame_own_work(struct gg_inquiry *inquiry);
bool gg_blame_wait(struct gg_inquiry *inquiry);

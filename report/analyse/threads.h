/* Which threads limited a run's CPU-limited frames. */
#pragma once

#include "report/read/log.h"

#define GG_MAX_BUSIEST_THREADS 10

struct gg_thread_share {
    const char *name; /* owned by the log */
    size_t frames;
    double pct; /* of all CPU-limited frames */
};

struct gg_busiest_threads {
    size_t count;
    struct gg_thread_share threads[GG_MAX_BUSIEST_THREADS]; /* the largest share first */
};

/* False if memory ran out. */
bool gg_find_busiest_threads(struct gg_busiest_threads *busiest, const struct gg_log *log);

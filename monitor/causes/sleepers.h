/* Finds a usually idle thread that woke while a frame waited. It may have held the lock that the
 * frame waited for, so another thread that was busy just then may be innocent. */
#pragma once

#include "monitor/frames/threads.h"

/* Initialise with zeros. */
struct gg_sleepers {
    uint64_t noted_ns;
    size_t count;
    struct gg_sleeper {
        uint32_t id;
        uint64_t busy_ns; /* all its time running or runnable, when noted */
    } items[GG_MAX_THREADS];
};

/* Call it during the wait. */
void gg_sleepers_note(struct gg_sleepers *sleepers, struct gg_threads *threads);
/* Whether they were noted during this frame. */
bool gg_sleepers_cover(const struct gg_sleepers *sleepers, const struct gg_frame *frame);
/* The id of one that has exited since, or has run for under half of the wait; or 0. */
uint32_t gg_sleepers_find_woken(const struct gg_sleepers *sleepers, struct gg_threads *threads,
                                const struct gg_frame *frame);

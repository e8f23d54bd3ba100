/* A game's threads, and how each has spent its time between two scans of /proc. */
#pragma once

#include "monitor/frames/tasks.h"

#include <stddef.h>

#define GG_MAX_THREADS 4096

struct gg_thread {
    struct gg_task task;
    uint32_t id; /* in the game's PID namespace */
    struct gg_task_times times;
    double ran_share, runqueue_share; /* between the last two scans */
    double score; /* the peak of ran_share, decaying so that a bursty thread keeps its rank */
    double recent_share; /* a moving average of ran_share, before the last scan */
    double bursts_ns[2]; /* run time above that average, in the last two scan windows */
    /* Run-queue time at the table's two checkpoints, and its share of the time since the first. */
    uint64_t runqueue_checkpoints_ns[2];
    double frame_runqueue_share;

    /* Kept by monitor/frames/threads.c, for the busier threads only. */
    struct gg_task_info info;
    bool in_background;
    bool runs_freely; /* always busy, and not in step with the frames */
    uint64_t waits;   /* the last result of gg_task_count_waits() */
};

/* Initialise with zeros, then set `pid`. The owner frees `items`. */
struct gg_thread_table {
    pid_t pid;
    struct gg_thread *items; /* sorted by descending score */
    size_t count;
    uint64_t scanned_ns;
    uint64_t window_ns; /* between the last two scans */
    /* The times of two earlier scans. The first is no later than the start of the next frame to be
     * measured, however long that frame is. */
    uint64_t checkpoints_ns[2];
};

/* These return NULL if there is no such thread. The result is valid until the table changes. */
struct gg_thread *gg_thread_by_id(const struct gg_thread_table *table, uint32_t id);
struct gg_thread *gg_thread_by_tid(const struct gg_thread_table *table, pid_t tid);

/* Adds a thread unless it is already in the table. It may belong to another process. */
void gg_thread_table_add(struct gg_thread_table *table, struct gg_task task);
/* Adds the process's new threads. */
void gg_thread_table_list(struct gg_thread_table *table);
/* Lists, reads and ranks the threads. `measured_until_ns` is the end of the last frame measured. */
void gg_thread_table_scan(struct gg_thread_table *table, uint64_t measured_until_ns,
                          uint64_t now_ns);

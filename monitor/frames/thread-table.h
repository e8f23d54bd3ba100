/* A game's threads, and how each has spent its time between two scans of /proc. */
#pragma once

#include "monitor/frames/tasks.h"

#include <stddef.h>

#define GG_MAX_THREADS 4096
#define GG_KEPT_SCANS 12u

struct gg_thread {
    struct gg_task task;
    uint32_t id; /* in the game's PID namespace */
    struct gg_task_file schedstat, stat;
    struct gg_task_times latest;
    /* Scan numbers: the first that read it, the last that saw it run, and the next to read it. */
    uint64_t first_scan, last_active_scan, next_scan;
    /* By scan number, modulo GG_KEPT_SCANS. Scans before the thread began have zeros. */
    struct gg_thread_scan {
        struct gg_task_times times;
        bool ran_freely;
    } scans[GG_KEPT_SCANS];
    double ran_share, runqueue_share; /* between the last two scans */
    double score; /* the peak of ran_share, decaying so that a bursty thread keeps its rank */
    double recent_share; /* a moving average of ran_share, before the last scan */
    double bursts_ns[2]; /* run time above that average, in the last two scan windows */

    /* Kept by monitor/frames/threads.c, for the busier threads only. */
    struct gg_task_info info;
    bool in_background;
    bool runs_freely; /* always busy, and not in step with the frames */
    uint64_t waits;   /* the last result of gg_task_count_waits() */
};

/* Initialise with zeros, then set `pid`. */
struct gg_thread_table {
    pid_t pid;
    struct gg_thread *items; /* sorted by descending score */
    size_t count;
    uint64_t scanned_ns;
    uint64_t window_ns;    /* between the last two scans */
    double unaccounted_ns; /* the CPU time of exited threads, when all were last read */
    uint64_t scan_count;
    uint64_t scans_ns[GG_KEPT_SCANS]; /* by scan number, like a thread's `scans` */
    uint64_t frame_count;             /* counted by the table's owner */
    uint64_t scans_frame_count[GG_KEPT_SCANS];
};

/* What a thread did in a frame, estimated from the scans around it. */
struct gg_thread_activity {
    double busy_ms; /* running or runnable; over the frame's time if it went on afterwards */
    double runqueue_ms;
    double usual_share;    /* of the time before the frame, in which it was busy */
    double runs_per_frame; /* over all kept scans; each preemption adds a run */
    bool sat_out_frames;   /* several in a row, within those scans */
    bool runs_freely;      /* before the frame */
    bool in_background;
    bool runnable; /* when its `info` was last read */
};

void gg_thread_table_finish(struct gg_thread_table *table);

/* These return NULL if there is no such thread. The result is valid until the table changes. */
struct gg_thread *gg_thread_by_id(const struct gg_thread_table *table, uint32_t id);
struct gg_thread *gg_thread_by_tid(const struct gg_thread_table *table, pid_t tid);

/* Whether the thread has lived long enough to be worth keeping its files open. */
bool gg_thread_is_lasting(const struct gg_thread_table *table, const struct gg_thread *thread);

/* Reads the thread now, apart from any scan. False if it has exited. */
bool gg_thread_read_times(const struct gg_thread_table *table, struct gg_thread *thread,
                          struct gg_task_times *times);
/* How often the thread got a CPU, over all kept scans. */
double gg_thread_runs_per_second(const struct gg_thread_table *table,
                                 const struct gg_thread *thread);

/* Adds a thread unless it is already in the table. It may belong to another process. */
void gg_thread_table_add(struct gg_thread_table *table, struct gg_task task);
/* Adds the process's new threads. */
void gg_thread_table_list(struct gg_thread_table *table);
/* Lists, reads and ranks the threads. */
void gg_thread_table_scan(struct gg_thread_table *table, uint64_t now_ns);
/* The frames between the last two scans. */
uint64_t gg_thread_table_window_frames(const struct gg_thread_table *table);
/* The thread's share of time without a CPU, from a scan before `since_ns` until the last one. */
double gg_thread_runqueue_share(const struct gg_thread_table *table, const struct gg_thread *thread,
                                uint64_t since_ns);
struct gg_thread_activity gg_thread_activity(const struct gg_thread_table *table,
                                             const struct gg_thread *thread,
                                             const struct gg_frame *frame);

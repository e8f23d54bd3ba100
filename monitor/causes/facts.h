/* What is known about one stutter, as the rules take it. Times are within the frame, unless their
 * name says "usual": then they are per frame, in the ordinary frames before it. */
#pragma once

#include "common/protocol/calls.h"
#include "monitor/frames/thread-table.h"

/* The presenting thread, DXVK's command thread and the main thread. Each feeds the one before. */
#define GG_OWN_THREADS 3

enum gg_call_group {
    GG_COMPILING,
    GG_ALLOCATING,
    GG_WAITING_FOR_GPU,
    GG_CALL_GROUPS
};

/* One thread's calls of one group. */
struct gg_call_total {
    double ms, usual_ms;
    double ended_before_ms;         /* how long before the frame's end the last one returned */
    enum gg_call_kind longest_kind; /* the kind that took most time */
    uint64_t count;                 /* of that kind's objects */
    uint64_t bytes;
};

/* What the kernel counts for a thread. */
enum gg_usage {
    GG_RAN_MS,
    GG_RUNQUEUE_MS,
    GG_KERNEL_MS, /* the part of GG_RAN_MS in the kernel */
    GG_MAJOR_FAULTS,
    GG_MINOR_FAULTS,
    GG_READ_MIB,
    GG_USAGE_COUNT
};

struct gg_own_thread {
    char name[GG_THREAD_NAME_SIZE];
    double used[GG_USAGE_COUNT], usual[GG_USAGE_COUNT];
    /* Bounds of `used`, from the samples inside the frame and from those around it. */
    double least[GG_USAGE_COUNT], most[GG_USAGE_COUNT];
    uint32_t seen[GG_TASK_WAIT_KINDS]; /* samples of its state, while the frame was overdue */
    struct gg_call_total calls[GG_CALL_GROUPS];
    bool runs_freely; /* before the frame it was always busy, and rarely blocked */
};

/* Any other thread. It delays the frame only if an own thread waits for it. */
struct gg_other_thread {
    char name[GG_THREAD_NAME_SIZE];
    struct gg_thread_activity activity;
    struct gg_call_total calls[GG_CALL_GROUPS];
};

/* The GPU work of the one submitting frame that overlapped the stutter most. */
struct gg_gpu_work {
    bool known;   /* all GPU work is timed, so the lack of any here means an idle GPU */
    bool is_span; /* OpenGL: from the swap call until the end of the work */
    double ms, usual_ms;
    uint64_t begin_ns, end_ns;
    uint32_t frames_earlier;
};

#define GG_OTHER_THREADS 8

struct gg_stutter_facts {
    uint64_t end_ns;
    double frame_ms, usual_ms;
    double present_ms, usual_present_ms; /* 0 if unknown */
    struct gg_gpu_work gpu;
    double rasteriser_ms; /* the extra time of llvmpipe's busiest thread, if that is the GPU */
    bool has_frame_cap;   /* the game usually sleeps to keep its frame rate */
    /* Whether the usually idle threads were watched in the wait, and one that woke, or "". */
    bool sleepers_watched;
    char woken_sleeper[GG_THREAD_NAME_SIZE];
    /* If false, own[0] is the only thread, and has only its name and calls. */
    bool threads_measured;
    uint32_t own_count, other_count;
    struct gg_own_thread own[GG_OWN_THREADS];
    struct gg_other_thread others[GG_OTHER_THREADS];
};

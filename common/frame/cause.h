/* Why a frame stuttered. docs/user/stutter.md explains each cause to users. */
#pragma once

#include <stdint.h>

enum gg_cause {
    GG_CAUSE_NONE, /* the frame is no stutter */
    GG_CAUSE_GPU,
    GG_CAUSE_CPU,
    GG_CAUSE_COMPILE,
    GG_CAUSE_ALLOCATION,
    GG_CAUSE_PAGING,
    GG_CAUSE_DISK,
    GG_CAUSE_PREEMPTED,
    GG_CAUSE_BLOCKED,
    GG_CAUSE_THROTTLE,
    GG_CAUSE_EVICTION,
    GG_CAUSE_PRESENT,
    GG_CAUSE_UNKNOWN,
    GG_CAUSE_COUNT
};

#define GG_EVIDENCE_SIZE 160

/* Zeroed for a frame that is no stutter. */
struct gg_stutter {
    enum gg_cause cause;
    /* One line of UTF-8, such as "3 pipelines took 171 ms on dxvk-cs". It quotes thread names,
     * which the game chooses. */
    char evidence[GG_EVIDENCE_SIZE];
    double lost_ms;   /* the frame's time beyond the median of the frames before */
    double driver_ms; /* how long the frame may have waited for the GPU or its driver */
    /* Faults and reads are sampled, so some may belong to the frames around, up to this time.
     * `rival` is the cause in that case, if it differs. */
    uint64_t sampled_until_ns;
    enum gg_cause rival;
    /* The GPU work that held the frame up, which an earlier frame may have submitted; or zeros. */
    uint64_t gpu_begin_ns, gpu_end_ns;
};

/* "gpu", "compile" and so on, or "" for GG_CAUSE_NONE. */
const char *gg_cause_name(enum gg_cause cause);

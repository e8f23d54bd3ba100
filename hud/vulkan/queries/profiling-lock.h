/* The profiling lock of VK_KHR_performance_query, taken only where that does no harm: RADV's
 * changes the user's performance level, and ANV's can succeed without having got the counters. The
 * caller serializes these calls. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

struct gg_device_state;

struct gg_performance_level {
    char name[32]; /* as in amdgpu's power_dpm_force_performance_level; empty if unknown */
};

/* Initialise with zeros. */
struct gg_profiling_lock {
    _Atomic bool held;                 /* may be read at any time */
    struct gg_performance_level level; /* what taking the lock left it at */
    /* The last refusal stands until `retry_ns`, since each failed attempt may print a message. */
    enum gg_query_problem refusal;
    uint64_t retry_ns, backoff_ns;
};

/* Never waits. Does nothing if the lock is held. */
enum gg_query_problem gg_profiling_lock_acquire(struct gg_profiling_lock *lock,
                                                const struct gg_device_state *device);
/* The lock stays held if releasing it would undo a level that someone has set since. */
void gg_profiling_lock_release(struct gg_profiling_lock *lock,
                               const struct gg_device_state *device);

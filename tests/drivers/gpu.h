/* What every vendor's GPU does here. Draws and dispatches take a planted time and add planted
 * statistics, and all else is free. The clock is CLOCK_MONOTONIC: a submission starts at the
 * present time, and the submitting thread sleeps until the CPU's clock has caught up. */
#pragma once

#include "tests/drivers/rig.h"

/* In the order of VkQueryPipelineStatisticFlagBits. */
enum statistic {
    VERTICES,
    PRIMITIVES,
    VERTEX_INVOCATIONS,
    GEOMETRY_INVOCATIONS,
    GEOMETRY_PRIMITIVES,
    CLIPPING_INVOCATIONS,
    CLIPPING_PRIMITIVES,
    FRAGMENT_INVOCATIONS,
    TESSELLATION_PATCHES,
    TESSELLATION_INVOCATIONS,
    COMPUTE_INVOCATIONS,
    STATISTIC_COUNT
};

void gpu_begin_submission(void);
void gpu_end_submission(void);
void gpu_draw(void);
void gpu_dispatch(void);
void gpu_pause_statistics(bool paused);

/* The clock as the kernel reads it, and as a command in the current submission does. */
uint64_t gpu_now_ns(void);
uint64_t gpu_timestamp_ns(void);
/* These only grow. */
uint64_t gpu_statistic(enum statistic statistic);
uint64_t gpu_draws_and_dispatches(void);

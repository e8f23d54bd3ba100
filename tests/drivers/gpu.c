#include "tests/drivers/gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>

#define SECOND_NS 1000000000u

static const char *const statistic_names[STATISTIC_COUNT] = {
    [VERTICES] = "vertices",
    [PRIMITIVES] = "primitives",
    [VERTEX_INVOCATIONS] = "vertex_invocations",
    [GEOMETRY_INVOCATIONS] = "geometry_invocations",
    [GEOMETRY_PRIMITIVES] = "geometry_primitives",
    [CLIPPING_INVOCATIONS] = "clipping_invocations",
    [CLIPPING_PRIMITIVES] = "clipping_primitives",
    [FRAGMENT_INVOCATIONS] = "fragment_invocations",
    [TESSELLATION_PATCHES] = "tessellation_patches",
    [TESSELLATION_INVOCATIONS] = "tessellation_invocations",
    [COMPUTE_INVOCATIONS] = "compute_invocations",
};

static struct work {
    uint64_t draws, dispatches;
} total, before_submission, in_statistics;

static uint64_t clock_ns;
static bool statistics_are_paused;

uint64_t gpu_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

/* Nobody may see a timestamp that lies in the future. */
static void wait_for_cpu_clock(void)
{
    const struct timespec until = {(time_t)(clock_ns / SECOND_NS), (long)(clock_ns % SECOND_NS)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

uint64_t gpu_timestamp_ns(void)
{
    wait_for_cpu_clock();
    return clock_ns;
}

void gpu_begin_submission(void)
{
    clock_ns = gpu_now_ns();
    before_submission = total;
}

void gpu_end_submission(void)
{
    wait_for_cpu_clock();
    rig_log("submit: %" PRIu64 " draws, %" PRIu64 " dispatches",
            total.draws - before_submission.draws, total.dispatches - before_submission.dispatches);
}

void gpu_draw(void)
{
    total.draws++;
    in_statistics.draws += !statistics_are_paused;
    clock_ns += 1000 * rig_planted("draw_us");
}

void gpu_dispatch(void)
{
    total.dispatches++;
    in_statistics.dispatches += !statistics_are_paused;
    clock_ns += 1000 * rig_planted("dispatch_us");
}

void gpu_pause_statistics(bool paused)
{
    statistics_are_paused = paused;
}

uint64_t gpu_statistic(enum statistic statistic)
{
    return rig_planted(statistic_names[statistic]) *
           (statistic == COMPUTE_INVOCATIONS ? in_statistics.dispatches : in_statistics.draws);
}

uint64_t gpu_draws_and_dispatches(void)
{
    return total.draws + total.dispatches;
}

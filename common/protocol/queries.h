/* Counters that come from queries in the game's command buffers. Included by protocol.h.
 *
 * The monitor sets GG_FEATURE_STATISTICS, or GG_FEATURE_COUNTERS and gg_counter_request, before it
 * answers the hello, because a Vulkan device's features are fixed at creation. Each batch then
 * sends every requested count once, in GG_EVENT_COUNTS, before its GG_EVENT_BATCH. */
#pragma once

#include <stdalign.h>
#include <stdint.h>

/* Vulkan's pipeline statistics, in the order of their bits. */
/* clang-format off */
#define GG_STATISTICS(X) \
    X(vertices) X(primitives) X(vertex_invocations) X(geometry_invocations) \
    X(geometry_primitives) X(clipping_invocations) X(clipping_primitives) X(fragment_invocations) \
    X(tessellation_patches) X(tessellation_invocations) X(compute_invocations)
/* clang-format on */

#define GG_STATISTIC_COUNT 11u
#define GG_COUNTER_LIMIT 24u
/* Counts are numbered: the statistics, then the driver's counters in the order of the request. */
#define GG_COUNT_LIMIT (GG_STATISTIC_COUNT + GG_COUNTER_LIMIT)

/* What is summed over a batch's passes and dispatches, skipping those where the counter is NaN. */
enum gg_counter_sum {
    GG_SUM_VALUES = 0,
    GG_SUM_WEIGHTED = 1, /* each value times the first counter, which counts cycles */
    GG_SUM_WEIGHTS = 2,  /* the cycles: the divisor of a weighted sum */
};

/* Counters of VK_KHR_performance_query, by priority. Any that need a second pass are dropped. */
struct gg_counter_request {
    struct {
        char name[47]; /* the driver's name for it; empty in an unused entry */
        uint8_t sum;
    } counters[GG_COUNTER_LIMIT];
};

/* Why some work was not measured. */
enum gg_query_problem {
    GG_QUERY_FINE = 0,
    GG_QUERY_UNSUPPORTED = 1,
    GG_QUERY_OWN_QUERIES = 2,
    GG_QUERY_SECONDARY = 3,
    GG_QUERY_MESH = 4,
    GG_QUERY_MULTIVIEW = 5,
    GG_QUERY_SUSPENDED = 6,
    GG_QUERY_RECORDED_BEFORE = 7,
    GG_QUERY_SIMULTANEOUS = 8,
    GG_QUERY_RESOURCES = 9,
    GG_QUERY_NO_SUCH_COUNTER = 10,
    GG_QUERY_SECOND_PASS = 11,
    GG_QUERY_LOCKED = 12,
    GG_QUERY_LINKED = 13,
    GG_QUERY_PROBLEMS
};

#define GG_COUNTS_PER_EVENT 5u

struct gg_counts {
    uint8_t first;
    uint8_t count;
    uint8_t problems[GG_COUNTS_PER_EVENT];
    alignas(8) double values[GG_COUNTS_PER_EVENT];
};

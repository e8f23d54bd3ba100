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

/* A larger count is the negative difference across a register's wrap. */
#define GG_MAX_COUNT 0x1p56

/* In a capture's node, a statistic that could not be counted while others could. */
#define GG_UNKNOWN_STATISTIC UINT64_MAX

/* What is summed over queries. A ratio that is NaN, for lack of events, adds 0. */
enum gg_counter_sum {
    GG_SUM_VALUES = 0,
    GG_SUM_WEIGHTED = 1, /* each value times the cycles */
    GG_SUM_WEIGHTS = 2,  /* the cycles: the divisor of the weighted sum before it */
    GG_SUM_CYCLES = 3,   /* values; each request has one such counter */
    GG_SUM_TIME = 4,     /* values, in nanoseconds, by which the cycles are checked */
};

/* Counters of VK_KHR_performance_query, by priority. Any that need a second pass are dropped. */
struct gg_counter_request {
    struct gg_counter_entry {
        char names[78]; /* the driver's names for it, separated by '|'; empty in an unused entry */
        uint8_t sum;
        uint8_t is_optional; /* it ranks below all that are not */
    } counters[GG_COUNTER_LIMIT];
};

/* The monitor writes a request for each driver, since it learns the game's GPU only later. */
enum gg_counter_list {
    GG_COUNTERS_RADV = 0, /* for frames and captures */
    GG_COUNTERS_ANV = 1,  /* for captures only */
    GG_COUNTER_LISTS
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
    GG_QUERY_OVERLAPPED = 14, /* the command buffer was submitted again before it had finished */
    /* amdgpu's performance level is: one that counting would reset, one for profiling, unknown. */
    GG_QUERY_LEVEL_SET = 15,
    GG_QUERY_LEVEL_PINNED = 16,
    GG_QUERY_LEVEL_UNKNOWN = 17,
    GG_QUERY_IMPOSSIBLE = 18,
    GG_QUERY_OTHER_QUEUE = 19, /* the driver's counters exist only on the graphics queue */
    GG_QUERY_NO_WINDOW = 20,
    GG_QUERY_UNSEEN = 21,
    GG_QUERY_OTHER_CONTEXT = 22,
    GG_QUERY_NOT_REPLAYED = 23,
    GG_QUERY_NODE_LIMIT = 24,
    GG_QUERY_FRAME_COUNTS = 25,
    GG_QUERY_PAUSED = 26,
    GG_QUERY_PROBLEMS
};

#define GG_COUNTS_PER_EVENT 5u

struct gg_counts {
    uint8_t first;
    uint8_t count;
    uint8_t problems[GG_COUNTS_PER_EVENT];
    alignas(8) double values[GG_COUNTS_PER_EVENT];
};

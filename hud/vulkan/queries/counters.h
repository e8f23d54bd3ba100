/* VK_KHR_performance_query on the graphics queue. Its results cannot be copied on the GPU, and a
 * command buffer can use one pool only, so the device has one pool that the host reads and resets.
 * The profiling lock is held while any command buffer has a lease. */
#pragma once

#include "hud/vulkan/create-info.h"
#include "hud/vulkan/queries/selection.h"

#include <pthread.h>

#define GG_COUNTER_QUERIES 4096u

struct gg_device_state;

struct gg_counter_sums {
    enum gg_query_problem problem;
    double values[GG_COUNTER_LIMIT];
};

/* The queries in one command buffer. Zeroed, it is not held. */
struct gg_counter_lease {
    bool held;
    uint32_t first; /* a query plus one, or 0 */
    /* Where the results of its last submit go, until they are read. */
    struct gg_counter_sums *reader;
    struct gg_counter_lease *next_unread;
};

struct gg_counters {
    const struct gg_device_state *device;
    enum gg_query_problem problem; /* why the device has none */
    struct gg_selection selection;

    pthread_mutex_t lock;
    VkQueryPool pool;
    uint32_t leases;
    uint64_t refused_ns; /* when the profiling lock was last refused */
    struct gg_counter_lease *unread;
    /* Lists of queries, each as its number plus one: the leases' and the free one. */
    uint32_t first_free;
    uint32_t next[GG_COUNTER_QUERIES];
};

void gg_counters_init(struct gg_counters *counters, const struct gg_device_state *device);
void gg_counters_enable(struct gg_counters *counters, struct gg_create_info *create_info,
                        const struct gg_counter_request *request);
void gg_counters_release_objects(struct gg_counters *counters);

/* Before a command buffer is begun or freed: ends its lease and, if `renew`, starts another. */
enum gg_query_problem gg_counters_lease(struct gg_counters *counters,
                                        struct gg_counter_lease *lease, bool renew);
/* False if all are taken. */
bool gg_counters_take_query(struct gg_counters *counters, struct gg_counter_lease *lease,
                            uint32_t *query);
/* Before each submit: reads what the last one counted, and resets the queries. */
void gg_counters_reset_queries(struct gg_counters *counters, struct gg_counter_lease *lease);
void gg_counters_set_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                            struct gg_counter_sums *reader);
/* Once a batch has finished: completes its sums. */
void gg_counters_read(struct gg_counters *counters, const struct gg_counter_sums *reader);

/* VK_KHR_performance_query on the graphics queue. Its results cannot be copied on the GPU, and a
 * command buffer may use only one pool, so the device has one pool that the host reads and
 * resets. Each command buffer leases queries from that pool. We hold the profiling lock while any
 * lease is held. */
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

/* The queries that one command buffer has taken from the pool. Initialise with zeros. */
struct gg_counter_lease {
    bool held;
    uint32_t first; /* head of the list of queries: an index plus one, or 0 */
    /* The sums that the last submit's results are added to; NULL once they have been read. */
    struct gg_counter_sums *reader;
    struct gg_counter_lease *next_unread;
};

struct gg_counters {
    const struct gg_device_state *device;
    enum gg_query_problem problem; /* why the device has no counters */
    struct gg_selection selection;

    pthread_mutex_t lock;
    VkQueryPool pool;
    uint32_t leases;
    uint64_t refused_ns; /* when the profiling lock was last refused */
    struct gg_counter_lease *unread;
    /* Linked lists of queries: one per lease, and a free list. A link is an index plus one. */
    uint32_t first_free;
    uint32_t next[GG_COUNTER_QUERIES];
};

void gg_counters_init(struct gg_counters *counters, const struct gg_device_state *device);
void gg_counters_enable(struct gg_counters *counters, struct gg_create_info *create_info,
                        const struct gg_counter_request *request);
void gg_counters_release_objects(struct gg_counters *counters);

/* Call before a command buffer is begun or freed. Ends its lease, and starts a new
 * one if `renew`. */
enum gg_query_problem gg_counters_lease(struct gg_counters *counters,
                                        struct gg_counter_lease *lease, bool renew);
/* False if the pool has no free query. */
bool gg_counters_take_query(struct gg_counters *counters, struct gg_counter_lease *lease,
                            uint32_t *query);
/* Call before each submit. Reads the previous submit's results, and resets the queries. */
void gg_counters_reset_queries(struct gg_counters *counters, struct gg_counter_lease *lease);
void gg_counters_set_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                            struct gg_counter_sums *reader);
/* Call when a batch has finished. Adds the results that are still unread to `reader`. */
void gg_counters_read(struct gg_counters *counters, const struct gg_counter_sums *reader);

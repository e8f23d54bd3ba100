/* VK_KHR_performance_query on the graphics queue. Its results cannot be copied on the GPU, and a
 * command buffer may use only one pool, so the device has one pool that the host reads. Each
 * command buffer leases queries from that pool. We hold the profiling lock while any lease is
 * held. */
#pragma once

#include "hud/vulkan/create-info.h"
#include "hud/vulkan/queries/profiling-lock.h"
#include "hud/vulkan/queries/selection.h"

#include <pthread.h>

struct gg_device_state;

/* Receives the results of one batch. */
struct gg_counter_reader {
    enum gg_query_problem problem;
    struct gg_counter_values sums;
    VkFence fence; /* signals after the batch */
    /* For a capture: the results of each of the batch's queries. Otherwise NULL. */
    struct gg_counter_values *results;
};

enum gg_lease_purpose {
    GG_LEASE_NONE,
    GG_LEASE_CAPTURES,
    GG_LEASE_FRAMES, /* more leases will follow, so the profiling lock is not released at once */
};

/* The queries that one command buffer has taken from the pool. Initialise with zeros. */
struct gg_counter_lease {
    enum gg_lease_purpose purpose;
    uint32_t count;
    uint32_t newest; /* head of the list of queries: an index plus one, or 0 */
    /* Resets the queries of a simultaneous-use buffer, whose last run may still be pending. */
    VkCommandBuffer reset;
    /* Who gets the last submit's results; NULL once they have been read. */
    struct gg_counter_reader *reader;
    uint32_t first_result; /* in the reader's `results` */
    struct gg_counter_lease *next_unread;
};

struct gg_counters {
    const struct gg_device_state *device;
    enum gg_query_problem problem; /* why the device has no counters */
    struct gg_selection selection;

    pthread_mutex_t lock;
    struct gg_profiling_lock profiling;
    uint64_t keep_until_ns; /* the profiling lock outlasts the leases until then */
    uint32_t last_capture;  /* the serial of the last request that asked for the lock */
    VkQueryPool pool;
    VkCommandPool reset_pool;
    uint32_t leases;
    struct gg_counter_lease *unread;
    /* Linked lists of queries: one per lease, and a free list. A link is an index plus one. */
    uint32_t size, free_count, first_free;
    uint32_t *next;
};

void gg_counters_init(struct gg_counters *counters, const struct gg_device_state *device);
/* `requests` has one request for each gg_counter_list. `per_draw` makes the pool larger. */
void gg_counters_enable(struct gg_counters *counters, struct gg_create_info *create_info,
                        const struct gg_counter_request *requests, bool per_draw);
void gg_counters_release_objects(struct gg_counters *counters);
void gg_counters_finish(struct gg_counters *counters);

/* Call before a command buffer is begun, once its earlier lease has ended. */
enum gg_query_problem gg_counters_begin_lease(struct gg_counters *counters,
                                              struct gg_counter_lease *lease,
                                              enum gg_lease_purpose purpose);
/* The command buffer must not be pending. Accepts a lease that has not begun. */
void gg_counters_end_lease(struct gg_counters *counters, struct gg_counter_lease *lease);
/* Call after each present. Releases the profiling lock once it has been idle for long enough, and
 * returns whether it was held before: a release takes time too. Never waits. */
bool gg_counters_poll(struct gg_counters *counters);
/* False unless the pool has more than `keep_free` free queries. */
bool gg_counters_take_query(struct gg_counters *counters, struct gg_counter_lease *lease,
                            uint32_t keep_free, uint32_t *query);
/* Call before each submit. Reads the previous submit's results, and resets the queries; for a
 * `simultaneous` buffer, `lease->reset` must be submitted before it to do that. */
void gg_counters_prepare_submit(struct gg_counters *counters, struct gg_counter_lease *lease,
                                bool simultaneous);
void gg_counters_set_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                            struct gg_counter_reader *reader, uint32_t first_result);
/* Gives `reader` the results that are still unread if its fence has signalled, and otherwise a
 * problem. */
void gg_counters_read(struct gg_counters *counters, const struct gg_counter_reader *reader);

/* Queries in the game's own command buffers: pipeline statistics, the driver's counters, and a
 * capture's timestamps. */
#pragma once

#include "hud/vulkan/create-info.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/map.h"
#include "hud/vulkan/queries/counters.h"

enum gg_query_chunk_kind {
    GG_CHUNK_TIMESTAMPS,
    GG_CHUNK_STATISTICS,
    GG_CHUNK_COMPUTE_STATISTICS,  /* for queues without graphics */
    GG_CHUNK_FRAGMENT_STATISTICS, /* mesh draws are invalid while those of geometry are counted */
    GG_CHUNK_KINDS
};

/* 0 for timestamps. */
VkQueryPipelineStatisticFlags gg_chunk_statistics(enum gg_query_chunk_kind kind);

/* A query pool that one command buffer uses exclusively. */
struct gg_query_chunk {
    struct gg_query_chunk *next;
    enum gg_query_chunk_kind kind;
    VkQueryPool pool;
    uint32_t size, used;
};

struct gg_queries {
    struct gg_device_state *device;
    uint32_t features; /* what the monitor asked for when the device was created */
    bool has_statistics;
    struct gg_counters counters;
    _Atomic uint64_t submits;
    struct gg_map pools, recordings;
    /* Of game-objects.c. */
    struct gg_map multiview_passes, statistics_pools;
    _Atomic bool tracking_failed; /* memory ran out, so those maps are incomplete */

    pthread_mutex_t lock;
    struct gg_query_chunk *spare[GG_CHUNK_KINDS];
};

/* Enables the device features for the queries that the monitor requested. NULL if it requested
 * none, or memory ran out. */
struct gg_queries *gg_queries_create(struct gg_device_state *device,
                                     struct gg_create_info *create_info, bool has_host_reset);
/* These four accept NULL. */
void gg_queries_poll(struct gg_queries *queries); /* after each present */
void gg_queries_disable_features(struct gg_queries *queries);
void gg_queries_release_objects(struct gg_queries *queries);
void gg_queries_destroy(struct gg_queries *queries);

/* Reuses or creates a chunk. NULL on failure. */
struct gg_query_chunk *gg_queries_take_chunk(struct gg_queries *queries,
                                             enum gg_query_chunk_kind kind);
/* Returns a linked list of chunks for reuse. */
void gg_queries_return_chunks(struct gg_queries *queries, struct gg_query_chunk *chunk);

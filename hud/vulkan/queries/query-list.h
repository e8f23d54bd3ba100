/* The timestamps or statistics queries that one command buffer runs, numbered in order from 0. Its
 * secondary buffers' queries count among them. */
#pragma once

#include "hud/vulkan/queries/queries.h"

#define GG_MAX_TIMESTAMP_WRITES 2u /* for one point in time */

/* Consecutive queries of one pool. */
struct gg_query_span {
    enum gg_query_chunk_kind kind;
    VkQueryPool pool;
    uint32_t first, count;
    uint32_t step; /* only every so many have a result that we need */
};

/* Initialise with zeros. */
struct gg_query_list {
    struct gg_query_chunk *chunks[GG_CHUNK_KINDS]; /* that it owns, the newest first */
    struct gg_query_span *spans;
    uint32_t span_count, span_capacity;
    uint32_t count;
};

/* Adds `count` consecutive queries. The result's pool is null on failure. */
struct gg_query_span gg_query_list_take(struct gg_query_list *list, struct gg_queries *queries,
                                        enum gg_query_chunk_kind kind, uint32_t count,
                                        uint32_t step);
/* Adds the queries for one point in time, whose first will hold it. */
struct gg_query_span gg_query_list_take_timestamp(struct gg_query_list *list,
                                                  struct gg_queries *queries, uint32_t view_count);
void gg_query_span_write_timestamp(struct gg_query_span span, const struct gg_device_calls *vk,
                                   VkCommandBuffer commands);
/* Adds the queries of a secondary buffer, which still owns them. False if memory ran out. */
bool gg_query_list_append(struct gg_query_list *list, const struct gg_query_list *secondary);
/* Empties the list, and returns its chunks for reuse. */
void gg_query_list_clear(struct gg_query_list *list, struct gg_queries *queries);

void gg_query_list_record_resets(const struct gg_query_list *list, const struct gg_device_calls *vk,
                                 VkCommandBuffer commands);
/* Copies a uint64_t for each timestamp, or GG_STATISTIC_COUNT of them for each statistics query.
 * Statistics that a query lacks are left alone. Returns the offset after the results. */
VkDeviceSize gg_query_list_record_copies(const struct gg_query_list *list,
                                         const struct gg_device_calls *vk, VkCommandBuffer commands,
                                         VkBuffer results, VkDeviceSize offset);

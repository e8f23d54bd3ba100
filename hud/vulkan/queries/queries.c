#include "hud/vulkan/queries/queries.h"

#include "hud/common/frame.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/queries/recording.h"

#include <stdlib.h>

/* A chunk must have room for a query of 32 views. */
#define CHUNK_TIMESTAMPS 1024u
#define CHUNK_STATISTICS 64u

VkQueryPipelineStatisticFlags gg_chunk_statistics(enum gg_query_chunk_kind kind)
{
    static const VkQueryPipelineStatisticFlags statistics[GG_CHUNK_KINDS] = {
        [GG_CHUNK_STATISTICS] = (1u << GG_STATISTIC_COUNT) - 1,
        [GG_CHUNK_COMPUTE_STATISTICS] = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
        [GG_CHUNK_FRAGMENT_STATISTICS] =
            VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT,
    };
    return statistics[kind];
}

struct gg_queries *gg_queries_create(struct gg_device_state *device,
                                     struct gg_create_info *create_info, bool has_host_reset)
{
    const struct gg_shared *shared = gg_link_shared();
    uint32_t features = (shared ? shared->control.features : 0) &
                        (GG_FEATURE_STATISTICS | GG_FEATURE_COUNTERS | GG_FEATURE_CAPTURE |
                         GG_FEATURE_CAPTURE_COUNTERS);
    if (gg_counter_list_of(device->physical.properties.vendorID) != GG_COUNTERS_RADV)
        features &= ~(uint32_t)GG_FEATURE_COUNTERS;
    struct gg_queries *queries = features ? calloc(1, sizeof *queries) : NULL;
    if (!queries)
        return NULL;
    queries->device = device;
    queries->features = features;
    pthread_mutex_init(&queries->lock, NULL);
    gg_map_init(&queries->pools);
    gg_map_init(&queries->recordings);
    gg_map_init(&queries->multiview_passes);
    gg_map_init(&queries->statistics_pools);

    VkPhysicalDeviceFeatures available;
    device->physical.instance->vk.GetPhysicalDeviceFeatures(device->physical.handle, &available);
    queries->has_statistics = (features & (GG_FEATURE_STATISTICS | GG_FEATURE_CAPTURE)) &&
                              available.pipelineStatisticsQuery &&
                              gg_create_info_enable_pipeline_statistics(create_info);
    gg_counters_init(&queries->counters, device);
    if ((features & (GG_FEATURE_COUNTERS | GG_FEATURE_CAPTURE_COUNTERS)) && has_host_reset)
        gg_counters_enable(&queries->counters, create_info, shared->counter_requests,
                           features & GG_FEATURE_CAPTURE_COUNTERS);
    return queries;
}

void gg_queries_poll(struct gg_queries *queries)
{
    /* The lock pins the clocks or stops preemption, which slows frames without counters too. */
    if (queries && gg_counters_poll(&queries->counters) &&
        !gg_link_wants(queries->features & GG_FEATURE_COUNTERS))
        gg_frame_add_flags(queries->features & GG_FEATURE_CAPTURE_COUNTERS ? GG_PRESENT_CAPTURE
                                                                           : 0);
}

void gg_queries_disable_features(struct gg_queries *queries)
{
    if (!queries)
        return;
    queries->has_statistics = false;
    queries->counters.problem = GG_QUERY_UNSUPPORTED;
}

void gg_queries_release_objects(struct gg_queries *queries)
{
    if (!queries)
        return;
    const struct gg_device_state *device = queries->device;
    gg_map_finish(&queries->recordings, gg_command_recording_destroy);
    for (size_t kind = 0; kind < GG_CHUNK_KINDS; kind++) {
        for (struct gg_query_chunk *chunk; (chunk = queries->spare[kind]);) {
            queries->spare[kind] = chunk->next;
            device->vk.DestroyQueryPool(device->handle, chunk->pool, NULL);
            free(chunk);
        }
    }
    gg_counters_release_objects(&queries->counters);
}

void gg_queries_destroy(struct gg_queries *queries)
{
    if (!queries)
        return;
    gg_map_finish(&queries->pools, free);
    gg_map_finish(&queries->multiview_passes, free);
    gg_map_finish(&queries->statistics_pools, free);
    gg_counters_finish(&queries->counters);
    pthread_mutex_destroy(&queries->lock);
    free(queries);
}

struct gg_query_chunk *gg_queries_take_chunk(struct gg_queries *queries,
                                             enum gg_query_chunk_kind kind)
{
    pthread_mutex_lock(&queries->lock);
    struct gg_query_chunk *chunk = queries->spare[kind];
    if (chunk)
        queries->spare[kind] = chunk->next;
    pthread_mutex_unlock(&queries->lock);
    if (chunk || !(chunk = malloc(sizeof *chunk)))
        return chunk;

    const VkQueryPipelineStatisticFlags statistics = gg_chunk_statistics(kind);
    *chunk = (struct gg_query_chunk){.kind = kind,
                                     .size = statistics ? CHUNK_STATISTICS : CHUNK_TIMESTAMPS};
    chunk->pool = gg_create_query_pool(
        queries->device, statistics ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
        chunk->size, statistics);
    if (chunk->pool)
        return chunk;
    free(chunk);
    return NULL;
}

void gg_queries_return_chunks(struct gg_queries *queries, struct gg_query_chunk *chunk)
{
    while (chunk) {
        struct gg_query_chunk *next = chunk->next;
        pthread_mutex_lock(&queries->lock);
        chunk->next = queries->spare[chunk->kind];
        queries->spare[chunk->kind] = chunk;
        pthread_mutex_unlock(&queries->lock);
        chunk = next;
    }
}

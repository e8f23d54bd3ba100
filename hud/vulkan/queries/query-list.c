#include "hud/vulkan/queries/query-list.h"

#include <stdlib.h>

static bool add_span(struct gg_query_list *list, struct gg_query_span span)
{
    struct gg_query_span *last = list->spans ? &list->spans[list->span_count - 1] : NULL;
    if (last && last->pool == span.pool && last->step == span.step &&
        last->first + last->count == span.first) {
        last->count += span.count;
        list->count += span.count;
        return true;
    }
    if (!last || list->span_count == list->span_capacity) {
        const uint32_t capacity = GG_MAX(2 * list->span_capacity, 4);
        struct gg_query_span *spans = realloc(list->spans, capacity * sizeof *spans);
        if (!spans)
            return false;
        list->spans = spans;
        list->span_capacity = capacity;
    }
    list->spans[list->span_count++] = span;
    list->count += span.count;
    return true;
}

struct gg_query_span gg_query_list_take(struct gg_query_list *list, struct gg_queries *queries,
                                        enum gg_query_chunk_kind kind, uint32_t count,
                                        uint32_t step)
{
    struct gg_query_chunk *chunk = list->chunks[kind];
    if (!chunk || chunk->size - chunk->used < count) {
        if (!(chunk = gg_queries_take_chunk(queries, kind)))
            return (struct gg_query_span){0};
        chunk->used = 0;
        chunk->next = list->chunks[kind];
        list->chunks[kind] = chunk;
    }
    const struct gg_query_span span = {kind, chunk->pool, chunk->used, count, step};
    if (chunk->size - chunk->used < count || !add_span(list, span))
        return (struct gg_query_span){0};
    chunk->used += count;
    return span;
}

struct gg_query_span gg_query_list_take_timestamp(struct gg_query_list *list,
                                                  struct gg_queries *queries, uint32_t view_count)
{
    /* lavapipe takes a timestamp only at its next flush, which a second timestamp forces. */
    const uint32_t writes =
        queries->device->description.flags & GG_DEVICE_SOFTWARE ? GG_MAX_TIMESTAMP_WRITES : 1;
    /* In a multiview pass, a timestamp takes an index for each view. Some drivers and validation
     * layers leave all but the first unwritten, so a copy must not wait for those. */
    return gg_query_list_take(list, queries, GG_CHUNK_TIMESTAMPS, writes * view_count, view_count);
}

void gg_query_span_write_timestamp(struct gg_query_span span, const struct gg_device_calls *vk,
                                   VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < span.count; i += span.step)
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, span.pool,
                              span.first + i);
}

bool gg_query_list_append(struct gg_query_list *list, const struct gg_query_list *secondary)
{
    for (uint32_t i = 0; i < secondary->span_count; i++) {
        if (!add_span(list, secondary->spans[i]))
            return false;
    }
    return true;
}

void gg_query_list_clear(struct gg_query_list *list, struct gg_queries *queries)
{
    for (size_t kind = 0; kind < GG_CHUNK_KINDS; kind++)
        gg_queries_return_chunks(queries, list->chunks[kind]);
    free(list->spans);
    *list = (struct gg_query_list){0};
}

void gg_query_list_record_resets(const struct gg_query_list *list, const struct gg_device_calls *vk,
                                 VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < list->span_count; i++)
        vk->CmdResetQueryPool(commands, list->spans[i].pool, list->spans[i].first,
                              list->spans[i].count);
}

/* How many of the span's queries, from this one on, one command copies. */
static uint32_t copy_length(const struct gg_query_span *span, uint32_t index, bool is_sparse)
{
    /* Validation takes a whole stride after the last result as written, which for sparse results
     * would reach into the next span's. So the last is copied alone. */
    return span->step > 1 ? 1 : GG_MAX(span->count - index - is_sparse, 1);
}

VkDeviceSize gg_query_list_record_copies(const struct gg_query_list *list,
                                         const struct gg_device_calls *vk, VkCommandBuffer commands,
                                         VkBuffer results, VkDeviceSize offset)
{
    const VkDeviceSize word = sizeof(uint64_t);
    for (uint32_t i = 0; i < list->span_count; i++) {
        const struct gg_query_span *span = &list->spans[i];
        const VkQueryPipelineStatisticFlags statistics = gg_chunk_statistics(span->kind);
        const VkDeviceSize stride = (statistics ? GG_STATISTIC_COUNT : 1) * word;
        /* A pool has either all the statistics or one. */
        const VkDeviceSize skipped = statistics ? (unsigned)__builtin_ctz(statistics) * word : 0;
        for (uint32_t j = 0, length; j < span->count; j += length * span->step) {
            length = copy_length(span, j, skipped > 0);
            vk->CmdCopyQueryPoolResults(commands, span->pool, span->first + j, length, results,
                                        offset + j * stride + skipped,
                                        skipped && length == 1 ? word : stride,
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        }
        offset += span->count * stride;
    }
    return offset;
}

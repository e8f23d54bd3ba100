#include "hud/vulkan/queries/readback.h"

#include "hud/common/counts.h"
#include "hud/common/link.h"
#include "hud/vulkan/capture/capture.h"
#include "hud/vulkan/objects.h"

#include <math.h>
#include <stdlib.h>

struct gg_readback {
    struct gg_queue *queue;
    VkCommandBuffer commands;
    struct gg_host_buffer results; /* all the statistics, then all the timestamps */
    VkFence fence;                 /* for the driver's counters */

    struct readback_work {
        uint32_t frame;
        uint32_t features; /* the gg_feature bits of the counts to send */
        uint32_t capture;  /* the serial of the request that wants the batch's nodes, or 0 */
        bool copied, fenced;
        uint32_t statistics_count, timestamp_count, counters_count;
        enum gg_query_problem statistics_problem, counters_problem; /* as recorded */
        struct gg_counter_reader counters;
        struct gg_pending_node *pending_nodes; /* with query indexes relative to the whole batch */
        uint32_t node_count;
    } work;
};

void gg_readback_destroy(struct gg_readback *readback)
{
    if (!readback)
        return;
    const struct gg_device_state *device = readback->queue->device;
    gg_host_buffer_finish(&readback->results, device);
    device->vk.DestroyFence(device->handle, readback->fence, NULL);
    free(readback->work.pending_nodes);
    free(readback->work.counters.results);
    free(readback);
}

static VkDeviceSize timestamps_offset(const struct readback_work *work)
{
    return (VkDeviceSize)work->statistics_count * GG_STATISTIC_COUNT * sizeof(uint64_t);
}

/* True if the command buffer has queries and occurs again later in this batch, which overwrites
 * their results. */
static bool is_repeated_in_batch(struct gg_queries *queries, struct gg_batch_buffers buffers,
                                 uint32_t index)
{
    const struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, index);
    if (!recording->state.simultaneous ||
        (!recording->state.statistics && !recording->state.timestamps && !recording->lease.count))
        return false;
    while (++index < buffers.count) {
        if (gg_command_recording_at(queries, buffers, index) == recording)
            return true;
    }
    return false;
}

static void add_nodes(struct readback_work *work, const struct gg_command_recording *recording,
                      enum gg_query_problem problem)
{
    if (!problem && !recording->state.capturing)
        problem = recording->state.no_statistics == GG_QUERY_SIMULTANEOUS
                      ? GG_QUERY_SIMULTANEOUS
                      : GG_QUERY_RECORDED_BEFORE;
    const struct gg_pending_node placeholder = {
        .type = GG_NODE_COMMANDS, .problem = problem, .name = "command buffer"};
    const uint32_t count = problem ? 1 : recording->state.node_count;
    struct gg_pending_node *pending_nodes =
        realloc(work->pending_nodes, (work->node_count + count + 1) * sizeof *pending_nodes);
    if (!pending_nodes) {
        work->capture = 0;
        return;
    }
    work->pending_nodes = pending_nodes;
    for (uint32_t i = 0; i < count; i++) {
        struct gg_pending_node *pending = &pending_nodes[work->node_count++];
        *pending = problem ? placeholder : recording->pending_nodes[i];
        pending->begin += pending->begin ? work->timestamp_count : 0;
        pending->end += pending->end ? work->timestamp_count : 0;
        pending->first_statistics += work->statistics_count;
        pending->first_counters += work->counters_count;
    }
}

static void inspect_buffers(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    struct gg_queries *queries = readback->queue->device->queries;
    struct readback_work *work = &readback->work;
    for (uint32_t i = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, i);
        const enum gg_query_problem problem = !recording ? GG_QUERY_RESOURCES
                                              : is_repeated_in_batch(queries, buffers, i)
                                                  ? GG_QUERY_SIMULTANEOUS
                                                  : GG_QUERY_FINE;
        if (work->capture)
            add_nodes(work, recording, problem);
        if (!work->statistics_problem)
            work->statistics_problem = problem ? problem : recording->state.statistics_problem;
        if (!work->counters_problem)
            work->counters_problem = problem ? problem : recording->state.counters_problem;
        if (recording) {
            work->counters_count += recording->lease.count;
            work->statistics_count += gg_chunks_used(recording->state.statistics);
            work->timestamp_count +=
                work->capture ? gg_chunks_used(recording->state.timestamps) : 0;
        }
    }
}

/* Returns the offset after the results. */
static VkDeviceSize copy_chunks(const struct gg_readback *readback,
                                const struct gg_query_chunk *newest, VkDeviceSize offset,
                                VkDeviceSize stride)
{
    for (const struct gg_query_chunk *chunk = newest; chunk; chunk = chunk->next) {
        /* Compute invocations are the last of the statistics. */
        const VkDeviceSize skipped =
            chunk->kind == GG_CHUNK_COMPUTE_STATISTICS ? stride - sizeof(uint64_t) : 0;
        if (chunk->used)
            readback->queue->device->vk.CmdCopyQueryPoolResults(
                readback->commands, chunk->pool, 0, chunk->used, readback->results.handle,
                offset + chunk->first * stride + skipped, stride,
                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
    return offset + gg_chunks_used(newest) * stride;
}

static bool reserve_results(struct gg_readback *readback, VkDeviceSize size)
{
    struct gg_queue *queue = readback->queue;
    if (!queue->readback_pool)
        queue->readback_pool = gg_create_command_pool(
            queue->device, queue->family, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
    if (!readback->commands)
        readback->commands = gg_allocate_commands(queue->device, queue->readback_pool);
    if (size <= readback->results.size)
        return true;
    gg_host_buffer_finish(&readback->results, queue->device);
    return gg_host_buffer_init(&readback->results, queue->device, GG_MAX(2 * size, 4096),
                               VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

static bool record_copies(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    const struct gg_device_state *device = readback->queue->device;
    const VkCommandBufferUsageFlags usage = device->physical.trailing_usage
                                                ? device->physical.trailing_usage
                                                : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkDeviceSize statistics = 0, timestamps = timestamps_offset(&readback->work);
    if (!reserve_results(readback,
                         timestamps + readback->work.timestamp_count * sizeof(uint64_t)) ||
        !gg_begin_commands(device, readback->commands, usage))
        return false;
    memset(readback->results.bytes, 0, (size_t)timestamps);
    for (uint32_t i = 0; i < buffers.count; i++) {
        const struct gg_command_recording *recording =
            gg_command_recording_at(device->queries, buffers, i);
        if (!recording)
            continue;
        statistics = copy_chunks(readback, recording->state.statistics, statistics,
                                 GG_STATISTIC_COUNT * sizeof(uint64_t));
        if (readback->work.capture)
            timestamps =
                copy_chunks(readback, recording->state.timestamps, timestamps, sizeof(uint64_t));
    }
    gg_record_transfer_barrier(device, readback->commands);
    return device->vk.EndCommandBuffer(readback->commands) == VK_SUCCESS;
}

static void await_counters(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    const struct gg_device_state *device = readback->queue->device;
    struct readback_work *work = &readback->work;
    struct gg_counter_reader *reader = &work->counters;
    const bool for_nodes =
        work->capture && (device->queries->features & GG_FEATURE_CAPTURE_COUNTERS);
    if (!work->counters_count || (!for_nodes && !(work->features & GG_FEATURE_COUNTERS)))
        return;
    if (!readback->fence)
        readback->fence = gg_create_fence(device);
    if (!readback->fence ||
        device->vk.ResetFences(device->handle, 1, &readback->fence) != VK_SUCCESS ||
        (for_nodes && !(reader->results = calloc(work->counters_count, sizeof *reader->results)))) {
        reader->problem = GG_QUERY_RESOURCES;
        return;
    }
    reader->fence = readback->fence;
    for (uint32_t i = 0, first = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording =
            gg_command_recording_at(device->queries, buffers, i);
        if (!recording || !recording->lease.count)
            continue;
        gg_counters_set_reader(&device->queries->counters, &recording->lease, reader, first);
        first += recording->lease.count;
    }
}

VkCommandBuffer gg_readback_start(struct gg_queue *queue, struct gg_timestamp_slot *slot,
                                  struct gg_batch_buffers buffers)
{
    struct gg_queries *queries = queue->device->queries;
    const struct gg_shared *shared = gg_link_shared();
    const uint32_t features = queries->features & (shared ? shared->control.features : 0);
    const struct readback_work work = {
        .frame = slot->frame,
        .features = features & (GG_FEATURE_STATISTICS | GG_FEATURE_COUNTERS),
        .capture = features & GG_FEATURE_CAPTURE ? gg_capture_wants_nodes(slot->frame) : 0,
        .statistics_problem = queries->has_statistics ? GG_QUERY_FINE : GG_QUERY_UNSUPPORTED,
        .counters_problem = queries->counters.problem};
    slot->slowed_by_capture =
        work.capture || gg_command_recordings_have_requested_capture(queries, buffers);
    if (slot->slowed_by_capture)
        gg_capture_begin_work();
    if ((!work.features && !work.capture) ||
        (!slot->readback && !(slot->readback = calloc(1, sizeof *slot->readback))))
        return NULL;
    struct gg_readback *readback = slot->readback;
    readback->queue = queue;
    readback->work = work;
    inspect_buffers(readback, buffers);
    await_counters(readback, buffers);
    readback->work.copied = (readback->work.statistics_count || readback->work.timestamp_count) &&
                            record_copies(readback, buffers);
    return readback->work.copied ? readback->commands : NULL;
}

void gg_readback_submitted(struct gg_readback *readback)
{
    if (readback && readback->work.counters.fence)
        readback->work.fenced =
            readback->queue->device->vk.QueueSubmit(readback->queue->handle, 0, NULL,
                                                    readback->fence) == VK_SUCCESS;
}

bool gg_readback_is_ready(const struct gg_readback *readback)
{
    if (!readback || !readback->work.fenced)
        return true;
    const struct gg_device_state *device = readback->queue->device;
    return device->vk.GetFenceStatus(device->handle, readback->fence) != VK_NOT_READY;
}

static void add_statistics(const struct gg_readback *readback, uint32_t first, uint32_t count,
                           uint64_t *sums)
{
    const uint64_t *results = readback->results.bytes;
    for (size_t i = first * GG_STATISTIC_COUNT; i < (first + count) * GG_STATISTIC_COUNT; i++)
        sums[i % GG_STATISTIC_COUNT] += results[i];
}

static void send_statistics(const struct gg_readback *readback, bool lost)
{
    const struct readback_work *work = &readback->work;
    uint64_t sums[GG_STATISTIC_COUNT] = {0};
    double values[GG_STATISTIC_COUNT];
    uint8_t problems[GG_STATISTIC_COUNT];
    lost |= work->statistics_count && !work->copied;
    add_statistics(readback, 0, lost ? 0 : work->statistics_count, sums);
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        values[i] = (double)sums[i];
        problems[i] = (uint8_t)(lost ? GG_QUERY_RESOURCES : work->statistics_problem);
    }
    gg_counts_send(work->frame, 0, GG_STATISTIC_COUNT, values, problems);
}

static void send_counters(const struct gg_readback *readback, bool lost)
{
    const struct gg_counters *counters = &readback->queue->device->queries->counters;
    const struct readback_work *work = &readback->work;
    const enum gg_query_problem problem = work->counters_problem ? work->counters_problem
                                          : lost                 ? GG_QUERY_RESOURCES
                                                                 : work->counters.problem;
    double values[GG_COUNTER_LIMIT];
    uint8_t problems[GG_COUNTER_LIMIT];
    for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        const double sum = work->counters.sums.items[i];
        problems[i] = counters->problem ? 0 : counters->selection.requested[i].problem;
        if (!problems[i])
            problems[i] = (uint8_t)(!problem && isnan(sum) ? GG_QUERY_IMPOSSIBLE : problem);
        values[i] = problems[i] ? 0 : sum;
    }
    gg_counts_send(work->frame, GG_STATISTIC_COUNT, GG_COUNTER_LIMIT, values, problems);
}

static void add_counters(const struct gg_readback *readback, const struct gg_pending_node *pending,
                         struct gg_capture_node *node)
{
    const struct gg_device_state *device = readback->queue->device;
    const struct gg_counter_reader *reader = &readback->work.counters;
    if (!(device->queries->features & GG_FEATURE_CAPTURE_COUNTERS))
        return;
    node->counter_list = (uint8_t)gg_counter_list_of(device->description.vendor_id);
    node->counters_problem = pending->counters_problem;
    if (!node->counters_problem && pending->counters_count)
        node->counters_problem = (uint8_t)reader->problem;
    if (node->counters_problem || !pending->counters_count)
        return;
    struct gg_counter_values sums = {0};
    for (uint32_t i = 0; i < pending->counters_count; i++)
        gg_counter_values_add(&sums, &reader->results[pending->first_counters + i]);
    memcpy(node->counters, sums.items, sizeof node->counters);
    node->has_counters = true;
}

static struct gg_capture_node resolve(const struct gg_readback *readback,
                                      const struct gg_pending_node *pending,
                                      const struct gg_batch *batch)
{
    struct gg_capture_node node = {
        .type = pending->type, .shape = pending->shape, .problem = pending->problem};
    memcpy(node.details, pending->details, sizeof node.details);
    memcpy(node.name, pending->name, sizeof node.name);
    add_counters(readback, pending, &node);
    if ((batch->flags & GG_BATCH_LOST) || !readback->work.copied)
        return node;
    const uint64_t *timestamps =
        (const void *)((char *)readback->results.bytes + timestamps_offset(&readback->work));
    struct gg_gpu_interval interval;
    if (pending->begin && pending->end &&
        gg_clock_convert(readback->queue->device, readback->queue->properties.timestampValidBits,
                         batch->submit_ns, timestamps[pending->begin - 1],
                         timestamps[pending->end - 1], &interval)) {
        node.begin_ns = interval.begin_ns;
        node.end_ns = interval.end_ns;
    }
    node.has_statistics = pending->statistics_count && !pending->problem;
    add_statistics(readback, pending->first_statistics, pending->statistics_count, node.statistics);
    return node;
}

static void send_nodes(const struct gg_readback *readback, uint32_t thread,
                       const struct gg_batch *batch)
{
    uint32_t count = 1 + readback->work.node_count;
    struct gg_capture_node *nodes = gg_capture_add_nodes(readback->work.capture, &count);
    if (nodes)
        nodes[0] = (struct gg_capture_node){
            .type = GG_NODE_SUBMIT,
            .shape = GG_SHAPE_QUEUE,
            .details = {readback->queue->family, readback->queue->index, thread},
            .submit_ns = batch->submit_ns,
            .begin_ns = batch->begin_ns,
            .end_ns = batch->end_ns};
    for (uint32_t i = 1; nodes && i < count; i++)
        nodes[i] = resolve(readback, &readback->work.pending_nodes[i - 1], batch);
}

void gg_readback_send(struct gg_readback *readback, uint32_t thread, const struct gg_batch *batch)
{
    struct readback_work *work = &readback->work;
    if (work->counters.fence)
        gg_counters_read(&readback->queue->device->queries->counters, &work->counters);
    if (work->features & GG_FEATURE_STATISTICS)
        send_statistics(readback, batch->flags & GG_BATCH_LOST);
    if (work->features & GG_FEATURE_COUNTERS)
        send_counters(readback, batch->flags & GG_BATCH_LOST);
    if (work->capture)
        send_nodes(readback, thread, batch);
    free(work->pending_nodes);
    free(work->counters.results);
    *work = (struct readback_work){0};
}

#include "hud/vulkan/queries/readback.h"

#include "hud/common/capture.h"
#include "hud/common/link.h"
#include "hud/vulkan/queries/results.h"

#include <stdlib.h>

static void finish_work(struct gg_readback_work *work)
{
    gg_node_list_clear(&work->nodes);
    free(work->counters.results);
    *work = (struct gg_readback_work){0};
}

void gg_readback_destroy(struct gg_readback *readback)
{
    if (!readback)
        return;
    const struct gg_device_state *device = readback->queue->device;
    gg_host_buffer_finish(&readback->results, device);
    device->vk.DestroyFence(device->handle, readback->fence, NULL);
    gg_query_list_clear(&readback->start, device->queries);
    finish_work(&readback->work);
    free(readback);
}

/* True if the command buffer has queries and occurs again later in this batch, which overwrites
 * their results. */
static bool is_repeated_in_batch(struct gg_queries *queries, struct gg_batch_buffers buffers,
                                 uint32_t index)
{
    const struct gg_command_recording *recording = gg_batch_recording(queries, buffers, index);
    if (!recording->state.simultaneous ||
        (!gg_command_recording_has_queries(recording) && !recording->lease.count))
        return false;
    while (++index < buffers.count) {
        if (gg_batch_recording(queries, buffers, index) == recording)
            return true;
    }
    return false;
}

static void add_nodes(struct gg_readback_work *work, const struct gg_command_recording *recording,
                      enum gg_query_problem problem)
{
    if (!problem && recording->state.nodes.is_broken)
        problem = GG_QUERY_RESOURCES;
    if (!problem && !recording->state.level)
        problem = GG_QUERY_NOT_REPLAYED;
    if (problem)
        gg_node_list_add_unknown(&work->nodes, "command buffer", problem);
    else
        gg_node_list_append(&work->nodes, work->wanted_level, &recording->state.nodes,
                            recording->state.level, work->counts);
}

static void inspect_buffers(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    struct gg_queries *queries = readback->queue->device->queries;
    struct gg_readback_work *work = &readback->work;
    for (uint32_t i = 0; i < buffers.count; i++) {
        const struct gg_command_recording *recording = gg_batch_recording(queries, buffers, i);
        const enum gg_query_problem problem = !recording ? GG_QUERY_RESOURCES
                                              : is_repeated_in_batch(queries, buffers, i)
                                                  ? GG_QUERY_SIMULTANEOUS
                                                  : GG_QUERY_FINE;
        if (work->wanted_level)
            add_nodes(work, recording, problem);
        gg_keep_first_problem(&work->statistics_problem, problem);
        gg_keep_first_problem(&work->counters_problem, problem);
        if (!recording)
            continue;
        const struct gg_recorded_state *state = &recording->state;
        gg_keep_first_problem(&work->statistics_problem, state->statistics_problem);
        gg_keep_first_problem(&work->counters_problem, state->counters_problem);
        work->has_mesh |= state->has_mesh;
        work->counts.counters += recording->lease.count;
        work->counts.statistics += state->statistics.count;
        work->counts.timestamps += work->wanted_level ? state->timestamps.count : 0;
    }
    gg_node_list_join_passes(&work->nodes);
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

/* The start's queries follow all the others among the results. */
static void record_start(struct gg_readback *readback)
{
    const struct gg_device_state *device = readback->queue->device;
    if (!readback->start.count)
        gg_query_list_take_timestamp(&readback->start, device->queries, 1);
    if (!readback->start.count)
        return;
    gg_query_list_record_resets(&readback->start, &device->vk, readback->commands);
    gg_query_span_write_timestamp(readback->start.spans[0], &device->vk, readback->commands);
    struct gg_pending_node *node = gg_node_list_add(&readback->work.nodes, GG_NODE_OWN_WORK, NULL);
    if (node) {
        node->begin = node->end = readback->work.counts.timestamps + 1;
        node->ends_batch = true;
    }
}

static bool record_copies(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    const struct gg_device_state *device = readback->queue->device;
    const VkCommandBufferUsageFlags usage = device->physical.trailing_usage
                                                ? device->physical.trailing_usage
                                                : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkDeviceSize statistics = 0, timestamps = gg_results_timestamps_offset(&readback->work);
    if (!reserve_results(readback,
                         timestamps + (readback->work.counts.timestamps + GG_MAX_TIMESTAMP_WRITES) *
                                          sizeof(uint64_t)) ||
        !gg_begin_commands(device, readback->commands, usage))
        return false;
    memset(readback->results.bytes, 0, (size_t)timestamps);
    if (readback->work.capture)
        record_start(readback);
    for (uint32_t i = 0; i < buffers.count; i++) {
        const struct gg_command_recording *recording =
            gg_batch_recording(device->queries, buffers, i);
        if (!recording)
            continue;
        statistics =
            gg_query_list_record_copies(&recording->state.statistics, &device->vk,
                                        readback->commands, readback->results.handle, statistics);
        if (readback->work.wanted_level)
            timestamps = gg_query_list_record_copies(&recording->state.timestamps, &device->vk,
                                                     readback->commands, readback->results.handle,
                                                     timestamps);
    }
    if (readback->work.capture)
        gg_query_list_record_copies(&readback->start, &device->vk, readback->commands,
                                    readback->results.handle, timestamps);
    gg_record_transfer_barrier(device, readback->commands);
    return device->vk.EndCommandBuffer(readback->commands) == VK_SUCCESS;
}

static void await_counters(struct gg_readback *readback, struct gg_batch_buffers buffers)
{
    const struct gg_device_state *device = readback->queue->device;
    struct gg_readback_work *work = &readback->work;
    struct gg_counter_reader *reader = &work->counters;
    const bool for_nodes =
        work->capture && (device->queries->features & GG_FEATURE_CAPTURE_COUNTERS);
    if (!work->counts.counters || (!for_nodes && !(work->features & GG_FEATURE_COUNTERS)))
        return;
    if (!readback->fence)
        readback->fence = gg_create_fence(device);
    if (!readback->fence ||
        device->vk.ResetFences(device->handle, 1, &readback->fence) != VK_SUCCESS ||
        (for_nodes &&
         !(reader->results = calloc(work->counts.counters, sizeof *reader->results)))) {
        reader->problem = GG_QUERY_RESOURCES;
        return;
    }
    reader->fence = readback->fence;
    for (uint32_t i = 0, first = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_batch_recording(device->queries, buffers, i);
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
    const struct gg_readback_work work = {
        .frame = slot->frame,
        .features = features & (GG_FEATURE_STATISTICS | GG_FEATURE_COUNTERS),
        .capture = features & GG_FEATURE_CAPTURE ? gg_capture_wants_nodes(slot->frame) : 0,
        .wanted_level =
            features & GG_FEATURE_CAPTURE ? gg_capture_level_of(slot->frame) : GG_LEVEL_NONE,
        .recorded_level = gg_batch_level(queries, buffers),
        .statistics_problem = queries->has_statistics ? GG_QUERY_FINE : GG_QUERY_UNSUPPORTED,
        .counters_problem = (uint8_t)queries->counters.problem};
    slot->slowed_by_capture = work.capture || work.recorded_level == GG_LEVEL_DRAWS;
    if (slot->slowed_by_capture)
        gg_capture_begin_work();
    if ((!work.features && !work.wanted_level) ||
        (!slot->readback && !(slot->readback = calloc(1, sizeof *slot->readback))))
        return NULL;
    struct gg_readback *readback = slot->readback;
    readback->queue = queue;
    readback->work = work;
    inspect_buffers(readback, buffers);
    await_counters(readback, buffers);
    readback->work.copied =
        (readback->work.counts.statistics || readback->work.counts.timestamps) &&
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

void gg_readback_send(struct gg_readback *readback, uint32_t thread, const struct gg_batch *batch)
{
    struct gg_readback_work *work = &readback->work;
    if (work->counters.fence)
        gg_counters_read(&readback->queue->device->queries->counters, &work->counters);
    if (work->capture)
        gg_node_list_fit(&work->nodes, gg_capture_node_count(work->capture));
    gg_results_send(readback, thread, batch);
    finish_work(work);
}

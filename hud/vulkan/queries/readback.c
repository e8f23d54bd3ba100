#include "hud/vulkan/queries/readback.h"

#include "hud/common/link.h"
#include "hud/vulkan/capture/capture.h"
#include "hud/vulkan/objects.h"

#include <stdlib.h>

struct gg_job {
    struct gg_queue *queue;
    VkCommandBuffer commands;
    struct gg_host_buffer results; /* all the statistics, then all the stamps */

    struct work {
        uint32_t frame;
        uint32_t features; /* the counts that it sends */
        uint32_t capture;  /* the request that wants its nodes, or 0 */
        bool copied;
        uint32_t statistics_count, stamp_count;
        enum gg_query_problem statistics_problem;
        struct gg_counter_sums counters;
        struct gg_mark *marks; /* their numbers count through the whole batch */
        uint32_t mark_count;
    } work;
};

void gg_job_destroy(struct gg_job *job)
{
    if (!job)
        return;
    gg_host_buffer_finish(&job->results, job->queue->device);
    free(job->work.marks);
    free(job);
}

static VkDeviceSize stamps_offset(const struct work *work)
{
    return (VkDeviceSize)work->statistics_count * GG_STATISTIC_COUNT * sizeof(uint64_t);
}

/* Only the last run's results would be left. */
static bool comes_again(struct gg_queries *queries, struct gg_buffers buffers, uint32_t index)
{
    const struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, index);
    if (!recording->take.simultaneous || (!recording->take.statistics && !recording->take.stamps))
        return false;
    while (++index < buffers.count) {
        if (gg_command_recording_at(queries, buffers, index) == recording)
            return true;
    }
    return false;
}

static void add_marks(struct work *work, const struct gg_command_recording *recording,
                      enum gg_query_problem problem)
{
    if (!problem && !recording->take.marked)
        problem = recording->take.no_statistics == GG_QUERY_SIMULTANEOUS ? GG_QUERY_SIMULTANEOUS
                                                                         : GG_QUERY_RECORDED_BEFORE;
    const struct gg_mark unseen = {
        .type = GG_NODE_COMMANDS, .problem = problem, .name = "command buffer"};
    const uint32_t count = problem ? 1 : recording->take.mark_count;
    struct gg_mark *marks = realloc(work->marks, (work->mark_count + count + 1) * sizeof *marks);
    if (!marks) {
        work->capture = 0;
        return;
    }
    work->marks = marks;
    for (uint32_t i = 0; i < count; i++) {
        struct gg_mark *mark = &marks[work->mark_count++];
        *mark = problem ? unseen : recording->marks[i];
        mark->begin += mark->begin ? work->stamp_count : 0;
        mark->end += mark->end ? work->stamp_count : 0;
        mark->first_statistics += work->statistics_count;
    }
}

static void survey(struct gg_job *job, struct gg_buffers buffers)
{
    struct gg_queries *queries = job->queue->device->queries;
    struct work *work = &job->work;
    for (uint32_t i = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, i);
        const enum gg_query_problem problem = !recording ? GG_QUERY_RESOURCES
                                              : comes_again(queries, buffers, i)
                                                  ? GG_QUERY_SIMULTANEOUS
                                                  : GG_QUERY_FINE;
        if (work->capture)
            add_marks(work, recording, problem);
        if (!work->statistics_problem)
            work->statistics_problem = problem ? problem : recording->take.statistics_problem;
        if (!work->counters.problem)
            work->counters.problem = problem ? problem : recording->take.counters_problem;
        if (recording) {
            work->statistics_count += gg_chunks_used(recording->take.statistics);
            work->stamp_count += work->capture ? gg_chunks_used(recording->take.stamps) : 0;
        }
    }
}

/* Returns the offset after the results. */
static VkDeviceSize copy_chunks(const struct gg_job *job, const struct gg_query_chunk *newest,
                                VkDeviceSize offset, VkDeviceSize stride)
{
    for (const struct gg_query_chunk *chunk = newest; chunk; chunk = chunk->next) {
        /* Compute invocations are the last of the statistics. */
        const VkDeviceSize skipped =
            chunk->kind == GG_CHUNK_COMPUTE_STATISTICS ? stride - sizeof(uint64_t) : 0;
        if (chunk->used)
            job->queue->device->vk.CmdCopyQueryPoolResults(
                job->commands, chunk->pool, 0, chunk->used, job->results.handle,
                offset + chunk->first * stride + skipped, stride,
                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
    return offset + gg_chunks_used(newest) * stride;
}

static bool make_room(struct gg_job *job, VkDeviceSize size)
{
    struct gg_queue *queue = job->queue;
    if (!queue->job_pool)
        queue->job_pool = gg_create_command_pool(queue->device, queue->family,
                                                 VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
    if (!job->commands)
        job->commands = gg_allocate_commands(queue->device, queue->job_pool);
    if (size <= job->results.size)
        return true;
    gg_host_buffer_finish(&job->results, queue->device);
    return gg_host_buffer_init(&job->results, queue->device, GG_MAX(2 * size, 4096),
                               VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

static bool record_copies(struct gg_job *job, struct gg_buffers buffers)
{
    const struct gg_device_state *device = job->queue->device;
    VkDeviceSize statistics = 0, stamps = stamps_offset(&job->work);
    if (!make_room(job, stamps + job->work.stamp_count * sizeof(uint64_t)) ||
        !gg_begin_commands(device, job->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
        return false;
    memset(job->results.bytes, 0, (size_t)stamps);
    for (uint32_t i = 0; i < buffers.count; i++) {
        const struct gg_command_recording *recording =
            gg_command_recording_at(device->queries, buffers, i);
        if (!recording)
            continue;
        statistics = copy_chunks(job, recording->take.statistics, statistics,
                                 GG_STATISTIC_COUNT * sizeof(uint64_t));
        if (job->work.capture)
            stamps = copy_chunks(job, recording->take.stamps, stamps, sizeof(uint64_t));
    }
    gg_record_transfer_barrier(device, job->commands);
    return device->vk.EndCommandBuffer(job->commands) == VK_SUCCESS;
}

VkCommandBuffer gg_job_start(struct gg_queue *queue, struct gg_stamp_slot *slot,
                             struct gg_buffers buffers)
{
    struct gg_queries *queries = queue->device->queries;
    const struct gg_shared *shared = gg_link_shared();
    const uint32_t features = queries->features & (shared ? shared->control.features : 0);
    const struct work work = {
        .frame = slot->frame,
        .features = features & (GG_FEATURE_STATISTICS | GG_FEATURE_COUNTERS),
        .capture = features & GG_FEATURE_CAPTURE ? gg_capture_wants_nodes(slot->frame) : 0,
        .statistics_problem = queries->has_statistics ? GG_QUERY_FINE : GG_QUERY_UNSUPPORTED,
        .counters.problem = queries->counters.problem};
    slot->slowed_by_capture = work.capture || gg_command_recordings_serve_request(queries, buffers);
    if (slot->slowed_by_capture)
        gg_capture_begin_work();
    if ((!work.features && !work.capture) ||
        (!slot->job && !(slot->job = calloc(1, sizeof *slot->job))))
        return NULL;
    struct gg_job *job = slot->job;
    job->queue = queue;
    job->work = work;
    survey(job, buffers);
    for (uint32_t i = 0; (work.features & GG_FEATURE_COUNTERS) && i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, i);
        if (recording)
            gg_counters_set_reader(&queries->counters, &recording->lease, &job->work.counters);
    }
    job->work.copied =
        (job->work.statistics_count || job->work.stamp_count) && record_copies(job, buffers);
    return job->work.copied ? job->commands : NULL;
}

static void send_counts(const struct work *work, uint32_t first, uint32_t count,
                        const double *values, const uint8_t *problems)
{
    for (uint32_t sent = 0; sent < count; sent += GG_COUNTS_PER_EVENT) {
        struct gg_event event = {.type = GG_EVENT_COUNTS, .frame = work->frame};
        event.counts.first = (uint8_t)(first + sent);
        event.counts.count = (uint8_t)GG_MIN(count - sent, GG_COUNTS_PER_EVENT);
        memcpy(event.counts.values, values + sent, event.counts.count * sizeof *values);
        memcpy(event.counts.problems, problems + sent, event.counts.count);
        gg_link_send(&event);
    }
}

static void add_statistics(const struct gg_job *job, uint32_t first, uint32_t count, uint64_t *sums)
{
    const uint64_t *results = job->results.bytes;
    for (size_t i = first * GG_STATISTIC_COUNT; i < (first + count) * GG_STATISTIC_COUNT; i++)
        sums[i % GG_STATISTIC_COUNT] += results[i];
}

static void send_statistics(const struct gg_job *job, bool lost)
{
    const struct work *work = &job->work;
    uint64_t sums[GG_STATISTIC_COUNT] = {0};
    double values[GG_STATISTIC_COUNT];
    uint8_t problems[GG_STATISTIC_COUNT];
    lost |= work->statistics_count && !work->copied;
    add_statistics(job, 0, lost ? 0 : work->statistics_count, sums);
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        values[i] = (double)sums[i];
        problems[i] = (uint8_t)(lost ? GG_QUERY_RESOURCES : work->statistics_problem);
    }
    send_counts(work, 0, GG_STATISTIC_COUNT, values, problems);
}

static void send_counters(const struct gg_job *job, bool lost)
{
    struct gg_counters *counters = &job->queue->device->queries->counters;
    const struct gg_counter_sums *sums = &job->work.counters;
    gg_counters_read(counters, sums);
    uint8_t problems[GG_COUNTER_LIMIT];
    for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        const uint8_t never = counters->problem ? 0 : counters->selection.wishes[i].problem;
        problems[i] = never ? never : (uint8_t)(lost ? GG_QUERY_RESOURCES : sums->problem);
    }
    send_counts(&job->work, GG_STATISTIC_COUNT, GG_COUNTER_LIMIT, sums->values, problems);
}

static struct gg_capture_node resolve(const struct gg_job *job, const struct gg_mark *mark,
                                      const struct gg_batch *batch)
{
    struct gg_capture_node node = {
        .type = mark->type, .shape = mark->shape, .problem = mark->problem};
    memcpy(node.details, mark->details, sizeof node.details);
    memcpy(node.name, mark->name, sizeof node.name);
    if ((batch->flags & GG_BATCH_LOST) || !job->work.copied)
        return node;
    const uint64_t *stamps = (const void *)((char *)job->results.bytes + stamps_offset(&job->work));
    struct gg_gpu_interval interval;
    if (mark->begin && mark->end &&
        gg_clock_convert(job->queue->device, job->queue->abilities.timestampValidBits,
                         batch->submit_ns, stamps[mark->begin - 1], stamps[mark->end - 1],
                         &interval)) {
        node.begin_ns = interval.begin_ns;
        node.end_ns = interval.end_ns;
    }
    node.has_statistics = mark->statistics_count && !mark->problem;
    add_statistics(job, mark->first_statistics, mark->statistics_count, node.statistics);
    return node;
}

static void send_nodes(const struct gg_job *job, uint32_t thread, const struct gg_batch *batch)
{
    uint32_t count = 1 + job->work.mark_count;
    struct gg_capture_node *nodes = gg_capture_add_nodes(job->work.capture, &count);
    if (nodes)
        nodes[0] =
            (struct gg_capture_node){.type = GG_NODE_SUBMIT,
                                     .shape = GG_SHAPE_QUEUE,
                                     .details = {job->queue->family, job->queue->index, thread},
                                     .submit_ns = batch->submit_ns,
                                     .begin_ns = batch->begin_ns,
                                     .end_ns = batch->end_ns};
    for (uint32_t i = 1; nodes && i < count; i++)
        nodes[i] = resolve(job, &job->work.marks[i - 1], batch);
}

void gg_job_send(struct gg_job *job, uint32_t thread, const struct gg_batch *batch)
{
    struct work *work = &job->work;
    if (work->features & GG_FEATURE_STATISTICS)
        send_statistics(job, batch->flags & GG_BATCH_LOST);
    if (work->features & GG_FEATURE_COUNTERS)
        send_counters(job, batch->flags & GG_BATCH_LOST);
    if (work->capture)
        send_nodes(job, thread, batch);
    free(work->marks);
    *work = (struct work){0};
}

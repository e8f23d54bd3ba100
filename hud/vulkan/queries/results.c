#include "hud/vulkan/queries/results.h"

#include "hud/common/capture.h"
#include "hud/common/counts.h"

#include <math.h>
#include <stdlib.h>

static void add_statistics(const struct gg_readback *readback, uint32_t first, uint32_t count,
                           uint64_t *sums)
{
    const uint64_t *results = readback->results.bytes;
    for (size_t i = first * GG_STATISTIC_COUNT; i < (first + count) * GG_STATISTIC_COUNT; i++)
        sums[i % GG_STATISTIC_COUNT] += results[i];
}

/* Mesh shaders bypass some stages, and Vulkan forbids counting their primitives in the others. */
static bool is_known_with_mesh(size_t statistic)
{
    return (1u << statistic) & (gg_chunk_statistics(GG_CHUNK_FRAGMENT_STATISTICS) |
                                gg_chunk_statistics(GG_CHUNK_COMPUTE_STATISTICS));
}

static void send_statistics(const struct gg_readback *readback, bool lost)
{
    const struct gg_readback_work *work = &readback->work;
    uint64_t sums[GG_STATISTIC_COUNT] = {0};
    double values[GG_STATISTIC_COUNT];
    uint8_t problems[GG_STATISTIC_COUNT];
    lost |= work->counts.statistics && !work->copied;
    add_statistics(readback, 0, lost ? 0 : work->counts.statistics, sums);
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        values[i] = (double)sums[i];
        problems[i] = (uint8_t)(lost ? GG_QUERY_RESOURCES : work->statistics_problem);
        if (work->has_mesh && !is_known_with_mesh(i))
            gg_keep_first_problem(&problems[i], GG_QUERY_MESH);
    }
    gg_counts_send(work->frame, 0, GG_STATISTIC_COUNT, values, problems);
}

static void send_counters(const struct gg_readback *readback, bool lost)
{
    const struct gg_counters *counters = &readback->queue->device->queries->counters;
    const struct gg_readback_work *work = &readback->work;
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

static void add_times(const struct gg_readback *readback, const struct gg_pending_node *pending,
                      const struct gg_batch *batch, struct gg_capture_node *node)
{
    const uint64_t *timestamps = (const void *)((char *)readback->results.bytes +
                                                gg_results_timestamps_offset(&readback->work));
    struct gg_gpu_interval interval;
    if (pending->begin && pending->end &&
        gg_clock_convert(readback->queue->device, readback->queue->properties.timestampValidBits,
                         batch->submit_ns, timestamps[pending->begin - 1],
                         timestamps[pending->end - 1], &interval)) {
        node->begin_ns = interval.begin_ns;
        node->end_ns =
            pending->ends_batch ? GG_MAX(batch->end_ns, interval.end_ns) : interval.end_ns;
    }
}

static void add_node_statistics(const struct gg_readback *readback,
                                const struct gg_pending_node *pending, struct gg_capture_node *node)
{
    if (!pending->is_counted || pending->problem)
        return;
    node->has_statistics = true;
    add_statistics(readback, pending->first_statistics, pending->statistics_count,
                   node->statistics);
    for (size_t i = 0; pending->has_mesh && i < GG_STATISTIC_COUNT; i++) {
        if (!is_known_with_mesh(i))
            node->statistics[i] = GG_UNKNOWN_STATISTIC;
    }
}

static bool is_work(enum gg_capture_node_type type)
{
    return type == GG_NODE_PASS || type == GG_NODE_DISPATCH || type == GG_NODE_DRAW ||
           type == GG_NODE_TRANSFER || type == GG_NODE_OWN_WORK;
}

static struct gg_capture_node resolve(const struct gg_readback *readback,
                                      const struct gg_pending_node *pending,
                                      const struct gg_batch *batch)
{
    const struct gg_readback_work *work = &readback->work;
    struct gg_capture_node node = {.type = pending->type,
                                   .shape = pending->shape,
                                   .problem = pending->problem,
                                   .draw_count = pending->draw_count,
                                   .object = pending->object};
    memcpy(node.details, pending->details, sizeof node.details);
    memcpy(pending->command ? node.object_name : node.name, pending->text, sizeof pending->text);
    if (pending->command)
        memcpy(node.name, pending->command, strnlen(pending->command, sizeof node.name - 1));
    if (work->capture)
        add_counters(readback, pending, &node);
    if (work->copied && !(batch->flags & GG_BATCH_LOST)) {
        add_times(readback, pending, batch, &node);
        add_node_statistics(readback, pending, &node);
        if (pending->payload && work->capture)
            pending->payload->fill(pending->payload, work->capture, &node);
    }
    if (is_work(pending->type) && !node.end_ns)
        gg_keep_first_problem(&node.problem, GG_QUERY_RESOURCES);
    else if (node.has_statistics && pending->has_mesh)
        node.problem = GG_QUERY_MESH;
    else if (node.end_ns && !work->capture) /* nobody asked for its statistics */
        node.problem = GG_QUERY_FINE;
    return node;
}

static struct gg_capture_node submit_node(const struct gg_readback *readback, uint32_t thread,
                                          const struct gg_batch *batch)
{
    return (struct gg_capture_node){
        .type = GG_NODE_SUBMIT,
        .shape = GG_SHAPE_QUEUE,
        .level = (uint8_t)readback->work.recorded_level,
        .details = {readback->queue->family, readback->queue->index, thread},
        .submit_ns = batch->submit_ns,
        .begin_ns = batch->begin_ns,
        .end_ns = batch->end_ns};
}

/* Fills in the SUBMIT node and those after it. Any beyond the list's stand for dropped nodes. */
static void resolve_all(const struct gg_readback *readback, uint32_t thread,
                        const struct gg_batch *batch, struct gg_capture_node *nodes, uint32_t count)
{
    static const struct gg_pending_node lost = {
        .type = GG_NODE_COMMANDS, .problem = GG_QUERY_RESOURCES, .command = "commands"};
    const struct gg_node_list *list = &readback->work.nodes;
    nodes[0] = submit_node(readback, thread, batch);
    for (uint32_t i = 1; i < count; i++)
        nodes[i] = resolve(readback, i <= list->count ? &list->items[i - 1] : &lost, batch);
}

static void send_nodes(const struct gg_readback *readback, uint32_t thread,
                       const struct gg_batch *batch)
{
    const struct gg_readback_work *work = &readback->work;
    uint32_t count = 1 + work->nodes.count + work->nodes.dropped + work->nodes.is_broken;
    if (work->capture) {
        struct gg_capture_node *nodes = gg_capture_add_nodes(work->capture, &count);
        if (nodes)
            resolve_all(readback, thread, batch, nodes, count);
        return;
    }
    /* A batch that is too long for the ring, or for our memory, is sent as a whole. */
    struct gg_capture_node *nodes =
        count <= GG_PASS_RING_CAPACITY ? malloc(count * sizeof *nodes) : NULL;
    const struct gg_capture_node whole[] = {
        submit_node(readback, thread, batch),
        {.type = GG_NODE_COMMANDS, .problem = GG_QUERY_RESOURCES, .name = "commands"}};
    if (nodes)
        resolve_all(readback, thread, batch, nodes, count);
    gg_capture_send_passes(work->frame, nodes ? nodes : whole, nodes ? count : GG_COUNT(whole));
    free(nodes);
}

void gg_results_send(const struct gg_readback *readback, uint32_t thread,
                     const struct gg_batch *batch)
{
    const struct gg_readback_work *work = &readback->work;
    if (work->features & GG_FEATURE_STATISTICS)
        send_statistics(readback, batch->flags & GG_BATCH_LOST);
    if (work->features & GG_FEATURE_COUNTERS)
        send_counters(readback, batch->flags & GG_BATCH_LOST);
    if (work->wanted_level)
        send_nodes(readback, thread, batch);
}

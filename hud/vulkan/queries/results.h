/* Turns what a readback has copied into a batch's counts and nodes, and sends them. */
#pragma once

#include "hud/vulkan/objects.h"
#include "hud/vulkan/queries/recording.h"

struct gg_readback {
    struct gg_queue *queue;
    VkCommandBuffer commands;
    struct gg_host_buffer results; /* all the statistics, then all the timestamps */
    /* When a capture's copies begin. They take long, and lie within the batch's time. */
    struct gg_query_list start;
    VkFence fence; /* for the driver's counters */

    struct gg_readback_work {
        uint32_t frame;
        uint32_t features; /* the gg_feature bits of the counts to send */
        uint32_t capture;  /* the serial of the request that wants the batch's nodes, or 0 */
        enum gg_capture_level wanted_level, recorded_level;
        bool copied, fenced, has_mesh;
        struct gg_query_counts counts;
        uint8_t statistics_problem, counters_problem; /* as recorded */
        struct gg_counter_reader counters;
        struct gg_node_list nodes; /* with query indexes relative to the whole batch */
    } work;
};

static inline VkDeviceSize gg_results_timestamps_offset(const struct gg_readback_work *work)
{
    return (VkDeviceSize)work->counts.statistics * GG_STATISTIC_COUNT * sizeof(uint64_t);
}

void gg_results_send(const struct gg_readback *readback, uint32_t thread,
                     const struct gg_batch *batch);

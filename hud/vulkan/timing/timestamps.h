/* GPU timestamps at the edges of a queue's batches. Each batch gets a slot: two command buffers,
 * recorded once, that go first and last in it. Slots come in blocks, which are made when all others
 * are in flight. The caller holds the queue's lock. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_queue;

enum gg_timestamp_method {
    GG_TIMESTAMPS_NONE,
    /* The host reads and resets the queries, so the GPU does nothing but write two stamps. */
    GG_TIMESTAMPS_READ,
    /* Likewise where the host may not reset them: a submit of ours resets a whole block. */
    GG_TIMESTAMPS_READ_AFTER_GPU_RESET,
    /* The GPU resets the queries and copies them to our memory. That would stall hardware, and is
     * for lavapipe, where reading a query waits until the whole device is idle. */
    GG_TIMESTAMPS_COPIED,
};

struct gg_timestamps {
    enum gg_timestamp_method method;
    VkCommandPool pool;
    struct gg_timestamp_block *oldest, *newest; /* in use, in order */
    struct gg_timestamp_block *spare;
    uint32_t block_count;
};

/* What a batch gets. */
struct gg_timestamp_slot {
    VkCommandBuffer first, last;
    uint32_t frame;
    bool slowed_by_capture; /* gg_capture_end_work() is due when it has finished */
    /* Reads the queries in the batch's own commands. The slot sends it, keeps it and destroys it.
     */
    struct gg_readback *readback;
};

void gg_timestamps_init(struct gg_queue *queue);
/* The queue must be idle. */
void gg_timestamps_finish(struct gg_queue *queue);
/* Takes a slot for a batch of the open frame, or with GG_BATCH_HUD of the one just presented. NULL
 * if there is none. It may submit, so the queue must be ours to use. */
struct gg_timestamp_slot *gg_timestamps_claim(struct gg_queue *queue, uint64_t submit_ns,
                                              uint32_t flags);
/* Call after the submit that the slots were claimed for, while the queue is still ours to use. */
void gg_timestamps_submitted(struct gg_queue *queue, VkResult result);
/* Sends an event for each batch that has finished or is overdue. Never waits. */
void gg_timestamps_collect(struct gg_queue *queue);

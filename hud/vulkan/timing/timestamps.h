/* GPU timestamps at the start and end of a queue's batches. Each batch gets a slot: two prerecorded
 * command buffers that go first and last in the batch. Slots are allocated in blocks, and a block
 * is added when all others are in flight. The caller holds the queue's lock. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_queue;

enum gg_timestamp_method {
    GG_TIMESTAMPS_NONE,
    /* The host reads and resets the queries, so the GPU only writes two timestamps. */
    GG_TIMESTAMPS_READ,
    /* Also read by the host, but without hostQueryReset an extra submit resets each block. */
    GG_TIMESTAMPS_READ_AFTER_GPU_RESET,
    /* The GPU resets the queries and copies them to our memory. Only for lavapipe, where reading a
     * query waits until the whole device is idle; on hardware the copy would stall the GPU. */
    GG_TIMESTAMPS_COPIED,
};

struct gg_timestamps {
    enum gg_timestamp_method method;
    VkCommandPool pool;
    struct gg_timestamp_block *oldest, *newest; /* in use, in order */
    struct gg_timestamp_block *spare;
    uint32_t block_count;
};

/* The part of a slot that the submitting code uses. */
struct gg_timestamp_slot {
    VkCommandBuffer first, last;
    uint32_t frame;
    bool slowed_by_capture; /* call gg_capture_end_work() when the batch finishes */
    /* Reads back the queries in the game's command buffers. Owned by the slot, and reused. */
    struct gg_readback *readback;
};

void gg_timestamps_init(struct gg_queue *queue);
/* The queue must be idle. */
void gg_timestamps_finish(struct gg_queue *queue);
/* Takes a slot for a batch of the current frame or, with GG_BATCH_HUD, of the frame just
 * presented. NULL if none is free. May submit, so call it only inside one of the game's calls
 * on this queue. */
struct gg_timestamp_slot *gg_timestamps_claim(struct gg_queue *queue, uint64_t submit_ns,
                                              uint32_t flags);
/* Call after submitting the claimed slots, before returning to the game. May submit. */
void gg_timestamps_submitted(struct gg_queue *queue, VkResult result);
/* Sends an event for each batch that has finished or is overdue. Never waits. */
void gg_timestamps_collect(struct gg_queue *queue);

/* Fetches the results of the queries in one batch. A command buffer of ours copies them, at the
 * batch's end, before the game can run or record those commands again. The caller holds the
 * queue's lock. */
#pragma once

#include "hud/vulkan/queries/recording.h"

/* Sets up the slot's job. Returns the command buffer to put before the last stamp, or NULL. */
VkCommandBuffer gg_readback_start(struct gg_queue *queue, struct gg_timestamp_slot *slot,
                                  struct gg_batch_buffers buffers);
/* Once the batch has finished: sends its counts, and its nodes if it is being captured. */
void gg_readback_send(struct gg_readback *readback, uint32_t thread, const struct gg_batch *batch);
void gg_readback_destroy(struct gg_readback *readback);

/* Reads back the results of the queries in one batch. We append a command buffer that copies them
 * before the game can resubmit or re-record its own. The caller holds the queue's lock. */
#pragma once

#include "hud/vulkan/queries/batch.h"

/* Sets up the slot's readback. Returns the command buffer to put before the batch's last timestamp,
 * or NULL. */
VkCommandBuffer gg_readback_start(struct gg_queue *queue, struct gg_timestamp_slot *slot,
                                  struct gg_batch_buffers buffers);
/* Call after the batch was submitted. May submit. Accepts NULL, as does the next. */
void gg_readback_submitted(struct gg_readback *readback);
/* False while the batch's results may not be read, although its last timestamp is written. */
bool gg_readback_is_ready(const struct gg_readback *readback);
/* Call when the batch has finished. Sends its counts, and its nodes if it is being captured. */
void gg_readback_send(struct gg_readback *readback, uint32_t thread, const struct gg_batch *batch);
void gg_readback_destroy(struct gg_readback *readback);

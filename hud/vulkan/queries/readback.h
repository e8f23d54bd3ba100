/* Fetches the results of the queries in one batch. A command buffer of ours copies them, at the
 * batch's end, before the game can run or record those commands again. The caller holds the
 * queue's lock. */
#pragma once

#include "hud/vulkan/queries/recording.h"

/* Sets up the slot's job. Returns the command buffer to put before the last stamp, or NULL. */
VkCommandBuffer gg_job_start(struct gg_queue *queue, struct gg_stamp_slot *slot,
                             struct gg_buffers buffers);
/* Once the batch has finished: sends its counts, and its nodes if it is being captured. */
void gg_job_send(struct gg_job *job, uint32_t thread, const struct gg_batch *batch);
void gg_job_destroy(struct gg_job *job);

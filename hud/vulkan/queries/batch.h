/* The recordings of a batch's command buffers, and the resets that must run ahead of them. The
 * resets are needed even after the monitor has gone. */
#pragma once

#include "hud/vulkan/queries/recording.h"

#define GG_MAX_RESETS 2u /* for one command buffer */

struct gg_batch_buffers {
    const char *items;
    size_t stride, offset;
    uint32_t count;
};

struct gg_resets {
    VkCommandBuffer items[GG_MAX_RESETS];
    uint32_t count;
};

enum gg_reset_place {
    GG_RESET_BEFORE_BATCH,
    GG_RESET_BEFORE_BUFFER, /* for a buffer that may occur again in the same batch */
};

/* These accept NULL for `queries`. */

struct gg_command_recording *gg_batch_recording(struct gg_queries *queries,
                                                struct gg_batch_buffers buffers, uint32_t index);
/* Call before each batch of a submit call, which `submit` numbers from 1. May submit to `queue`.
 * True if the batch may need resets. */
bool gg_batch_prepare(struct gg_queries *queries, VkQueue queue, uint64_t submit,
                      struct gg_batch_buffers buffers);
/* The command buffers to put in this place, for one of the game's. */
struct gg_resets gg_batch_resets(struct gg_queries *queries, struct gg_batch_buffers buffers,
                                 uint32_t index, enum gg_reset_place place);
/* Submits the resets on their own, for a batch that cannot be changed. */
void gg_batch_submit_resets(struct gg_queries *queries, VkQueue queue,
                            struct gg_batch_buffers buffers);
/* The highest level among the buffers that have nodes. */
enum gg_capture_level gg_batch_level(struct gg_queries *queries, struct gg_batch_buffers buffers);

/* The game's side of a frame capture (common/protocol/capture.h). A request is identified by its
 * serial number, which is never 0. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* Accepts a new request, if there is one. Call between frames. */
void gg_capture_poll(void);
/* How much to measure in work that is known to belong to `frame`. */
enum gg_capture_level gg_capture_level_of(uint32_t frame);
/* Likewise for commands that are recorded now, and may be submitted a few frames later. */
enum gg_capture_level gg_capture_level_ahead(void);
/* These return the serial of the request that wants this frame's nodes or image, or else 0. */
uint32_t gg_capture_wants_nodes(uint32_t frame);
uint32_t gg_capture_wants_image(uint32_t frame);

/* Call these around GPU work that a capture adds: at its submit, and after its readback. */
void gg_capture_begin_work(void);
void gg_capture_end_work(void);
/* GG_PRESENT_CAPTURE while such work may slow the current frame, and otherwise 0. */
uint32_t gg_capture_frame_flags(void);

/* How many nodes the request has got so far, up to GG_NODE_LIMIT. */
uint32_t gg_capture_node_count(uint32_t request);
/* Reserves `*count` nodes. Lowers `*count` to what fits, or to 0 if the request was replaced. */
struct gg_capture_node *gg_capture_add_nodes(uint32_t request, uint32_t *count);
/* Sends a batch of a frame whose level is GG_LEVEL_PASSES. Call before its GG_EVENT_BATCH. */
void gg_capture_send_passes(uint32_t frame, const struct gg_capture_node *nodes, uint32_t count);
/* Stores a preview, without its picture if there is no room. `texels` is unused if it has a
 * problem. Returns the index for its GG_NODE_PREVIEW, or GG_PREVIEW_LIMIT if it was dropped. */
uint32_t gg_capture_send_preview(uint32_t request, const struct gg_preview *preview,
                                 const void *texels);
void gg_capture_send_image(uint32_t request, const struct gg_image *image, const void *pixels,
                           size_t size);

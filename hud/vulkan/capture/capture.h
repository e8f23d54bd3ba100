/* The game's side of a frame capture (common/protocol/capture.h). A request is identified by its
 * serial number, which is never 0. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* Accepts a new request, if there is one. Call between frames. */
void gg_capture_poll(void);
/* The serial of the request that commands recorded now may end up in, or else 0. */
uint32_t gg_capture_near_request(void);
/* These return the serial of the request that wants this frame's nodes or image, or else 0. */
uint32_t gg_capture_wants_nodes(uint32_t frame);
uint32_t gg_capture_wants_image(uint32_t frame);

/* Call these around GPU work that a capture adds: at its submit, and after its readback. */
void gg_capture_begin_work(void);
void gg_capture_end_work(void);
/* GG_PRESENT_CAPTURE while such work may slow the current frame, and otherwise 0. */
uint32_t gg_capture_frame_flags(void);

/* Reserves `*count` nodes. Lowers `*count` to what fits, or to 0 if the request was replaced. */
struct gg_capture_node *gg_capture_add_nodes(uint32_t request, uint32_t *count);
void gg_capture_send_image(uint32_t request, const struct gg_image *image, const void *pixels,
                           size_t size);

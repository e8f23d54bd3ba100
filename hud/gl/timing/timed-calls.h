/* Times the game's compiles, allocations and waits for the GPU. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Those of GG_CALL_FIELDS whose calls all passed through our hooks. Call once for each frame. */
uint32_t gg_gl_timed_call_fields(const struct gg_device *device);
/* Call before a draw while gg_gl_may_draw_first. If true, the draw is timed: call
 * gg_gl_first_draw_end() after it. */
bool gg_gl_first_draw_begin(void);
void gg_gl_first_draw_end(void);

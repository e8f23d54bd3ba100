/* Times the game's compiles, allocations and waits for the GPU. */
#pragma once

#include "common/protocol/protocol.h"

/* Those of GG_CALL_FIELDS whose calls all passed through our hooks. Call once for each frame. */
uint32_t gg_gl_timed_call_fields(const struct gg_device *device);

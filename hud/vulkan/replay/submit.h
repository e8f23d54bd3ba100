/* The vkQueueSubmit hooks that put substitutes in place of buffers whose mode is not wanted now. */
#pragma once

#include "hud/vulkan/replay/replay.h"

extern const struct gg_vulkan_hook gg_replay_submit_hooks[];

/* Lets go of the substitutes that were submitted. The device must be idle. */
void gg_flights_finish(struct gg_replay *replay);

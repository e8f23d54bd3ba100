/* Hooks for commands whose arguments we do not know. Each makes its buffer's journal fail, and then
 * jumps to the next function with the arguments untouched. */
#pragma once

#include "hud/vulkan/replay/replay.h"

/* Returns NULL if there is no hook to give, and then no journal of the device is played. */
PFN_vkVoidFunction gg_hook_unknown_command(struct gg_replay *replay, const char *name,
                                           PFN_vkVoidFunction next);
/* What the hook with this index calls first. Returns the function to jump to. */
PFN_vkVoidFunction gg_note_unknown_command(VkCommandBuffer commands, uint32_t index);

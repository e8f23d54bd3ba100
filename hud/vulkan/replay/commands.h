/* The hooks that write commands to a journal. They are generated from vk.xml by generate.py. */
#pragma once

#include "hud/vulkan/replay/journal.h"
#include "hud/vulkan/replay/replay.h"

/* NULL if the command is newer than the build, or its arguments cannot be copied. */
PFN_vkVoidFunction gg_hook_known_command(struct gg_replay *replay, const char *name,
                                         PFN_vkVoidFunction next);
void gg_journal_open(struct gg_journal *journal, const VkCommandBufferBeginInfo *info,
                     VkCommandBufferLevel level);

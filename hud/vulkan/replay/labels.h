/* VK_EXT_debug_utils is an instance extension, so some loaders look up its commands for all devices
 * at once. These hooks lead from there to each device's stages. */
#pragma once

#include "hud/vulkan/replay/replay.h"

extern const struct gg_vulkan_hook gg_instance_label_hooks[];

void gg_labels_start(struct gg_replay *replay);

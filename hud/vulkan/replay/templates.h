/* Descriptors that are pushed with a template: only the template says where their data lies. */
#pragma once

#include "hud/vulkan/replay/journal.h"

/* What describes one descriptor. */
enum gg_descriptor_data {
    GG_DATA_UNKNOWN,
    GG_DATA_IMAGE,
    GG_DATA_BUFFER,
    GG_DATA_TEXEL_BUFFER,
    GG_DATA_ACCELERATION_STRUCTURE,
};

extern const struct gg_vulkan_hook gg_template_hooks[];

enum gg_descriptor_data gg_descriptor_data(VkDescriptorType type);
const void *gg_copy_template_data(struct gg_journal *journal, VkDescriptorUpdateTemplate handle,
                                  const void *data);
void gg_template_destroy(struct gg_replay *replay, VkDescriptorUpdateTemplate handle,
                         const VkAllocationCallbacks *allocator);

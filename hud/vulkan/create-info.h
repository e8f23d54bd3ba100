/* Adds extensions and features to a copy of the game's create info, never writing to its memory. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_extension_list {
    const char *const *items;
    uint32_t count;
    const char **owned; /* the caller frees this; NULL until a name is added */
};

bool gg_extension_list_has(const struct gg_extension_list *names, const char *name);
/* Adds the name unless it is there already. False if memory ran out. */
bool gg_extension_list_add(struct gg_extension_list *names, const char *name);

struct gg_create_info {
    VkDeviceCreateInfo info;
    struct gg_extension_list extensions;
    bool changed;
    VkPhysicalDeviceFeatures features;
    /* Our allocations in info's chain: one for each feature that we may enable. */
    void *links[12];
    size_t link_count;
};

void gg_create_info_init(struct gg_create_info *create_info, const VkDeviceCreateInfo *info);
void gg_create_info_finish(struct gg_create_info *create_info);
/* Each returns true if the extension or feature is now enabled. The caller checks that the device
 * supports it. */
bool gg_create_info_enable_extension(struct gg_create_info *create_info, const char *name);
/* Enables the first feature in the structure of this type and size. */
bool gg_create_info_enable_first_feature(struct gg_create_info *create_info, VkStructureType type,
                                         size_t size);
/* `offset` is that of a member of VkPhysicalDeviceFeatures. */
bool gg_create_info_enable_core_feature(struct gg_create_info *create_info, size_t offset);
bool gg_create_info_enable_host_query_reset(struct gg_create_info *create_info);
bool gg_create_info_enable_dynamic_rendering(struct gg_create_info *create_info);
bool gg_create_info_enable_pipeline_statistics(struct gg_create_info *create_info);
bool gg_create_info_enable_performance_query(struct gg_create_info *create_info);

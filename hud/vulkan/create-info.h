/* Adds extensions and features to what the game asked for, without writing to the game's memory. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_names {
    const char *const *items;
    uint32_t count;
    const char **owned; /* to be freed; NULL until a name was added */
};

bool gg_names_have(const struct gg_names *names, const char *name);
/* True if the name is now there. */
bool gg_names_add(struct gg_names *names, const char *name);

struct gg_amendment {
    VkDeviceCreateInfo info;
    struct gg_names extensions;
    bool changed;
    VkPhysicalDeviceFeatures features;
    /* Our allocations in info's chain: one for each feature that we may enable. */
    void *links[3];
    size_t link_count;
};

void gg_amendment_init(struct gg_amendment *amendment, const VkDeviceCreateInfo *info);
void gg_amendment_finish(struct gg_amendment *amendment);
/* Each of these returns true if the device will have it. The caller has checked that it can. */
bool gg_amend_extension(struct gg_amendment *amendment, const char *name);
bool gg_amend_host_query_reset(struct gg_amendment *amendment);
bool gg_amend_pipeline_statistics(struct gg_amendment *amendment);
bool gg_amend_performance_query(struct gg_amendment *amendment);

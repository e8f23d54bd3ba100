/* A physical device's properties, queue families and extensions. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/instance.h"

#include <stdbool.h>

enum {
    GG_MAX_QUEUE_FAMILIES = 16
};

struct gg_physical {
    VkPhysicalDevice handle;
    const struct gg_instance *instance;
    uint32_t api_version; /* the lower of the game's and the driver's */
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkQueueFamilyProperties families[GG_MAX_QUEUE_FAMILIES];
    VkExtensionProperties *extensions;
    uint32_t extension_count;
    bool is_mesa;
    /* The usage flags of our command buffers that follow the game's in a batch. */
    VkCommandBufferUsageFlags trailing_usage;
};

void gg_physical_init(struct gg_physical *physical, VkPhysicalDevice handle);
void gg_physical_finish(struct gg_physical *physical);
/* Always false without vkGetPhysicalDeviceProperties2, which all our extensions depend on. */
bool gg_physical_has_extension(const struct gg_physical *physical, const char *extension);
/* Fills in one features structure, whose type the device must support. */
void gg_physical_get_features(const struct gg_physical *physical, void *features);
/* Fills in `description`, except for the timestamp flags and the translator. */
void gg_physical_describe(const struct gg_physical *physical, struct gg_device *description);

#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_instance {
    VkInstance handle;
    uint32_t api_version;
    char engine[sizeof((struct gg_hello){0}.engine)];
    enum gg_translator translator;
    struct gg_instance_calls vk;
};

extern const struct gg_vulkan_hook gg_instance_hooks[];

/* `handle` is an instance or a physical device. */
struct gg_instance *gg_instance_of(const void *handle);

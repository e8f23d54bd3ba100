/* How the numbers in a swapchain's image stand for colours. */
#pragma once

#include "hud/protocol.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_encoding {
    uint32_t transfer;  /* a gg_transfer, of what a shader writes */
    uint32_t primaries; /* a gg_primaries */
};

/* False for a colour space that we do not know. */
bool gg_encoding_choose(VkFormat format, VkColorSpaceKHR space, struct gg_encoding *encoding);

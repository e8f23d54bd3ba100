/* How the numbers in a swapchain's image stand for colours. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_encoding {
    uint32_t transfer;  /* a gg_transfer, of what a shader writes */
    uint32_t primaries; /* a gg_primaries */
};

/* False for a colour space that we do not know. With VK_FORMAT_UNDEFINED it gives the encoding of
 * what is stored, whether the format or a shader encoded it. */
bool gg_encoding_choose(VkFormat format, VkColorSpaceKHR space, struct gg_encoding *encoding);

/* False for a format that we cannot read from a buffer. */
bool gg_pixel_format_of(VkFormat format, enum gg_pixel_format *pixels);
uint32_t gg_pixel_size(enum gg_pixel_format pixels);

/* The transfer function, primaries and pixel format of a swapchain's images. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

struct gg_encoding {
    uint32_t transfer;  /* a gg_transfer, for the shader's output */
    uint32_t primaries; /* a gg_primaries */
};

/* The encoding that a shader must write to an image of `format`. VK_FORMAT_UNDEFINED gives the
 * encoding of the stored bytes. False for an unsupported colour space. */
bool gg_encoding_choose(VkFormat format, VkColorSpaceKHR space, struct gg_encoding *encoding);

/* False for a format that we cannot read from a buffer. */
bool gg_pixel_format_of(VkFormat format, enum gg_pixel_format *pixels);
uint32_t gg_pixel_size(enum gg_pixel_format pixels);

/* The formats that a pass can draw to. */
#pragma once

#include "common/protocol/previews.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

/* How a target's picture is stored, on the GPU and for the monitor. */
struct gg_picture_format {
    VkFormat format;
    enum gg_texel_format texels;
    bool can_filter;
};

struct gg_target_format {
    VkFormat format;
    const char *name;
    uint8_t size;     /* of a texel in a buffer; of the depth alone in a depth format */
    uint8_t channels; /* as in gg_preview */
    const struct gg_picture_format *picture;
    uint8_t depth_bits; /* 32 is a float */
    bool has_stencil;
};

/* NULL for a format that we do not know. */
const struct gg_target_format *gg_target_format_find(VkFormat format);
/* A colour format that holds a buffer's texels unchanged. Depth becomes integers. */
VkFormat gg_target_format_as_colour(const struct gg_target_format *format);
/* Turns those integers, of 32 bits each, into floats. */
void gg_target_format_decode_depth(const struct gg_target_format *format, const uint32_t *bits,
                                   size_t count, float *depths);

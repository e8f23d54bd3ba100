/* A swapchain's real colour space. gamescope's WSI layer tells the layers below it that every
 * swapchain is sRGB, and we cannot control the order of implicit layers. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>
#include <stdint.h>

struct gg_colour_space {
    VkColorSpaceKHR declared;
    /* This format's HDR colour space, if `hdr_capable`. */
    VkColorSpaceKHR hdr;
    bool hdr_capable;      /* a hint can override `declared` only if this is set */
    bool maybe_overridden; /* gamescope's layer may have replaced `declared` */
    uint64_t created_ns;
};

struct gg_colour_space gg_colour_space_of(const VkSwapchainCreateInfoKHR *info);
/* The colour space to draw in, given the monitor's latest gg_encoding_hint. */
VkColorSpaceKHR gg_colour_space_current(const struct gg_colour_space *space);

/* A swapchain's true colour space. gamescope's WSI layer tells the layers below it that every
 * swapchain is sRGB, and the order of implicit layers is not ours to choose. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>
#include <stdint.h>

struct gg_colour_space {
    VkColorSpaceKHR declared;
    /* The one that HDR has in this format, if it is `deep`. */
    VkColorSpaceKHR hdr;
    bool hdr_capable;      /* the format can hold HDR; only then can a hint overrule `declared` */
    bool maybe_overridden; /* gamescope's layer may have replaced `declared` */
    uint64_t created_ns;
};

struct gg_colour_space gg_colour_space_of(const VkSwapchainCreateInfoKHR *info);
/* By the monitor's latest gg_encoding_hint. */
VkColorSpaceKHR gg_colour_space_current(const struct gg_colour_space *space);

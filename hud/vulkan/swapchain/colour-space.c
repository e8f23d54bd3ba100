#include "hud/vulkan/swapchain/colour-space.h"

#include "common/base/macros.h"
#include "hud/common/link.h"
#include "hud/vulkan/swapchain/encoding.h"

#include <stdlib.h>

/* For this long after a swapchain's creation, gamescope's hint may describe the previous one. */
#define HINT_DELAY_NS (500 * GG_MILLISECOND)

struct gg_colour_space gg_colour_space_of(const VkSwapchainCreateInfoKHR *info)
{
    enum gg_pixel_format pixels;
    if (!gg_pixel_format_of(info->imageFormat, &pixels) || pixels == GG_PIXELS_RGBA8 ||
        pixels == GG_PIXELS_BGRA8)
        return (struct gg_colour_space){.declared = info->imageColorSpace};
    /* gamescope offers one HDR colour space per format, and always requests mailbox mode. */
    return (struct gg_colour_space){
        .declared = info->imageColorSpace,
        .hdr = pixels == GG_PIXELS_RGBA16F ? VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT
                                           : VK_COLOR_SPACE_HDR10_ST2084_EXT,
        .hdr_capable = true,
        .maybe_overridden = info->imageColorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
                            info->presentMode == VK_PRESENT_MODE_MAILBOX_KHR &&
                            getenv(GG_GAMESCOPE_VARIABLE),
        .created_ns = gg_clock_ns()};
}

VkColorSpaceKHR gg_colour_space_current(const struct gg_colour_space *space)
{
    const struct gg_shared *shared = space->hdr_capable ? gg_link_shared() : NULL;
    if (!shared)
        return space->declared;
    const uint32_t hint = shared->panel.encoding_hint;
    switch (hint) {
    case GG_HINT_FORCE_SRGB:
        return VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
    case GG_HINT_FORCE_HDR10:
        return VK_COLOR_SPACE_HDR10_ST2084_EXT;
    case GG_HINT_FORCE_SCRGB:
        return VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT;
    case GG_HINT_GAMESCOPE_SDR:
        if (gg_clock_ns() - space->created_ns > HINT_DELAY_NS)
            return space->declared;
        break;
    default:
        break;
    }
    /* If unsure, assume HDR. That mistake only makes the HUD grey, while sRGB white on an HDR10
     * swapchain would be 10,000 nits. */
    return space->maybe_overridden ? space->hdr : space->declared;
}

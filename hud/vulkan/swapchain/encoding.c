#include "hud/vulkan/swapchain/encoding.h"

#include "common/base/macros.h"

static bool is_srgb(VkFormat format)
{
    return format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_R8G8B8A8_SRGB ||
           format == VK_FORMAT_A8B8G8R8_SRGB_PACK32 || format == VK_FORMAT_B8G8R8_SRGB ||
           format == VK_FORMAT_R8G8B8_SRGB;
}

bool gg_encoding_choose(VkFormat format, VkColorSpaceKHR space, struct gg_encoding *encoding)
{
    static const struct {
        VkColorSpaceKHR space;
        struct gg_encoding encoding;
    } spaces[] = {
        {VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, {GG_TRANSFER_SRGB, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT, {GG_TRANSFER_SRGB, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_BT709_NONLINEAR_EXT, {GG_TRANSFER_SRGB, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_PASS_THROUGH_EXT, {GG_TRANSFER_SRGB, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT, {GG_TRANSFER_SRGB, GG_PRIMARIES_P3}},
        {VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT, {GG_TRANSFER_LINEAR, GG_PRIMARIES_P3}},
        {VK_COLOR_SPACE_BT709_LINEAR_EXT, {GG_TRANSFER_LINEAR, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_BT2020_LINEAR_EXT, {GG_TRANSFER_LINEAR, GG_PRIMARIES_BT2020}},
        {VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, {GG_TRANSFER_SCRGB, GG_PRIMARIES_BT709}},
        {VK_COLOR_SPACE_HDR10_ST2084_EXT, {GG_TRANSFER_PQ, GG_PRIMARIES_BT2020}},
    };
    for (size_t i = 0; i < GG_COUNT(spaces); i++) {
        if (spaces[i].space != space)
            continue;
        *encoding = spaces[i].encoding;
        if (!is_srgb(format))
            return true;
        /* An SRGB format encodes on write, so the shader must output linear values. */
        encoding->transfer = GG_TRANSFER_LINEAR;
        return spaces[i].encoding.transfer == GG_TRANSFER_SRGB;
    }
    return false;
}

bool gg_pixel_format_of(VkFormat format, enum gg_pixel_format *pixels)
{
    static const struct {
        VkFormat format;
        enum gg_pixel_format pixels;
    } formats[] = {
        {VK_FORMAT_B8G8R8A8_UNORM, GG_PIXELS_BGRA8},
        {VK_FORMAT_B8G8R8A8_SRGB, GG_PIXELS_BGRA8},
        {VK_FORMAT_R8G8B8A8_UNORM, GG_PIXELS_RGBA8},
        {VK_FORMAT_R8G8B8A8_SRGB, GG_PIXELS_RGBA8},
        {VK_FORMAT_A8B8G8R8_UNORM_PACK32, GG_PIXELS_RGBA8},
        {VK_FORMAT_A8B8G8R8_SRGB_PACK32, GG_PIXELS_RGBA8},
        {VK_FORMAT_A2B10G10R10_UNORM_PACK32, GG_PIXELS_RGB10A2},
        {VK_FORMAT_A2R10G10B10_UNORM_PACK32, GG_PIXELS_BGR10A2},
        {VK_FORMAT_R16G16B16A16_SFLOAT, GG_PIXELS_RGBA16F},
    };
    for (size_t i = 0; i < GG_COUNT(formats); i++) {
        if (formats[i].format == format) {
            *pixels = formats[i].pixels;
            return true;
        }
    }
    return false;
}

uint32_t gg_pixel_size(enum gg_pixel_format pixels)
{
    return pixels == GG_PIXELS_RGBA16F ? 8 : 4;
}

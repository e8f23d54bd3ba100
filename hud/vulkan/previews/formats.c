#include "hud/vulkan/previews/formats.h"

#include "common/base/macros.h"

#include <string.h>

static const struct gg_picture_format bytes = {VK_FORMAT_R8G8B8A8_UNORM, GG_TEXELS_RGBA8, true};
static const struct gg_picture_format srgb = {VK_FORMAT_R8G8B8A8_SRGB, GG_TEXELS_RGBA8, true};
/* Filtering would spread NaN, and blend clear values into a picture's range. */
static const struct gg_picture_format halves = {VK_FORMAT_R16G16B16A16_SFLOAT, GG_TEXELS_RGBA16F,
                                                false};
static const struct gg_picture_format floats = {VK_FORMAT_R32G32B32A32_SFLOAT, GG_TEXELS_RGBA32F,
                                                false};
static const struct gg_picture_format one_float = {VK_FORMAT_R32_SFLOAT, GG_TEXELS_R32F, false};
static const struct gg_picture_format naturals = {VK_FORMAT_R32G32B32A32_UINT, GG_TEXELS_RGBA32UI,
                                                  false};
static const struct gg_picture_format integers = {VK_FORMAT_R32G32B32A32_SINT, GG_TEXELS_RGBA32I,
                                                  false};
static const struct gg_picture_format depth = {VK_FORMAT_R32_UINT, GG_TEXELS_R32F, false};

/* clang-format off */
#define COLOUR(name, size, channels, picture) \
    {VK_FORMAT_##name, #name, size, channels, &(picture), 0, false}
#define DEPTH(name, size, bits, has_stencil) \
    {VK_FORMAT_##name, #name, size, 1, &depth, bits, has_stencil}
#define INTEGERS(layout, suffix, size, channels) \
    COLOUR(layout##_UINT##suffix, size, channels, naturals), \
    COLOUR(layout##_SINT##suffix, size, channels, integers)
#define FIXED_POINT(layout, suffix, size, channels) \
    INTEGERS(layout, suffix, size, channels), \
    COLOUR(layout##_UNORM##suffix, size, channels, bytes), \
    COLOUR(layout##_SNORM##suffix, size, channels, halves)
#define EIGHT_BITS(layout, suffix, size, channels) \
    FIXED_POINT(layout, suffix, size, channels), COLOUR(layout##_SRGB##suffix, size, channels, srgb)

static const struct gg_target_format formats[] = {
    EIGHT_BITS(R8, , 1, 1),
    EIGHT_BITS(R8G8, , 2, 2),
    EIGHT_BITS(R8G8B8, , 3, 0),
    EIGHT_BITS(B8G8R8, , 3, 0),
    EIGHT_BITS(R8G8B8A8, , 4, 0),
    EIGHT_BITS(B8G8R8A8, , 4, 0),
    EIGHT_BITS(A8B8G8R8, _PACK32, 4, 0),
    FIXED_POINT(A2R10G10B10, _PACK32, 4, 0),
    FIXED_POINT(A2B10G10R10, _PACK32, 4, 0),

    INTEGERS(R16, , 2, 1),
    COLOUR(R16_UNORM, 2, 1, one_float),
    COLOUR(R16_SNORM, 2, 1, one_float),
    COLOUR(R16_SFLOAT, 2, 1, one_float),
    FIXED_POINT(R16G16, , 4, 2),
    COLOUR(R16G16_SFLOAT, 4, 2, halves),
    FIXED_POINT(R16G16B16A16, , 8, 0),
    COLOUR(R16G16B16A16_SFLOAT, 8, 0, halves),

    INTEGERS(R32, , 4, 1),
    COLOUR(R32_SFLOAT, 4, 1, one_float),
    INTEGERS(R32G32, , 8, 2),
    COLOUR(R32G32_SFLOAT, 8, 2, floats),
    INTEGERS(R32G32B32A32, , 16, 0),
    COLOUR(R32G32B32A32_SFLOAT, 16, 0, floats),

    COLOUR(B10G11R11_UFLOAT_PACK32, 4, 0, halves),
    COLOUR(E5B9G9R9_UFLOAT_PACK32, 4, 0, halves),
    COLOUR(R5G6B5_UNORM_PACK16, 2, 0, bytes),
    COLOUR(B5G6R5_UNORM_PACK16, 2, 0, bytes),
    COLOUR(R5G5B5A1_UNORM_PACK16, 2, 0, bytes),
    COLOUR(B5G5R5A1_UNORM_PACK16, 2, 0, bytes),
    COLOUR(A1R5G5B5_UNORM_PACK16, 2, 0, bytes),
    COLOUR(R4G4B4A4_UNORM_PACK16, 2, 0, bytes),
    COLOUR(B4G4R4A4_UNORM_PACK16, 2, 0, bytes),
    COLOUR(A4R4G4B4_UNORM_PACK16, 2, 0, bytes),
    COLOUR(A4B4G4R4_UNORM_PACK16, 2, 0, bytes),

    DEPTH(D16_UNORM, 2, 16, false),
    DEPTH(D16_UNORM_S8_UINT, 2, 16, true),
    DEPTH(X8_D24_UNORM_PACK32, 4, 24, false),
    DEPTH(D24_UNORM_S8_UINT, 4, 24, true),
    DEPTH(D32_SFLOAT, 4, 32, false),
    DEPTH(D32_SFLOAT_S8_UINT, 4, 32, true),
};
/* clang-format on */

const struct gg_target_format *gg_target_format_find(VkFormat format)
{
    for (size_t i = 0; i < GG_COUNT(formats); i++) {
        if (formats[i].format == format)
            return &formats[i];
    }
    return NULL;
}

VkFormat gg_target_format_as_colour(const struct gg_target_format *format)
{
    if (!format->depth_bits)
        return format->format;
    return format->size == 2 ? VK_FORMAT_R16_UINT : VK_FORMAT_R32_UINT;
}

void gg_target_format_decode_depth(const struct gg_target_format *format, const uint32_t *bits,
                                   size_t count, float *depths)
{
    if (format->depth_bits == 32) {
        memcpy(depths, bits, count * sizeof *depths);
        return;
    }
    const uint32_t largest = (1u << format->depth_bits) - 1; /* the bits above are undefined */
    for (size_t i = 0; i < count; i++)
        depths[i] = (float)(bits[i] & largest) / (float)largest;
}

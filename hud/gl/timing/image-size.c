#include "hud/gl/timing/image-size.h"

#include "common/base/macros.h"

#include <GL/gl.h>

enum {
    MAX_SIDE = 1 << 16,
    MAX_SAMPLES = 64,
    DEFAULT_BITS = 32,
    CUBE_FACES = 6,
    ASTC_BLOCK_BITS = 128,
};

/* Runs of consecutive internal formats that do not take DEFAULT_BITS. */
static const struct {
    uint16_t first, last;
    uint8_t bits; /* of a texel */
} runs[] = {
    {GL_RED, GL_ALPHA, 8},
    {GL_LUMINANCE, GL_LUMINANCE, 8},
    {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, 16},
    {GL_ALPHA4, GL_ALPHA8, 8},
    {GL_LUMINANCE4, GL_LUMINANCE8, 8},
    {GL_LUMINANCE12, GL_LUMINANCE8_ALPHA8, 16},
    {GL_INTENSITY, GL_INTENSITY8, 8},
    {GL_RGB4, GL_RGB5, 16},
    {GL_RGB12, GL_RGB16, 64},
    {GL_RGBA2, GL_RGB5_A1, 16},
    {GL_RGBA12, GL_RGBA16, 64},
    {GL_RGB565, GL_RGB565, 16},
    {GL_RG, GL_RG, 16},
    {GL_R8, GL_R8, 8},
    {GL_R16, GL_RG8, 16},
    {GL_R16F, GL_R16F, 16},
    {GL_RG32F, GL_RG32F, 64},
    {GL_R8I, GL_R8UI, 8},
    {GL_R16I, GL_R16UI, 16},
    {GL_RG8I, GL_RG8UI, 16},
    {GL_RG32I, GL_RG32UI, 64},
    {GL_RGBA32F, GL_RGB32F, 128},
    {GL_RGBA16F, GL_RGB16F, 64},
    {GL_RGBA32UI, GL_RGB32UI, 128},
    {GL_RGBA16UI, GL_RGB16UI, 64},
    {GL_RGBA32I, GL_RGB32I, 128},
    {GL_RGBA16I, GL_RGB16I, 64},
    {GL_R8_SNORM, GL_R8_SNORM, 8},
    {GL_RG8_SNORM, GL_RG8_SNORM, 16},
    {GL_R16_SNORM, GL_R16_SNORM, 16},
    {GL_RGB16_SNORM, GL_RGBA16_SNORM, 64},
    {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT16, 16},
    {GL_DEPTH32F_STENCIL8, GL_DEPTH32F_STENCIL8, 64},
    {GL_STENCIL_INDEX8, GL_STENCIL_INDEX8, 8},
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 4},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, 8},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, 4},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, 8},
    {GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_SIGNED_RED_RGTC1, 4},
    {GL_COMPRESSED_RG_RGTC2, GL_COMPRESSED_SIGNED_RG_RGTC2, 8},
    {GL_COMPRESSED_RGBA_BPTC_UNORM, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 8},
    {GL_COMPRESSED_R11_EAC, GL_COMPRESSED_SIGNED_R11_EAC, 4},
    {GL_COMPRESSED_RG11_EAC, GL_COMPRESSED_SIGNED_RG11_EAC, 8},
    {GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, 4},
    {GL_COMPRESSED_RGBA8_ETC2_EAC, GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, 8},
};

/* The texels in a block of each ASTC format, from 4x4 to 12x12. */
static const uint8_t astc_texels[] = {16, 20, 25, 30, 36, 40, 48, 64, 50, 60, 80, 100, 120, 144};

static uint64_t bits_of(unsigned format, uint64_t texels)
{
    const unsigned astc = GG_MIN(format - GL_COMPRESSED_RGBA_ASTC_4x4_KHR,
                                 format - GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR);
    if (astc < GG_COUNT(astc_texels))
        return texels * ASTC_BLOCK_BITS / astc_texels[astc];
    for (size_t i = 0; i < GG_COUNT(runs); i++) {
        if (format >= runs[i].first && format <= runs[i].last)
            return texels * runs[i].bits;
    }
    return texels * DEFAULT_BITS;
}

static uint64_t side_at(int side, int level)
{
    return (uint64_t)GG_MAX(side >> level, 1);
}

uint64_t gg_gl_image_bytes(const struct gg_gl_image *image)
{
    if (GG_MIN(GG_MIN(image->width, image->height), image->depth) < 1 ||
        GG_MAX(GG_MAX(image->width, image->height), image->depth) > MAX_SIDE ||
        image->samples > MAX_SAMPLES)
        return 0;
    uint64_t texels = 0;
    for (int level = 0; level < image->levels && MAX_SIDE >> level; level++)
        texels += side_at(image->width, level) *
                  side_at(image->height, image->target == GL_TEXTURE_1D_ARRAY ? 0 : level) *
                  side_at(image->depth, image->target == GL_TEXTURE_3D ? level : 0);
    texels *= image->target == GL_TEXTURE_CUBE_MAP ? CUBE_FACES : 1;
    return bits_of(image->format, texels * (uint64_t)GG_MAX(image->samples, 1)) / 8;
}

/* Small pictures of a pass's targets, as they were when it ended. Included by capture.h. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define GG_PREVIEW_LIMIT 4096u
#define GG_PREVIEW_BYTE_LIMIT (48u << 20)
#define GG_PREVIEW_EDGE 256u /* the most pixels on a picture's longer side */

enum gg_preview_aspect {
    GG_ASPECT_COLOUR = 0,
    GG_ASPECT_DEPTH = 1,
    GG_ASPECTS
};

/* How a picture's texels are stored. Rows are packed, and the top row is first. */
enum gg_texel_format {
    GG_TEXELS_RGBA8 = 0, /* shown as they are */
    GG_TEXELS_RGBA16F = 1,
    GG_TEXELS_RGBA32F = 2,
    GG_TEXELS_RGBA32UI = 3,
    GG_TEXELS_RGBA32I = 4,
    GG_TEXELS_R32F = 5,
    GG_TEXEL_FORMATS
};

static inline uint32_t gg_texel_size(enum gg_texel_format format)
{
    static const uint8_t sizes[GG_TEXEL_FORMATS] = {4, 8, 16, 16, 16, 4};
    return sizes[format];
}

/* Why a target has no picture. */
enum gg_preview_problem {
    GG_PREVIEW_FINE = 0,
    GG_PREVIEW_FORMAT = 1,       /* the driver cannot read or scale its format */
    GG_PREVIEW_MULTISAMPLED = 2, /* the driver cannot resolve it */
    GG_PREVIEW_DISCARDED = 3,    /* the pass does not store it */
    GG_PREVIEW_UNREADABLE = 4,   /* the image does not allow copies */
    GG_PREVIEW_RESOURCES = 5,
    GG_PREVIEW_NO_ROOM = 6,
    GG_PREVIEW_GAME_STATE = 7, /* a copy would have disturbed the game's state or queries */
    GG_PREVIEW_PROBLEMS
};

struct gg_preview {
    uint8_t problem;
    uint8_t aspect;
    uint8_t attachment; /* the index among the pass's colour targets */
    uint8_t texel_format;
    uint32_t width, height, layers, samples; /* of the target; the picture shows its first layer */
    uint32_t picture_width, picture_height;
    uint32_t offset;  /* of the picture in gg_previews.texels */
    uint8_t channels; /* 1 or 2 if the target has only red, or red and green; otherwise 0 */
    char format[47];  /* the API's name without its prefix: "R16G16B16A16_SFLOAT", "RGBA16F" */
    char name[64];    /* that the game gave the image, or empty */
};

struct gg_previews {
    _Atomic uint32_t count; /* may exceed GG_PREVIEW_LIMIT */
    _Atomic uint32_t bytes;
    struct gg_preview items[GG_PREVIEW_LIMIT];
    uint8_t texels[GG_PREVIEW_BYTE_LIMIT];
};

/* Converts a game's pixels to an sRGB PNG. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>
#include <stdbool.h>

struct gg_png {
    uint32_t width, height;
    uint8_t *bytes; /* the caller frees them */
    size_t size;
};

/* In bytes; 0 for an image that gg_png_encode() refuses. */
size_t gg_image_size(const struct gg_image *image);
/* `image` must be a private copy of the game's header; it is validated here. `pixels` has
 * gg_image_size() bytes. HDR is clipped at 203 nits. Errors, including those that the game
 * reported in `image`, go to gg_fail(). */
int gg_png_encode(const struct gg_image *image, const uint8_t *pixels, struct gg_png *png);
/* `values` has one or three bytes for each pixel. Errors go to gg_fail(). */
int gg_png_write(uint32_t width, uint32_t height, bool grey, const uint8_t *values,
                 struct gg_png *png);
/* The most bytes that gg_png_write() gives, whatever the picture shows. */
size_t gg_png_size_limit(uint32_t width, uint32_t height, bool grey);
/* NULL if memory runs out. */
json_t *gg_png_json(const struct gg_png *png);

float gg_from_half(unsigned bits);
/* `linear` is from 0 to 1. */
uint8_t gg_to_srgb(float linear);

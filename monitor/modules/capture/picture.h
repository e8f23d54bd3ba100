/* Converts a game's swapchain image to an sRGB PNG. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>

struct gg_png {
    uint32_t width, height;
    uint8_t *bytes; /* the caller frees them */
    size_t size;
};

/* `image` must be a private copy of the game's header; it is validated here. `pixels` has
 * GG_IMAGE_BYTE_LIMIT bytes. HDR is clipped at 203 nits. Errors, including those that the game
 * reported in `image`, go to gg_fail(). */
int gg_png_encode(const struct gg_image *image, const uint8_t *pixels, struct gg_png *png);
/* NULL if memory runs out. */
json_t *gg_png_json(const struct gg_png *png);

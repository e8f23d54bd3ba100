/* A game's image as a PNG. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>

struct gg_png {
    uint32_t width, height;
    uint8_t *bytes; /* to be freed */
    size_t size;
};

/* `image` is our own copy, not yet checked; `pixels` has GG_IMAGE_BYTE_LIMIT bytes. HDR is cut off
 * at 203 nits. Failure, the game's included, is through gg_fail(). */
int gg_png_encode(const struct gg_image *image, const uint8_t *pixels, struct gg_png *png);
/* NULL if memory runs out. */
json_t *gg_png_json(const struct gg_png *png);

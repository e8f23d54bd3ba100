/* The PNGs in a capture. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Decodes an {"width", "height", "png"} object whole, and takes its pixels from `*pixels_left`.
 * Returns NULL if it is sound, or else what is wrong with its "png". */
const char *gg_picture_problem(const json_t *image, uint32_t max_edge, uint64_t *pixels_left);

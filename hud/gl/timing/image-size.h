/* Estimates the memory of a texture or renderbuffer. The driver's padding and metadata are not
 * known, except that three channels take the room of four. */
#pragma once

#include <stdint.h>

struct gg_gl_image {
    unsigned target; /* 0 if the call does not say; layers then do not shrink with each level */
    unsigned format; /* the internal format; an unknown one counts 4 bytes a texel */
    int width, height, depth;
    int levels, samples;
};

/* 0 for sizes that every driver refuses. */
uint64_t gg_gl_image_bytes(const struct gg_gl_image *image);

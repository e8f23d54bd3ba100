/* Names a target's format by its channels, which is all that every API tells of every target. */
#pragma once

#include "hud/gl/calls.h"

#include <stddef.h>

enum {
    GG_GL_RED,
    GG_GL_GREEN,
    GG_GL_BLUE,
    GG_GL_ALPHA,
    GG_GL_DEPTH,
    GG_GL_STENCIL,
    GG_GL_CHANNELS
};

struct gg_gl_format {
    GLenum type; /* GL_UNSIGNED_NORMALIZED, GL_SIGNED_NORMALIZED, GL_FLOAT, GL_INT or
                    GL_UNSIGNED_INT */
    uint8_t bits[GG_GL_CHANNELS];
    bool is_srgb;
};

/* The sized internal format with exactly these channels, or GL_NONE. */
GLenum gg_gl_format_enum(const struct gg_gl_format *format);
/* Such as "RGBA16F". */
void gg_gl_format_name(const struct gg_gl_format *format, char *name, size_t size);

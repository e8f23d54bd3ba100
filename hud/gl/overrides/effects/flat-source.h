/* Writes the fragment shader of flat-shader, which gives each colour output opaque magenta. */
#pragma once

#include "hud/gl/calls.h"

struct gg_gl_flat_source {
    char text[4096];
};

/* The shader has the outputs of `program`, or gl_FragColor if that is 0, and can be linked with
 * shaders of this GLSL `version`, or 0. False if the context has no way to declare the outputs. */
bool gg_gl_flat_source(struct gg_gl_flat_source *source, const struct gg_gl *gl, GLuint program,
                       uint32_t version);

/* OpenGL ES has no polygon mode, so wireframe draws each triangle as a line loop there. */
#pragma once

#include "hud/gl/overrides/state.h"

/* Draws the outlines in place of the game's draw. False if it cannot, and has drawn nothing. */
bool gg_gl_draw_outlines(const struct gg_gl_overrides *self, const struct gg_gl_draw *draw);

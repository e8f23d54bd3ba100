/* What small-textures remembers of the game's textures. */
#pragma once

#include "hud/gl/overrides/state.h"

/* GG_GL_TEXTURE_KINDS if no draw has used the texture. */
enum gg_gl_texture_kind gg_gl_kind_of_texture(const struct gg_gl_overrides *self, GLuint texture);
/* Call when the game deletes the texture. */
void gg_gl_forget_texture(struct gg_gl_overrides *self, GLuint texture);
/* Frees all records, and calls no OpenGL. */
void gg_gl_small_textures_finish(struct gg_gl_overrides *self);

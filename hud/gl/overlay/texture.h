/* The HUD's textures. These functions use the active texture unit. */
#pragma once

#include "hud/common/panel.h"
#include "hud/gl/calls.h"

/* Initialise with zeros; gg_gl_texture_bind() creates the texture. */
struct gg_gl_texture {
    GLuint name;
    uint32_t width, height; /* of the picture, which may be smaller than the storage */
};

/* The storage's width or height for a picture of this width or height. */
GLsizei gg_gl_texture_storage_size(uint32_t picture_size);
/* Binds the texture. Creates a new, empty one if the game has deleted ours or reused its name. */
void gg_gl_texture_bind(struct gg_gl_texture *texture, const struct gg_gl *gl);
/* The texture must be bound, and no pixel unpack buffer may be bound. */
void gg_gl_texture_allocate(struct gg_gl_texture *texture, const struct gg_gl *gl, uint32_t width,
                            uint32_t height);
/* Copies `area`, measured from the bottom left, to the bound texture. The window must be the draw
 * framebuffer. False if no texture format can hold the window's pixels exactly. */
bool gg_gl_texture_copy_window(struct gg_gl_texture *texture, const struct gg_gl *gl,
                               struct gg_rectangle area, bool srgb);

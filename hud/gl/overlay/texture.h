/* The HUD's textures. They are bound to the active unit. */
#pragma once

#include "hud/common/panel.h"
#include "hud/gl/calls.h"

/* Zeroed, it does not exist yet. */
struct gg_gl_texture {
    GLuint name;
    uint32_t width, height; /* of its picture, which may be smaller than its storage */
};

/* The storage's width or height, for a picture's. */
GLsizei gg_gl_texture_storage_size(uint32_t picture_size);
/* Makes a new, empty one if the game has deleted it, or taken its name for one of its own. */
void gg_gl_texture_bind(struct gg_gl_texture *texture, const struct gg_gl *gl);
/* These two need it bound. Call this one with no unpack buffer. */
void gg_gl_texture_allocate(struct gg_gl_texture *texture, const struct gg_gl *gl, uint32_t width,
                            uint32_t height);
/* Copies part of the window, which must be the draw framebuffer. `area` counts from the bottom
 * left. False if no texture can hold the window's pixels exactly. */
bool gg_gl_texture_copy_window(struct gg_gl_texture *texture, const struct gg_gl *gl,
                               struct gg_rectangle area, bool srgb);

/* Draws the panel into the current context's back buffer. */
#pragma once

#include "hud/gl/overlay/texture.h"

/* One context's overlay. Initialise with zeros. We never delete its OpenGL objects, because in
 * another context the same names would refer to the game's. They are freed with the share group. */
struct gg_gl_overlay {
    bool failed;
    GLuint program, vertices, vertex_array;
    GLuint unit;
    GLint mapping_location;
    GLint max_texture_size;
    struct gg_panel_layout layout;
    struct gg_gl_texture picture;
    bool filled;
    uint8_t *pixels; /* CPU copy of `picture`, or NULL */
    struct gg_panel_copy copy;
    struct gg_gl_texture backdrop; /* the game's pixels under the panel, on a preserved window */
    struct gg_rectangle backdrop_area;
};

struct gg_gl_target {
    uint32_t width, height;
    bool encodes_srgb;
    bool preserved; /* EGL_BUFFER_PRESERVED: the back buffer keeps its contents after a swap */
};

/* False if gg_gl_overlay_prepare() has nothing to do. */
bool gg_gl_overlay_needs_preparing(const struct gg_gl_overlay *overlay, const struct gg_gl *gl);
/* Builds the shaders, which is slow. False if the game's OpenGL state does not allow that now. */
bool gg_gl_overlay_prepare(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                           const struct gg_gl_target *target);
/* False while the HUD is hidden. */
bool gg_gl_overlay_is_shown(struct gg_gl_overlay *overlay, const struct gg_panel *panel);
/* Call only if gg_gl_overlay_is_shown(), and after any gg_gl_overlay_prepare() that is needed. */
enum gg_hud_problem gg_gl_overlay_draw(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                                       const struct gg_panel *panel,
                                       const struct gg_gl_target *target);
/* Restores the game's pixels under the HUD. Call after swapping a preserved window. */
void gg_gl_overlay_erase(struct gg_gl_overlay *overlay, const struct gg_gl *gl);
void gg_gl_overlay_finish(struct gg_gl_overlay *overlay);

/* Draws the panel into the current context's back buffer. */
#pragma once

#include "hud/gl/overlay/texture.h"

/* One context's. Zeroed, it has nothing yet. Its objects go when the context's share group goes:
 * in any other context their names would be the game's. */
struct gg_gl_overlay {
    bool failed;
    GLuint program, vertices, vertex_array;
    GLuint unit;
    GLint mapping_location;
    GLint max_texture_size;
    struct gg_panel_layout layout;
    struct gg_gl_texture picture;
    bool filled;
    uint8_t *pixels; /* of `picture`, or NULL */
    struct gg_panel_copy copy;
    struct gg_gl_texture backdrop; /* the game's pixels under the panel, on a preserved window */
    struct gg_rectangle backdrop_area;
};

struct gg_gl_target {
    uint32_t width, height;
    bool encodes_srgb;
    bool preserved; /* the game may count on finding its picture in the back buffer after a swap */
};

/* False if gg_gl_overlay_prepare() has nothing to do. */
bool gg_gl_overlay_needs_preparing(const struct gg_gl_overlay *overlay, const struct gg_gl *gl);
/* Builds the shaders, which takes a while. False if the game's state does not allow it now. */
bool gg_gl_overlay_prepare(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                           const struct gg_gl_target *target);
/* False while the HUD is hidden. */
bool gg_gl_overlay_is_shown(struct gg_gl_overlay *overlay, const struct gg_panel *panel);
/* Call only when it is shown, and after trying to prepare it. */
enum gg_hud_problem gg_gl_overlay_draw(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                                       const struct gg_panel *panel,
                                       const struct gg_gl_target *target);
/* After the swap of a preserved window that was drawn on: puts the game's pixels back. */
void gg_gl_overlay_erase(struct gg_gl_overlay *overlay, const struct gg_gl *gl);
void gg_gl_overlay_finish(struct gg_gl_overlay *overlay);

/* Draws the panel into the current context's back buffer. */
#pragma once

#include "hud/gl/calls.h"
#include "hud/panel.h"

/* One context's. Zeroed, it has nothing yet. Its objects go when the context's share group goes:
 * in any other context their names would be the game's. */
struct gg_gl_overlay {
    bool failed;
    GLuint program, corners, vertex_array, texture;
    GLuint unit;
    GLint mapping_location;
    GLint largest_texture;
    struct gg_panel_layout layout;
    uint32_t width, height; /* of the picture in `texture` and `pixels` */
    bool filled;
    uint8_t *pixels;
    struct gg_panel_copy copy;
};

/* Builds the shaders unless they exist. True if it did so, which takes a while. */
bool gg_gl_overlay_prepare(struct gg_gl_overlay *overlay, const struct gg_gl *gl);
/* False while the HUD is hidden. */
bool gg_gl_overlay_is_shown(struct gg_gl_overlay *overlay, const struct gg_panel *panel);
/* Call only when it is shown, and after gg_gl_overlay_prepare(). */
enum gg_hud_problem gg_gl_overlay_draw(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                                       const struct gg_panel *panel, uint32_t width,
                                       uint32_t height);
void gg_gl_overlay_finish(struct gg_gl_overlay *overlay);

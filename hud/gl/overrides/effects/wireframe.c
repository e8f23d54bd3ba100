/* This override is not timed, so it asks the driver for state at each draw. */
#include "hud/gl/overrides/effects/effects.h"

#include "hud/gl/overrides/effects/outlines.h"

enum {
    QUAD_VERTICES = 6
};

static bool has_polygons(GLenum mode)
{
    return mode >= GL_TRIANGLES && mode != GL_LINES_ADJACENCY && mode != GL_LINE_STRIP_ADJACENCY;
}

/* A lone triangle or quad is most often a full-screen pass, which as lines would hide the scene.
 * glBegin gives no count, but such passes take no part in depth testing. */
static bool stays_filled(const struct gg_gl *gl, const struct gg_gl_draw *draw)
{
    if (draw->shape == GG_SHAPE_VERTICES || draw->shape == GG_SHAPE_INDICES)
        return draw->details[0] <= QUAD_VERTICES && draw->details[1] <= 1;
    return draw->kind == GG_GL_IMMEDIATE && !gl->IsEnabled(GL_DEPTH_TEST);
}

static enum gg_draw_outcome begin(struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    const struct gg_gl *gl = self->gl;
    if (!has_polygons(draw->mode) || stays_filled(gl, draw))
        return GG_DRAW_UNAFFECTED;
    if (!gl->has[GG_GL_DESKTOP]) {
        self->skips_draw = gg_gl_draw_outlines(self, draw);
        return self->skips_draw ? GG_DRAW_OVERRIDDEN : GG_DRAW_MISSED;
    }
    /* A core context may give one mode for both faces. */
    GLint *modes = self->changed.polygon_modes;
    modes[0] = modes[1] = GL_FILL;
    gl->GetIntegerv(GL_POLYGON_MODE, modes);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    return GG_DRAW_OVERRIDDEN;
}

static void end(struct gg_gl_overrides *self)
{
    const GLint *modes = self->changed.polygon_modes;
    self->gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)modes[0]);
    if (modes[1] != modes[0] && self->gl->has[GG_GL_COMPATIBILITY])
        self->gl->PolygonMode(GL_BACK, (GLenum)modes[1]);
}

const struct gg_gl_effect gg_gl_wireframe = {GG_GL_PART_POLYGON_MODE, begin, end};

/* The five overrides. Each changes state just before a draw, and restores it just after. */
#pragma once

#include "hud/gl/overrides/state.h"

struct gg_gl_effect {
    /* The gg_gl_part bits that a display list must leave alone, if it is to be overridden. */
    uint32_t needs;
    /* `self->stages` are known. It may set `self->skips_draw`, and then changes no state. */
    enum gg_draw_outcome (*begin)(struct gg_gl_overrides *self, const struct gg_gl_draw *draw);
    /* Called only for a draw that was overridden, and not skipped. */
    void (*end)(struct gg_gl_overrides *self);
};

extern const struct gg_gl_effect gg_gl_no_draws, gg_gl_scissor, gg_gl_flat_shader,
    gg_gl_small_textures, gg_gl_wireframe;

/* Applies the monitor's override to the game's draws. These are called only in a game that has
 * GG_FEATURE_OVERRIDES, with gg_gl_calls_are_ours set. */
#pragma once

#include "hud/gl/draws.h"

/* Call before a draw or glBegin. False drops the draw (both glBegin and glEnd, but not the calls
 * between them), and then no gg_gl_override_end_draw() follows. */
bool gg_gl_override_begin_draw(const struct gg_gl_draw *draw);
/* Call after the draw or glEnd. */
void gg_gl_override_end_draw(void);
/* Call at each swap, before gg_frame_present() and the HUD. `sees_draws` is false if the game's
 * draws or links may bypass our hooks. True if an override has changed the frame's picture. */
bool gg_gl_override_swap(bool sees_draws);

/* The next two are for any game. */

/* Call at each swap that finds no GG_FEATURE_OVERRIDES. */
void gg_gl_override_stop(void);
/* Frees the context's records. Our objects go with its share group. */
void gg_gl_override_finish(struct gg_gl_context *context);

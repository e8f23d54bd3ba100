/* Tells the targets that the game redraws all the time from those that it renders once and keeps.
 * An override would spoil the latter for good. */
#pragma once

#include "hud/gl/overrides/state.h"

/* Call for each draw, under `none` too. True if its target was drawn to in most recent frames. */
bool gg_gl_target_is_redrawn(struct gg_gl_overrides *self);
void gg_gl_target_attach(struct gg_gl_overrides *self, GLuint framebuffer,
                         struct gg_gl_attached image);
void gg_gl_target_forget(struct gg_gl_overrides *self, GLuint framebuffer);
/* Frees the records of targets that are no longer drawn to. */
void gg_gl_targets_sweep(struct gg_gl_overrides *self);

/* Asks the window system when each swap reached the screen. See docs/dev/window-systems.md. */
#pragma once

#include "hud/gl/display/surface.h"
#include "hud/gl/swap.h"

/* Call before gg_frame_present(). Sets `swap->surface`, and returns the fields to promise: none, or
 * GG_SCREEN_TIME, which then needs a gg_screen_times_promise(). */
uint32_t gg_gl_feedback_request(struct gg_gl_swap *swap, uint64_t now_ns);
/* Call after the real swap, in which the driver reads the answers to earlier swaps. */
void gg_gl_feedback_collect(const struct gg_gl_swap *swap, uint64_t now_ns);
/* Call instead of both for a swap that is no frame, as after the monitor has died. */
void gg_gl_feedback_note_unmeasured(const struct gg_gl_swap *swap);

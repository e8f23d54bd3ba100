/* Supports games that redraw only what has changed (EXT_buffer_age). A back buffer that may still
 * hold the HUD is reported with age 0, meaning unknown contents, so the game redraws all of it.
 * These functions are thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a swap did with the HUD. */
enum gg_gl_hud_outcome {
    GG_GL_HUD_ABSENT,
    GG_GL_HUD_POSTPONED, /* not drawn until a damage region covers the whole window */
    GG_GL_HUD_ERASED,    /* drawn, and removed from the back buffer after the swap */
    GG_GL_HUD_LEFT,      /* drawn, and left in the buffer */
};

/* The age to give the game in place of the driver's. */
uint32_t gg_buffer_age_adjust(uintptr_t window, uint32_t age);
/* Call when the game sets a damage region of `count` rectangles (EGL_KHR_partial_update). Returns
 * the count to pass on: 0, meaning the whole window, if we have asked for a full redraw. */
int32_t gg_buffer_age_set_region(uintptr_t window, const int32_t *rectangles, int32_t count);
/* False if this frame's damage region may be smaller than the window. Drawing outside the region
 * would make the whole buffer undefined. */
bool gg_buffer_age_may_draw(uintptr_t window, uint32_t width, uint32_t height);
/* True if a swap of this window must be counted even without a monitor. */
bool gg_buffer_age_is_tracked(uintptr_t window);
/* Call once for each swap. True if the HUD changes pixels that the game's damage may not cover. */
bool gg_buffer_age_swap(uintptr_t window, enum gg_gl_hud_outcome outcome);

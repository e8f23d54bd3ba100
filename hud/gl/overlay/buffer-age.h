/* Games that redraw only what has changed. A back buffer that may still hold the HUD gets the age
 * 0, which means unknown contents, so the game draws all of it. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a swap did with the HUD. */
enum gg_gl_hud_outcome {
    GG_GL_HUD_ABSENT,
    GG_GL_HUD_POSTPONED, /* it waits for a frame whose damage region is the whole window */
    GG_GL_HUD_ERASED,    /* it is on the screen, and is taken out of the back buffer again */
    GG_GL_HUD_LEFT,      /* it is on the screen, and stays in the buffer */
};

/* The age to give the game in place of the driver's. */
uint32_t gg_buffer_age_adjust(uintptr_t window, uint32_t age);
/* The game sets a damage region of `count` rectangles (EGL_KHR_partial_update). Returns the count
 * to pass on: 0, the whole window, if we have asked for a full redraw. */
int32_t gg_buffer_age_set_region(uintptr_t window, const int32_t *rectangles, int32_t count);
/* False if this frame's damage region may be less than the window. To draw outside it would make
 * the whole buffer undefined. */
bool gg_buffer_age_may_draw(uintptr_t window, uint32_t width, uint32_t height);
/* True if a swap of this window must be counted even without a monitor. */
bool gg_buffer_age_is_tracked(uintptr_t window);
/* Call once for each swap. True if the screen changes in more places than the game knows of. */
bool gg_buffer_age_swap(uintptr_t window, enum gg_gl_hud_outcome outcome);

/* Reads the image that a swap is about to show, and sends it when the GPU has copied it. */
#pragma once

#include "hud/gl/capture/pixels.h"
#include "hud/gl/window.h"

/* One context's state. Initialise with zeros. */
struct gg_gl_screenshot {
    uint32_t request; /* 0 unless one is pending */
    struct gg_image image;
    struct gg_gl_pixels pixels;
    GLsync fence;
};

/* Call before the HUD is drawn. The window must be the read surface. */
void gg_gl_screenshot_take(struct gg_gl_screenshot *shot, const struct gg_gl *gl,
                           const struct gg_gl_window *window, uint32_t request);
/* Sends the image if it is ready. Never waits. */
void gg_gl_screenshot_collect(struct gg_gl_screenshot *shot, const struct gg_gl *gl);
/* Gives up a pending image. `gl` is NULL if the context is gone. */
void gg_gl_screenshot_cancel(struct gg_gl_screenshot *shot, const struct gg_gl *gl);
void gg_gl_screenshot_refuse(uint32_t request, enum gg_image_problem problem);

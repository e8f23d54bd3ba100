#include "hud/gl/window.h"

#include "common/base/macros.h"

#include <string.h>

/* Measuring a window may need a request to the X server, so it is rate-limited. */
#define MEASURE_PERIOD_NS (250 * GG_MILLISECOND)

struct gg_gl_window *gg_gl_window_find(struct gg_gl_window windows[GG_GL_MAX_WINDOWS],
                                       uintptr_t handle)
{
    struct gg_gl_window *oldest = windows;
    for (struct gg_gl_window *window = windows; window < windows + GG_GL_MAX_WINDOWS; window++) {
        if (window->handle == handle)
            return window;
        if (window->swapped_ns < oldest->swapped_ns)
            oldest = window;
    }
    /* Keep the pending xcb request, so that measuring the new window discards its reply. */
    *oldest = (struct gg_gl_window){.handle = handle,
                                    .connection = oldest->connection,
                                    .request_sequence = oldest->request_sequence};
    return oldest;
}

/* A game changes its viewport when its window is resized, which reveals a resize at once. */
bool gg_gl_window_expire(struct gg_gl_window *window, const struct gg_gl *gl, uint64_t now_ns)
{
    GLint viewport[4] = {0};
    gl->GetIntegerv(GL_VIEWPORT, viewport);
    window->changed = now_ns - window->swapped_ns > MEASURE_PERIOD_NS ||
                      memcmp(viewport, window->viewport, sizeof viewport) != 0;
    window->swapped_ns = now_ns;
    if (!window->changed && now_ns - window->measured_ns < MEASURE_PERIOD_NS)
        return false;
    window->measured_ns = now_ns;
    window->width = window->height = 0;
    window->encodes_srgb = window->is_hdr = false;
    window->transfer = GG_TRANSFER_SRGB;
    window->primaries = GG_PRIMARIES_BT709;
    memcpy(window->viewport, viewport, sizeof viewport);
    return true;
}

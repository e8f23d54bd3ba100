/* Small pictures of a pass's targets. They are made by blits, which use no shader of ours and so
 * leave the game's program, queries and transform feedback alone. */
#pragma once

#include "hud/gl/capture/pixels.h"

struct gg_gl_preview {
    struct gg_preview sent;
    struct gg_gl_pixels pixels;
    bool is_top_first, is_fixed_depth;
};

/* Takes a preview of each target of the bound draw framebuffer, in at most `bytes_each` bytes.
 * With a `problem`, the targets are only described. */
void gg_gl_previews_take(const struct gg_gl *gl, const struct gg_gl_targets *targets,
                         enum gg_preview_problem problem, uint32_t bytes_each,
                         struct gg_gl_preview *previews);
uint32_t gg_gl_preview_bytes(const struct gg_gl_preview *preview);
/* Returns the index for its GG_NODE_PREVIEW. `gl` is NULL if the picture is out of reach. */
uint32_t gg_gl_preview_send(struct gg_gl_preview *preview, const struct gg_gl *gl,
                            uint32_t request);

#include "hud/gl/overrides/effects/effects.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/tracking.h"

#include <string.h>

static uint32_t all_viewports(const struct gg_gl_scissor *scissor)
{
    return UINT32_MAX >> (GG_GL_MAX_VIEWPORTS - scissor->count);
}

/* The pixel is one that the game's own scissor lets through. */
static enum gg_draw_outcome begin(struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    (void)draw;
    const struct gg_gl *gl = self->gl;
    if (self->viewport_count > GG_GL_MAX_VIEWPORTS)
        return GG_DRAW_MISSED;
    const struct gg_gl_scissor *scissor = &gg_gl_know(self, GG_GL_PART_SCISSOR)->scissor;
    const GLint *box = scissor->enabled & 1 ? scissor->boxes[0] : (const GLint[]){0, 0, 1, 1};
    gl->Scissor(box[0], box[1], GG_MIN(box[2], 1), GG_MIN(box[3], 1));
    if (~scissor->enabled & all_viewports(scissor))
        gl->Enable(GL_SCISSOR_TEST);
    return GG_DRAW_OVERRIDDEN;
}

static void end(struct gg_gl_overrides *self)
{
    const struct gg_gl *gl = self->gl;
    const struct gg_gl_scissor *scissor = &self->bindings.scissor;
    /* All viewports get the last one's box, since games tend to set only the first few. */
    const GLint *last = scissor->boxes[scissor->count - 1];
    gl->Scissor(last[0], last[1], last[2], last[3]);
    for (GLuint i = 0; i + 1 < scissor->count; i++) {
        if (memcmp(scissor->boxes[i], last, sizeof scissor->boxes[i]) != 0)
            gl->ScissorIndexedv(i, scissor->boxes[i]);
    }
    if (!(~scissor->enabled & all_viewports(scissor)))
        return;
    gl->Disable(GL_SCISSOR_TEST);
    for (GLuint i = 0; i < scissor->count; i++) {
        if (scissor->enabled >> i & 1)
            gl->Enablei(GL_SCISSOR_TEST, i);
    }
}

const struct gg_gl_effect gg_gl_scissor = {GG_GL_PART_SCISSOR, begin, end};

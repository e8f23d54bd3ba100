/* Drops draws. A display list may also change state, so it is called under a failing condition. */
#include "hud/gl/overrides/effects/effects.h"

#include "common/base/macros.h"

static bool has_occlusion_query(const struct gg_gl *gl)
{
    const struct {
        GLenum target;
        bool exists;
    } targets[] = {{GL_SAMPLES_PASSED, true},
                   {GL_ANY_SAMPLES_PASSED, gl->has[GG_GL_ANY_SAMPLES]},
                   {GL_ANY_SAMPLES_PASSED_CONSERVATIVE, gl->version >= 43}};
    GLint query = 0;
    for (size_t i = 0; !query && i < GG_COUNT(targets); i++) {
        if (targets[i].exists)
            gl->GetQueryiv(targets[i].target, GL_CURRENT_QUERY, &query);
    }
    return query;
}

static bool prepare_failed_query(struct gg_gl_overrides *self)
{
    const struct gg_gl *gl = self->gl;
    if (!self->failed_query && gl->has[GG_GL_DESKTOP_3] && !has_occlusion_query(gl)) {
        gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, 1, &self->failed_query);
        gl->BeginQuery(GL_SAMPLES_PASSED, self->failed_query);
        gl->EndQuery(GL_SAMPLES_PASSED);
    }
    return self->failed_query;
}

static enum gg_draw_outcome begin(struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    self->skips_draw = draw->kind != GG_GL_LIST;
    if (self->skips_draw)
        return GG_DRAW_OVERRIDDEN;
    if (!prepare_failed_query(self))
        return GG_DRAW_MISSED;
    self->gl->BeginConditionalRender(self->failed_query, GL_QUERY_WAIT);
    return GG_DRAW_OVERRIDDEN;
}

static void end(struct gg_gl_overrides *self)
{
    self->gl->EndConditionalRender();
}

const struct gg_gl_effect gg_gl_no_draws = {GG_GL_PART_CONDITION, begin, end};

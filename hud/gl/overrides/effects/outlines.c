#include "hud/gl/overrides/effects/outlines.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/programs.h"

enum {
    BATCH = 256
};

static size_t size_of_index(GLenum type)
{
    return type == GL_UNSIGNED_INT ? 4 : type == GL_UNSIGNED_SHORT ? 2 : 1;
}

static const void *index_at(const struct gg_gl_draw *draw, uint32_t vertex)
{
    return (const void *)((uintptr_t)draw->source.indices +
                          vertex * size_of_index(draw->source.type));
}

static void draw_loop(const struct gg_gl *gl, const struct gg_gl_draw *draw, uint32_t vertex,
                      GLsizei count)
{
    const struct gg_gl_draw_source *source = &draw->source;
    const GLsizei instances = (GLsizei)draw->details[1];
    const void *indices = index_at(draw, vertex);
    if (draw->shape == GG_SHAPE_VERTICES && instances == 1)
        gl->DrawArrays(GL_LINE_LOOP, source->first + (GLint)vertex, count);
    else if (draw->shape == GG_SHAPE_VERTICES)
        gl->DrawArraysInstanced(GL_LINE_LOOP, source->first + (GLint)vertex, count, instances);
    else if (source->first)
        gl->DrawElementsInstancedBaseVertex(GL_LINE_LOOP, count, source->type, indices, instances,
                                            source->first);
    else if (instances == 1)
        gl->DrawElements(GL_LINE_LOOP, count, source->type, indices);
    else
        gl->DrawElementsInstanced(GL_LINE_LOOP, count, source->type, indices, instances);
}

/* One call for many loops is several times faster. */
static void draw_batch(const struct gg_gl *gl, const struct gg_gl_draw *draw, uint32_t vertex,
                       uint32_t step, uint32_t count)
{
    GLint firsts[BATCH];
    GLsizei counts[BATCH];
    const void *indices[BATCH];
    for (uint32_t i = 0; i < count; i++, vertex += step) {
        firsts[i] = draw->source.first + (GLint)vertex;
        indices[i] = index_at(draw, vertex);
        counts[i] = 3;
    }
    if (draw->shape == GG_SHAPE_VERTICES)
        gl->MultiDrawArrays(GL_LINE_LOOP, firsts, counts, (GLsizei)count);
    else
        gl->MultiDrawElements(GL_LINE_LOOP, counts, draw->source.type, indices, (GLsizei)count);
}

/* A geometry shader takes only its own kind of primitive. */
static bool takes_lines(const struct gg_gl_overrides *self)
{
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        const struct gg_gl_program *program = self->stages[i];
        if (program && (program->has_sources ? program->has_geometry_stage
                                             : self->gl->has[GG_GL_GEOMETRY_STAGE]))
            return false;
    }
    return true;
}

bool gg_gl_draw_outlines(const struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    const struct gg_gl *gl = self->gl;
    const uint32_t vertices = draw->details[0];
    const bool has_base = draw->shape == GG_SHAPE_INDICES && draw->source.first;
    if (!draw->source.is_known || draw->mode > GL_TRIANGLE_FAN || !takes_lines(self) ||
        (draw->details[1] != 1 && !gl->has[GG_GL_INSTANCES]) ||
        (has_base && !gl->has[GG_GL_BASE_VERTEX]))
        return false;
    /* A fan's spokes do not join consecutive vertices, so it gets its rim alone. */
    if (draw->mode == GL_TRIANGLE_FAN || vertices < 3) {
        draw_loop(gl, draw, 0, (GLsizei)vertices);
        return true;
    }
    const uint32_t step = draw->mode == GL_TRIANGLES ? 3 : 1, count = (vertices - 3) / step + 1;
    const bool batches = gl->has[GG_GL_MULTI_DRAW] && draw->details[1] == 1 && !has_base;
    for (uint32_t i = 0; i < count; i += batches ? BATCH : 1) {
        if (batches)
            draw_batch(gl, draw, i * step, step, GG_MIN(count - i, BATCH));
        else
            draw_loop(gl, draw, i * step, 3);
    }
    return true;
}

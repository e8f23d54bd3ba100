#include "hud/gl/timing/statistics.h"

#include "hud/common/counts.h"

#include <stddef.h>
#include <string.h>

/* In the order of GG_STATISTICS. */
static const struct {
    GLenum target;
    enum gg_gl_capability needs;
} kinds[GG_STATISTIC_COUNT] = {
    {GL_VERTICES_SUBMITTED, GG_GL_STATISTICS},
    {GL_PRIMITIVES_SUBMITTED, GG_GL_STATISTICS},
    {GL_VERTEX_SHADER_INVOCATIONS, GG_GL_STATISTICS},
    {GL_GEOMETRY_SHADER_INVOCATIONS, GG_GL_GEOMETRY},
    {GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, GG_GL_GEOMETRY},
    {GL_CLIPPING_INPUT_PRIMITIVES, GG_GL_STATISTICS},
    {GL_CLIPPING_OUTPUT_PRIMITIVES, GG_GL_STATISTICS},
    {GL_FRAGMENT_SHADER_INVOCATIONS, GG_GL_STATISTICS},
    {GL_TESS_CONTROL_SHADER_PATCHES, GG_GL_TESSELLATION},
    {GL_TESS_EVALUATION_SHADER_INVOCATIONS, GG_GL_TESSELLATION},
    {GL_COMPUTE_SHADER_INVOCATIONS, GG_GL_COMPUTE},
};

bool gg_gl_is_statistic(GLenum target)
{
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        if (kinds[i].target == target)
            return true;
    }
    return false;
}

static enum gg_query_problem begin_one(const struct gg_gl *gl, size_t kind, GLuint query)
{
    GLint bits = 0, game_query = 0;
    if (gl->has[kinds[kind].needs])
        gl->GetQueryiv(kinds[kind].target, GL_QUERY_COUNTER_BITS, &bits);
    if (!bits)
        return GG_QUERY_UNSUPPORTED;
    gl->GetQueryiv(kinds[kind].target, GL_CURRENT_QUERY, &game_query);
    if (game_query)
        return GG_QUERY_OWN_QUERIES;
    gl->BeginQuery(kinds[kind].target, query);
    return GG_QUERY_FINE;
}

void gg_gl_statistics_begin(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                            enum gg_query_problem context_problem, bool is_radeon)
{
    memset(statistics->problems, (int)context_problem, sizeof statistics->problems);
    /* From RDNA on, radeonsi emulates the geometry counts in one buffer that it never grows
     * (SI_QUERY_EMULATE_GS_COUNTERS). After a flush it writes past the end, into other buffers.
     * OpenGL does not tell the generation. */
    for (size_t i = 0; is_radeon && i < GG_STATISTIC_COUNT; i++) {
        if (kinds[i].needs == GG_GL_GEOMETRY)
            statistics->problems[i] = GG_QUERY_UNSUPPORTED;
    }
    gg_gl_statistics_resume(statistics, gl, 0);
}

void gg_gl_statistics_resume(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                             unsigned part)
{
    GLuint *queries = statistics->queries[part];
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        if (statistics->problems[i])
            continue;
        if (!queries[0])
            gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, GG_STATISTIC_COUNT,
                                 queries);
        statistics->problems[i] = (uint8_t)begin_one(gl, i, queries[i]);
    }
    statistics->part = part;
    statistics->active = true;
}

void gg_gl_statistics_discard(struct gg_gl_statistics *statistics)
{
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        if (!statistics->problems[i])
            statistics->problems[i] = GG_QUERY_RESOURCES;
    }
}

void gg_gl_statistics_yield_target(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                                   GLenum target)
{
    for (size_t i = 0; statistics->active && i < GG_STATISTIC_COUNT; i++) {
        if (kinds[i].target == target && !statistics->problems[i]) {
            gl->EndQuery(target);
            statistics->problems[i] = GG_QUERY_OWN_QUERIES;
        }
    }
}

void gg_gl_statistics_end(struct gg_gl_statistics *statistics, const struct gg_gl *gl)
{
    for (size_t i = 0; statistics->active && i < GG_STATISTIC_COUNT; i++) {
        if (!statistics->problems[i])
            gl->EndQuery(kinds[i].target);
    }
    statistics->active = false;
}

bool gg_gl_statistics_is_active_query(const struct gg_gl_statistics *statistics, GLuint query)
{
    for (size_t i = 0; statistics->active && i < GG_STATISTIC_COUNT; i++) {
        if (statistics->queries[statistics->part][i] == query)
            return true;
    }
    return false;
}

void gg_gl_statistics_read(const struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                           uint64_t counts[GG_STATISTIC_COUNT])
{
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        counts[i] = 0;
        for (size_t part = 0; !statistics->problems[i] && part <= statistics->part; part++) {
            GLuint64 count = 0;
            gl->GetQueryObjectui64v(statistics->queries[part][i], GL_QUERY_RESULT, &count);
            counts[i] += count;
        }
    }
}

static bool is_ready(const struct gg_gl_statistics *statistics, const struct gg_gl *gl)
{
    GLuint ready = GL_TRUE;
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        for (size_t part = 0; ready && !statistics->problems[i] && part <= statistics->part;
             part++) {
            ready = GL_FALSE;
            gl->GetQueryObjectuiv(statistics->queries[part][i], GL_QUERY_RESULT_AVAILABLE, &ready);
        }
    }
    return ready;
}

bool gg_gl_statistics_send(const struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                           uint32_t frame)
{
    if (!statistics->requested)
        return true;
    if (!is_ready(statistics, gl))
        return false;
    uint64_t counts[GG_STATISTIC_COUNT];
    double values[GG_STATISTIC_COUNT];
    gg_gl_statistics_read(statistics, gl, counts);
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++)
        values[i] = (double)counts[i];
    gg_counts_send(frame, 0, GG_STATISTIC_COUNT, values, statistics->problems);
    return true;
}

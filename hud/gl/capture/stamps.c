#include "hud/gl/capture/stamps.h"

#include "common/base/macros.h"

#include <stdlib.h>

enum {
    /* radeonsi gives each query a buffer of 4 KiB, so a large frame must reuse its queries. */
    RING_SIZE = 8192,
    BATCH = 128,
    KEPT = 8 * BATCH,
    MARGIN = 16, /* more than one of the game's calls needs */
};

static bool make_room(struct gg_gl_stamps *stamps, const struct gg_gl *gl)
{
    if (stamps->count == stamps->capacity) {
        const uint32_t capacity = GG_MAX(2 * stamps->capacity, BATCH);
        uint64_t *ticks = realloc(stamps->ticks, capacity * sizeof *ticks);
        if (!ticks)
            return false;
        stamps->ticks = ticks;
        stamps->capacity = capacity;
    }
    if (stamps->count % RING_SIZE < stamps->query_count)
        return stamps->count - stamps->read < RING_SIZE;
    GLuint *queries = realloc(stamps->queries, (stamps->query_count + BATCH) * sizeof *queries);
    if (!queries)
        return false;
    gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, BATCH,
                         queries + stamps->query_count);
    stamps->queries = queries;
    stamps->query_count += BATCH;
    return true;
}

uint32_t gg_gl_stamps_add(struct gg_gl_stamps *stamps, const struct gg_gl *gl)
{
    if (!make_room(stamps, gl))
        return 0;
    gl->QueryCounter(stamps->queries[stamps->count % RING_SIZE], GL_TIMESTAMP);
    return ++stamps->count;
}

static void read_up_to(struct gg_gl_stamps *stamps, const struct gg_gl *gl, uint32_t count)
{
    const GLuint buffer = gg_gl_unbind_query_buffer(gl);
    for (; stamps->read < count; stamps->read++) {
        GLuint64 ticks = 0;
        gl->GetQueryObjectui64v(stamps->queries[stamps->read % RING_SIZE], GL_QUERY_RESULT, &ticks);
        stamps->ticks[stamps->read] = ticks;
    }
    gg_gl_rebind_query_buffer(gl, buffer);
}

void gg_gl_stamps_reclaim(struct gg_gl_stamps *stamps, const struct gg_gl *gl)
{
    if (stamps->count - stamps->read > RING_SIZE - MARGIN)
        read_up_to(stamps, gl, stamps->read + RING_SIZE / 2);
}

void gg_gl_stamps_read_all(struct gg_gl_stamps *stamps, const struct gg_gl *gl)
{
    read_up_to(stamps, gl, stamps->count);
}

void gg_gl_stamps_reset(struct gg_gl_stamps *stamps, const struct gg_gl *gl)
{
    stamps->count = stamps->read = 0;
    if (gl && stamps->query_count <= KEPT)
        return;
    if (gl)
        gl->DeleteQueries((GLsizei)stamps->query_count, stamps->queries);
    free(stamps->queries);
    free(stamps->ticks);
    *stamps = (struct gg_gl_stamps){0};
}

#include "hud/gl/timing/busy.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <string.h>

#define PAUSE_NS (3 * GG_SECOND)

static atomic_bool stopped;
static _Atomic uint64_t resume_ns;

/* radeonsi and r600 suspend their queries at each flush and sum the pieces. Only they put the DRM
 * version in GL_RENDERER, as in "AMD CAYMAN (DRM 2.50.0 / 6.1.0)". virgl repeats the host's
 * renderer string, but flushes differently. */
bool gg_gl_busy_is_supported(const char *renderer, const char *version)
{
    return strstr(version, "Mesa") && (strstr(renderer, "(DRM ") || strstr(renderer, ", DRM ")) &&
           !strstr(renderer, "virgl");
}

void gg_gl_busy_stop(void)
{
    stopped = true;
}

void gg_gl_busy_pause(void)
{
    resume_ns = gg_clock_ns() + PAUSE_NS;
}

bool gg_gl_busy_is_stopped(void)
{
    return stopped;
}

/* A library loaded mid-frame may call glBeginQuery without passing our hooks, and that call would
 * fail while our query is active. Games load libraries in bursts, so the query pauses until a
 * burst is over. */
bool gg_gl_busy_may_begin(void)
{
    static _Atomic uint64_t last_load_count;
    if (stopped)
        return false;
    const uint64_t load_count = gg_loader_load_count();
    if (load_count != last_load_count) {
        gg_gl_busy_pause();
        last_load_count = load_count;
    }
    return gg_clock_ns() >= resume_ns;
}

static GLuint active_query(const struct gg_gl *gl)
{
    GLint query = 0;
    gl->GetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &query);
    return (GLuint)query;
}

void gg_gl_busy_begin(struct gg_gl_busy *busy, const struct gg_gl *gl, unsigned part)
{
    busy->complete = false;
    if (active_query(gl)) {
        gg_gl_busy_stop();
        return;
    }
    if (!busy->queries[part])
        gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, 1, &busy->queries[part]);
    gl->BeginQuery(GL_TIME_ELAPSED, busy->queries[part]);
    busy->part = part;
    busy->active = true;
}

bool gg_gl_busy_end(struct gg_gl_busy *busy, const struct gg_gl *gl)
{
    if (!busy->active)
        return true;
    busy->active = false;
    if (active_query(gl) != busy->queries[busy->part])
        return false;
    gl->EndQuery(GL_TIME_ELAPSED);
    busy->complete = !stopped;
    return true;
}

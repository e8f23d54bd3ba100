#include "hud/gl/busy.h"

#include <string.h>

/* radeonsi and r600 stop their queries at each flush and add up the pieces. Only they put the
 * kernel driver's version in their name, as in "AMD CAYMAN (DRM 2.50.0 / 6.1.0)". virgl repeats the
 * host's name, but flushes as it likes. */
bool gg_gl_busy_is_supported(const char *renderer, const char *version)
{
    return strstr(version, "Mesa") && (strstr(renderer, "(DRM ") || strstr(renderer, ", DRM ")) &&
           !strstr(renderer, "virgl");
}

static GLuint active_query(const struct gg_gl *gl)
{
    GLint query = 0;
    gl->GetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &query);
    return (GLuint)query;
}

void gg_gl_busy_begin(struct gg_gl_busy *busy, const struct gg_gl *gl)
{
    if (active_query(gl))
        return;
    gl->BeginQuery(GL_TIME_ELAPSED, busy->query);
    busy->active = true;
}

void gg_gl_busy_end(struct gg_gl_busy *busy, const struct gg_gl *gl, bool complete)
{
    /* A glEndQuery of the game's may have ended ours. */
    if (busy->active && active_query(gl) == busy->query) {
        gl->EndQuery(GL_TIME_ELAPSED);
        busy->complete = complete;
    }
    busy->active = false;
}

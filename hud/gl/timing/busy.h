/* The GPU's busy time in a span, from a GL_TIME_ELAPSED query. Only one such query can be active,
 * and it covers one context, so it suits only some games. */
#pragma once

#include "hud/gl/calls.h"
#include "hud/gl/timing/query-parts.h"

/* Initialise with zeros. */
struct gg_gl_busy {
    GLuint queries[GG_GL_MAX_PARTS];
    unsigned part; /* the one that began last */
    bool active;
    bool complete; /* the parts covered the whole span */
};

/* True for a driver that pauses the query between submissions, given its GL_RENDERER and
 * GL_VERSION. Other drivers count idle time too. */
bool gg_gl_busy_is_supported(const char *renderer, const char *version);
/* Permanently stops measuring busy time in the whole process. Makes no OpenGL call: an active query
 * gives no value, and ends at its context's next swap at the latest. */
void gg_gl_busy_stop(void);
/* Begins no query for a few seconds. */
void gg_gl_busy_pause(void);
bool gg_gl_busy_is_stopped(void);
/* False once stopped, and for a few seconds after a library was loaded. Call it at each swap. */
bool gg_gl_busy_may_begin(void);
/* Begins a part. If the game has a timer query active, calls gg_gl_busy_stop() instead. */
void gg_gl_busy_begin(struct gg_gl_busy *busy, const struct gg_gl *gl, unsigned part);
/* Does nothing if the query is not active. False if the game has ended our query. */
bool gg_gl_busy_end(struct gg_gl_busy *busy, const struct gg_gl *gl);

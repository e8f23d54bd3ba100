/* The GPU's busy time in a span, from a GL_TIME_ELAPSED query. Only one such query can be active,
 * and it covers one context, so it suits only some games. */
#pragma once

#include "hud/gl/calls.h"

/* Zeroed, it has measured nothing. */
struct gg_gl_busy {
    GLuint query;
    bool active;
    bool complete; /* it ran from the span's begin to its end */
};

/* True for a driver that pauses the query between submissions, given its GL_RENDERER and
 * GL_VERSION. Any other counts idle time too. */
bool gg_gl_busy_is_supported(const char *renderer, const char *version);
/* Stops measuring busy time for good, in the whole process. It calls no OpenGL: a query that is
 * still active gives no value, and is ended by its context's next swap at the latest. */
void gg_gl_busy_stop(void);
bool gg_gl_busy_is_stopped(void);
/* False once stopped, and for a few seconds after a library was loaded. Call it at each swap. */
bool gg_gl_busy_may_begin(void);
/* Stops instead if a query of the game's is active. */
void gg_gl_busy_begin(struct gg_gl_busy *busy, const struct gg_gl *gl);
/* Harmless if it is not active. False if the game has ended it. */
bool gg_gl_busy_end(struct gg_gl_busy *busy, const struct gg_gl *gl);

/* The GPU's busy time in a span, from a GL_TIME_ELAPSED query. Only one such query can be active,
 * so ours gives way to the game's. */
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
/* Does nothing if a query of the game's is active. */
void gg_gl_busy_begin(struct gg_gl_busy *busy, const struct gg_gl *gl);
/* Harmless if it is not active. `complete` says that the span ends here too. */
void gg_gl_busy_end(struct gg_gl_busy *busy, const struct gg_gl *gl, bool complete);

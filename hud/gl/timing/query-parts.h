/* A query that spans a frame must end whenever its context is released. It continues in a further
 * part when the context is bound again, and its result is the sum of the parts. */
#pragma once

enum {
    GG_GL_MAX_PARTS = 8
};

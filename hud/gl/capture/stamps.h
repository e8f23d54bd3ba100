/* One frame's GPU timestamps, numbered from 1. */
#pragma once

#include "hud/gl/calls.h"

/* Initialise with zeros. */
struct gg_gl_stamps {
    GLuint *queries; /* a ring */
    uint64_t *ticks; /* the results that have been read */
    uint32_t query_count, capacity;
    uint32_t count, read;
};

/* Returns the new stamp's number, or 0 if there is no room for it. */
uint32_t gg_gl_stamps_add(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Frees queries for the next few stamps, if need be by waiting for old results. Call it between
 * commands, since the GPU may idle meanwhile. */
void gg_gl_stamps_reclaim(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Waits for results that are not ready. */
void gg_gl_stamps_read_all(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Starts again. It keeps a few queries, unless `gl` is NULL because the context is gone. */
void gg_gl_stamps_reset(struct gg_gl_stamps *stamps, const struct gg_gl *gl);

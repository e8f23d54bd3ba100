/* A GPU timestamp after one swap and another before the next. OpenGL does not show when work is
 * submitted, so the span between them may hold idle time, and busy time is unknown. */
#pragma once

#include "hud/gl/statistics.h"

enum {
    GG_GL_SPAN_COUNT = 16
};

struct gg_gl_span {
    uint32_t frame, thread;
    uint64_t begun_ns;
    struct gg_gl_statistics statistics;
};

/* One context's. Zeroed, it measures nothing. */
struct gg_gl_stamps {
    unsigned valid_bits;
    bool flush_first;
    GLuint queries[GG_GL_SPAN_COUNT][2];
    struct gg_gl_span spans[GG_GL_SPAN_COUNT];
    uint32_t ended, collected; /* counts of spans */
    bool begun;
    bool knows_obstacle;
    enum gg_query_problem obstacle;
    uint64_t clock_ticks, clock_ns; /* one moment on both clocks */
};

/* Returns the gg_device_flag bits that the context earns. */
uint32_t gg_gl_stamps_init(struct gg_gl_stamps *stamps, const struct gg_gl *gl, bool software);
/* Those of the span that is open, or is the next to be. */
struct gg_gl_statistics *gg_gl_stamps_statistics(struct gg_gl_stamps *stamps);
/* After a swap. */
void gg_gl_stamps_begin(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Before a swap, and before the frame is closed. False if the frame goes untimed. */
bool gg_gl_stamps_end(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Sends the spans that are ready. It never waits. */
void gg_gl_stamps_collect(struct gg_gl_stamps *stamps, const struct gg_gl *gl);
/* Tells the monitor not to wait for the rest. The context need not be current. */
void gg_gl_stamps_abandon(struct gg_gl_stamps *stamps);

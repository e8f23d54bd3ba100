/* A GPU timestamp after one swap and another before the next. OpenGL does not show when work is
 * submitted, so the span between them may hold idle time. Busy time needs a query (busy.h). */
#pragma once

#include "hud/common/gpu-clock.h"
#include "hud/gl/timing/busy.h"
#include "hud/gl/timing/statistics.h"

enum {
    GG_GL_SPAN_COUNT = 16
};

struct gg_gl_span {
    uint32_t frame, thread;
    uint64_t begun_ns;
    struct gg_gl_busy busy;
    struct gg_gl_statistics statistics;
};

/* One context's. Zeroed, it measures nothing. */
struct gg_gl_timestamps {
    unsigned valid_bits;
    bool flush_first, supports_busy;
    bool measures_busy; /* when the last span began */
    GLuint queries[GG_GL_SPAN_COUNT][2];
    struct gg_gl_span spans[GG_GL_SPAN_COUNT];
    uint32_t ended, collected; /* counts of spans */
    bool begun;
    bool has_unhooked_queries; /* the game may begin a query without passing through our hooks */
    uint64_t load_count;       /* of libraries, when that was last checked */
    struct gg_gpu_clock clock;
};

/* Returns the gg_device_flag bits that the context earns for good. */
uint32_t gg_gl_timestamps_init(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                               const struct gg_device *device);
/* True while the device earns GG_DEVICE_BUSY_QUERY. */
bool gg_gl_timestamps_is_measuring_busy(const struct gg_gl_timestamps *timestamps);
/* After a swap. */
void gg_gl_timestamps_begin(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
/* Before a swap, and before the frame is closed. False if the frame goes untimed. */
bool gg_gl_timestamps_end(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);

/* These concern the queries that stay active from one swap to the next. */
bool gg_gl_timestamps_has_active_query(const struct gg_gl_timestamps *timestamps);
bool gg_gl_timestamps_is_active_query(const struct gg_gl_timestamps *timestamps, GLuint query);
/* The game is about to begin a query of its own. For a timer, call gg_gl_busy_stop() first. */
void gg_gl_timestamps_yield_target(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                                   GLenum target);
void gg_gl_timestamps_end_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);

/* Sends the spans that are ready. It never waits. */
void gg_gl_timestamps_collect(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
/* Tells the monitor not to wait for the rest. The context need not be current. */
void gg_gl_timestamps_abandon(struct gg_gl_timestamps *timestamps);

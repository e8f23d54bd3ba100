/* Times a frame's "span": from a GPU timestamp after one swap to another before the next. OpenGL
 * does not show when work is submitted, so a span may include idle time; see also busy.h. */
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
    unsigned part;  /* of the two queries below */
    bool suspended; /* they await the next part */
    struct gg_gl_busy busy;
    struct gg_gl_statistics statistics;
};

/* One context's state. While it is zeroed, nothing is measured. */
struct gg_gl_timestamps {
    unsigned valid_bits;
    bool flush_first, supports_busy;
    bool measures_busy; /* as of the start of the latest span */
    GLuint queries[GG_GL_SPAN_COUNT][2];
    struct gg_gl_span spans[GG_GL_SPAN_COUNT];
    uint32_t ended, collected; /* how many spans have ended, and been collected */
    bool begun;
    bool has_unhooked_queries; /* the game may begin a query without passing through our hooks */
    uint64_t load_count;       /* gg_loader_load_count() when imports were last checked */
    struct gg_gpu_clock clock;
    /* If set, called with a span's index before its batch is sent. `gl` is NULL if the span was
     * abandoned. Otherwise the results of all queries that ended within it are ready. */
    void (*before_batch)(struct gg_gl_timestamps *timestamps, uint32_t index,
                         const struct gg_gl *gl, const struct gg_batch *batch);
};

/* Returns the gg_device_flag bits that never change for this context. Keeps a pointer to `gl`. */
uint32_t gg_gl_timestamps_init(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                               const struct gg_device *device);
/* True while the device should have GG_DEVICE_BUSY_QUERY. */
bool gg_gl_timestamps_is_measuring_busy(const struct gg_gl_timestamps *timestamps);
/* Begins a span. Call after a swap. */
void gg_gl_timestamps_begin(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
/* Ends the span. Call before the swap and gg_frame_present(). False if the frame has no span. */
bool gg_gl_timestamps_end(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);

/* The next six functions handle the busy and statistics queries, which span a whole frame. */
bool gg_gl_timestamps_has_active_query(const struct gg_gl_timestamps *timestamps);
bool gg_gl_timestamps_is_active_query(const struct gg_gl_timestamps *timestamps, GLuint query);
/* Ends our query on `target`, where the game is about to begin its own. For GL_TIME_ELAPSED, call
 * gg_gl_busy_stop() first. */
void gg_gl_timestamps_yield_target(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                                   GLenum target);
/* Ends the queries before the end of the frame, which then gets no values from them. */
void gg_gl_timestamps_cancel_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
/* Call these just before the context is released, and just after it is bound again. */
void gg_gl_timestamps_suspend_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
void gg_gl_timestamps_resume_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);

/* Begins statistics, if the game's own queries cannot collide with them. */
void gg_gl_timestamps_begin_statistics(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                                       struct gg_gl_statistics *statistics);
/* Converts two timestamps that were requested after `begun_ns`. False if the GPU's clock jumped. */
bool gg_gl_timestamps_convert(struct gg_gl_timestamps *timestamps, uint64_t begin, uint64_t end,
                              uint64_t begun_ns, struct gg_gpu_interval *interval);

/* Sends the spans whose results are available. Never waits. */
void gg_gl_timestamps_collect(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl);
/* Reports all pending spans as lost. The context need not be current. */
void gg_gl_timestamps_abandon(struct gg_gl_timestamps *timestamps);

/* One frame's nodes, from the game's calls until their results are sent. */
#pragma once

#include "hud/gl/capture/previews.h"
#include "hud/gl/capture/stamps.h"
#include "hud/gl/timing/timestamps.h"

struct gg_gl_node {
    uint8_t type, shape;
    uint32_t draw_count, details[3];
    uint32_t begin, end; /* stamps, or 0 */
    /* Of a pass on a software driver: the CPU's times of its last command and of its end, and a
     * stamp that waits unflushed with its first command. */
    struct gg_gpu_interval pause;
    uint32_t unflushed;
    uint32_t resumed;      /* of a pass: the stamp that ends its last idle time, or 0 */
    bool has_untimed_idle; /* of a pass */
    struct gg_gl_statistics *statistics;
    struct gg_gl_preview *preview;
    uint64_t object;
    char name[GG_GL_NAME_SIZE], object_name[GG_GL_NAME_SIZE];
};

/* Initialise with zeros. */
struct gg_gl_recording {
    enum gg_capture_level level; /* GG_LEVEL_NONE once it is sent */
    uint32_t frame, request, thread;
    uint64_t begun_ns;
    struct gg_gl_node *nodes;
    uint32_t count, capacity;
    bool overflowed;
    uint32_t gaps; /* a bit for each gg_query_problem for which work is missing */
    uint32_t preview_count, preview_bytes;
    struct gg_gl_stamps stamps;
};

/* Discards what the recording held, and starts this frame's. */
void gg_gl_recording_start(struct gg_gl_recording *recording, const struct gg_gl *gl,
                           uint32_t frame, enum gg_capture_level level);
/* NULL if there is no room. The pointer is valid until the next node is added. */
struct gg_gl_node *gg_gl_recording_add(struct gg_gl_recording *recording,
                                       enum gg_capture_node_type type);
/* True if a draw or a label may be added. The last nodes are kept for passes. */
bool gg_gl_recording_has_room_for_detail(struct gg_gl_recording *recording);
/* Sends the nodes, and waits for any result that is not ready. `span` is the frame's batch, or
 * NULL if it has none. `gl` is NULL if the context is not current; nothing then has a time. */
void gg_gl_recording_send(struct gg_gl_recording *recording, const struct gg_gl *gl,
                          struct gg_gl_timestamps *timestamps, const struct gg_batch *span);
/* Discards the nodes. `gl` is NULL if the context is gone, and all memory is then freed. */
void gg_gl_recording_reset(struct gg_gl_recording *recording, const struct gg_gl *gl);

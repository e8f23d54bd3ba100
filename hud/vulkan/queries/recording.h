/* What we have put into one primary command buffer of the game. Each recording resets its own
 * queries, so it is valid whatever becomes of its submit. Functions that follow the game's commands
 * take NULL, for a command buffer that we leave alone. */
#pragma once

#include "hud/vulkan/queries/queries.h"

/* Queries cannot be reset inside a render pass, so this many are made ready before each. */
#define GG_MAX_PASS_TIMESTAMPS 4096u
#define GG_MAX_SUBPASSES 16u

/* A node of a capture, before its results are known. */
struct gg_pending_node {
    uint8_t type, shape, problem;
    uint32_t details[3];
    uint32_t begin, end; /* a stamp of the recording plus one, or 0 */
    uint32_t first_statistics, statistics_count;
    char name[sizeof((struct gg_capture_node){0}.name)];
};

struct gg_command_recording {
    struct gg_map_entry entry;
    struct gg_command_recording *next, **link; /* in its pool */
    struct gg_queries *queries;
    VkCommandBuffer handle;
    uint32_t family;
    struct gg_counter_lease lease;
    struct gg_pending_node *pending_nodes;
    uint32_t node_capacity;

    /* From vkBeginCommandBuffer on. */
    struct gg_recorded_state {
        _Atomic uint32_t submits;
        bool simultaneous;
        bool capturing;            /* it has marks and stamps for a capture */
        bool capturing_on_request; /* and would have none but for a capture that is near */
        /* Why its work goes without; and why some of it did. */
        enum gg_query_problem no_statistics, no_counters, statistics_problem, counters_problem;
        struct gg_query_chunk *timestamps, *statistics; /* the newest first */
        uint32_t node_count;

        bool in_pass;
        enum gg_query_problem pass_problem, subpass_problem;
        uint32_t scope_node;     /* of the open pass or dispatch, plus one */
        uint32_t last_timestamp; /* as in a mark */
        uint32_t game_queries;   /* pipeline statistics that the game has begun */
        bool statistics_active, counters_active;
        uint32_t counter_query;
    } state;
};

/* A batch's command buffers. */
struct gg_batch_buffers {
    const char *items;
    size_t stride, offset;
    uint32_t count;
};

struct gg_command_recording *gg_command_recording_find(struct gg_queries *queries,
                                                       VkCommandBuffer commands);
struct gg_command_recording *gg_command_recording_at(struct gg_queries *queries,
                                                     struct gg_batch_buffers buffers,
                                                     uint32_t index);
/* Call before each submit. */
void gg_command_recordings_prepare(struct gg_queries *queries, struct gg_batch_buffers buffers);
/* True if a requested capture has put timestamps into any of them. */
bool gg_command_recordings_have_requested_capture(struct gg_queries *queries,
                                                  struct gg_batch_buffers buffers);
void gg_command_recording_destroy(void *object);

/* How many queries a list of chunks holds. */
static inline uint32_t gg_chunks_used(const struct gg_query_chunk *newest)
{
    return newest ? newest->first + newest->used : 0;
}

/* What the game's call is, for a capture. */
struct gg_command_info {
    const char *name;
    enum gg_capture_node_shape shape;
    uint32_t details[3];
};

/* Before the game's call to begin a pass, and after its call to end one. `problem` keeps all our
 * commands out of it. */
void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_command_info command,
                         enum gg_query_problem problem);
void gg_scope_end_pass(struct gg_command_recording *recording);
/* After a subpass has begun. */
void gg_scope_begin_subpass(struct gg_command_recording *recording, bool has_secondaries);
/* Before a subpass ends. */
void gg_scope_end_queries(struct gg_command_recording *recording);
void gg_scope_begin_dispatch(struct gg_command_recording *recording,
                             struct gg_command_info command);
void gg_scope_end_dispatch(struct gg_command_recording *recording);
/* After the game's call. */
void gg_scope_add_draw(struct gg_command_recording *recording, struct gg_command_info command);
void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text);
/* Before the game's call. */
void gg_scope_add_secondaries(struct gg_command_recording *recording);
/* Before a call that pipeline statistics must not be active in. */
void gg_scope_stop_statistics(struct gg_command_recording *recording,
                              enum gg_query_problem problem);

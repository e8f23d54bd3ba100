/* The queries that we have recorded into one primary command buffer of the game. Each recording
 * resets its own queries, so it is valid however often it is submitted. The gg_scope_* functions
 * accept NULL, for a command buffer that we do not track. */
#pragma once

#include "hud/vulkan/queries/queries.h"

/* Queries cannot be reset inside a render pass, so this many are reset before each pass. */
#define GG_MAX_PASS_TIMESTAMPS 4096u
#define GG_MAX_SUBPASSES 16u

/* A node of a capture, before its results are known. */
struct gg_pending_node {
    uint8_t type, shape, problem;
    uint32_t details[3];
    uint32_t begin, end; /* timestamp indexes plus one, or 0 */
    uint32_t first_statistics, statistics_count;
    uint8_t counters_problem;
    uint32_t first_counters, counters_count; /* positions among the lease's queries */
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

    /* Reset at each vkBeginCommandBuffer. */
    struct gg_recorded_state {
        _Atomic uint32_t submits;
        bool simultaneous;
        uint64_t last_submit;      /* the number of the last submit call that had this buffer */
        bool repeats;              /* it has occurred twice in one submit call */
        bool capturing;            /* records nodes and timestamps for a capture */
        bool capturing_on_request; /* and only because a capture was requested */
        bool counts_draws;         /* each draw gets its own query of the driver's counters */
        /* Counts nothing before its first pass. A loading game's dispatches often run only once,
         * and their queries would keep the profiling lock held for as long as the buffer lives. */
        bool awaits_pass;
        /* no_*: why the whole buffer gets no such queries. *_problem: why the first command without
         * such a query got none. */
        enum gg_query_problem no_statistics, no_counters, statistics_problem, counters_problem;
        struct gg_query_chunk *timestamps, *statistics; /* the newest first */
        uint32_t node_count;

        bool in_pass;
        enum gg_query_problem pass_problem, subpass_problem;
        uint32_t scope_node;     /* the node of the open pass or dispatch, plus one */
        uint32_t last_timestamp; /* an index plus one, or 0 */
        uint32_t game_queries;   /* nonzero while the game has a statistics query active */
        bool statistics_active, counters_active;
        bool spans_draws; /* the active query of counters began before the previous draw */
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
/* Call before each batch of a submit call, which `submit` numbers from 1. May submit to `queue`.
 * True if some buffer needs gg_command_recording_reset() before it. */
bool gg_command_recordings_prepare(struct gg_queries *queries, VkQueue queue, uint64_t submit,
                                   struct gg_batch_buffers buffers);
/* A command buffer that must directly precede this one in its batch, or NULL. Accepts NULL. */
VkCommandBuffer gg_command_recording_reset(const struct gg_command_recording *recording);
/* True if any of the buffers has counters for each draw, or has timestamps only because a capture
 * was requested. */
bool gg_command_recordings_have_requested_capture(struct gg_queries *queries,
                                                  struct gg_batch_buffers buffers);
void gg_command_recording_destroy(void *object);

/* How many queries a list of chunks holds. */
static inline uint32_t gg_chunks_used(const struct gg_query_chunk *newest)
{
    return newest ? newest->first + newest->used : 0;
}

/* Describes one of the game's commands, for a capture. */
struct gg_command_info {
    const char *name;
    enum gg_capture_node_shape shape;
    uint32_t details[3];
};

/* Call these before the game's command that begins a pass, and after the one that ends it. With a
 * `problem`, we record nothing inside the pass. */
void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_command_info command,
                         enum gg_query_problem problem);
void gg_scope_end_pass(struct gg_command_recording *recording);
/* Call after a subpass has begun. */
void gg_scope_begin_subpass(struct gg_command_recording *recording, bool has_secondaries);
/* Call before a subpass ends. */
void gg_scope_end_queries(struct gg_command_recording *recording);
void gg_scope_begin_dispatch(struct gg_command_recording *recording,
                             struct gg_command_info command);
void gg_scope_end_dispatch(struct gg_command_recording *recording);
/* Call after the game's draw. */
void gg_scope_add_draw(struct gg_command_recording *recording, struct gg_command_info command);
void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text);
/* Call before vkCmdExecuteCommands. */
void gg_scope_add_secondaries(struct gg_command_recording *recording);
/* Call before a command that is invalid while our pipeline statistics query is active. */
void gg_scope_stop_statistics(struct gg_command_recording *recording,
                              enum gg_query_problem problem);

/* The queries and nodes that we have recorded into one command buffer of the game.
 *
 * Queries cannot be reset inside a pass, nor between a suspended pass and its resumption. So each
 * primary buffer has a companion that resets its queries and those of its secondary buffers, and
 * that runs ahead of it at every submit (batch.h). */
#pragma once

#include "hud/vulkan/queries/bindings.h"
#include "hud/vulkan/queries/query-list.h"

struct gg_command_recording {
    struct gg_map_entry entry;
    struct gg_command_recording *next, **link; /* in its pool */
    struct gg_queries *queries;
    VkCommandBuffer handle;
    VkCommandPool pool;
    uint32_t family;
    bool is_secondary;
    /* From the game's pool, so it can be recorded again whenever `handle` can. May be NULL. */
    VkCommandBuffer reset;
    struct gg_counter_lease lease;

    /* Reset at each vkBeginCommandBuffer. Each problem is a gg_query_problem. */
    struct gg_recorded_state {
        enum gg_capture_level level;
        enum gg_capture_level highest_level; /* of its own nodes and its secondary buffers' */
        bool simultaneous;
        uint64_t last_submit; /* the number of the last submit call that had this buffer */
        bool repeats;         /* it has occurred twice in one submit call */
        bool counts_draws;    /* each draw gets its own query of the driver's counters */
        /* Why the whole buffer gets no queries at all, no statistics, or no counters. */
        uint8_t no_queries, no_statistics, no_counters;
        /* Why the first command without such a query got none. */
        uint8_t statistics_problem, counters_problem;
        bool has_mesh;
        bool has_work;       /* a pass or a query has been recorded */
        bool starts_resumed; /* its first pass resumes one of an earlier buffer */
        bool lacks_resets;   /* memory ran out while a secondary buffer's queries were added */
        struct gg_query_list timestamps, statistics;
        struct gg_node_list nodes;
        struct gg_bindings bindings;

        bool in_pass, suspends;
        VkRenderPass pass; /* null in dynamic rendering */
        uint32_t subpass, view_count;
        uint32_t pass_draws;     /* so far; 0 outside a pass */
        bool is_inline;          /* the subpass may have commands of this buffer's own */
        uint32_t scope_node;     /* the node of the open pass, dispatch or transfer, plus one */
        uint32_t last_timestamp; /* where the next draw begins: an index plus one, or 0 */
        uint32_t game_queries;   /* nonzero while the game has a statistics query active */
        struct gg_query_span active_statistics;
        bool counters_active;
        bool spans_draws; /* the active query of counters began before the previous draw */
        uint32_t counter_query;
    } state;
};

/* NULL for a command buffer that we do not track. Accepts NULL for `queries`. */
struct gg_command_recording *gg_command_recording_find(struct gg_queries *queries,
                                                       VkCommandBuffer commands);
void gg_command_recording_destroy(void *object);

static inline bool gg_command_recording_has_queries(const struct gg_command_recording *recording)
{
    return recording->state.timestamps.count || recording->state.statistics.count;
}

/* The node of the open pass, dispatch or transfer, or NULL. */
static inline struct gg_pending_node *gg_scope_node(const struct gg_command_recording *recording)
{
    const uint32_t number = recording->state.scope_node;
    return number ? &recording->state.nodes.items[number - 1] : NULL;
}

/* Describes one of the game's commands, for a capture. */
struct gg_command_info {
    const char *name; /* a literal */
    enum gg_capture_node_shape shape;
    uint32_t details[3];
    enum gg_bind_point bind_point;
    VkObjectType target_type; /* of what a transfer writes */
    uint64_t target;
};

struct gg_pass_info {
    VkRenderPass handle; /* null in dynamic rendering, which sets the next two instead */
    uint32_t view_mask;
    VkRenderingFlags flags;
    uint32_t subpass;
};

/* The gg_scope_* functions accept NULL, for a command buffer that we do not track. */

/* Call these before the game's command that begins a pass, and after the one that ends it. */
void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_command_info command,
                         struct gg_pass_info pass);
void gg_scope_end_pass(struct gg_command_recording *recording);
/* Call after beginning a secondary buffer that lies wholly inside a subpass. */
void gg_scope_continue_pass(struct gg_command_recording *recording, struct gg_pass_info pass);
/* Call these after a subpass has begun, and before it ends. */
void gg_scope_begin_subpass(struct gg_command_recording *recording, bool is_inline);
void gg_scope_end_subpass(struct gg_command_recording *recording);
/* Call these around a GG_NODE_DISPATCH or GG_NODE_TRANSFER. Only one that `is_counted` gets
 * statistics and counters. */
void gg_scope_begin_work(struct gg_command_recording *recording, enum gg_capture_node_type type,
                         struct gg_command_info command, bool is_counted);
void gg_scope_end_work(struct gg_command_recording *recording);
/* Call these around a GG_NODE_DRAW, or a GG_NODE_TRANSFER inside a pass. */
void gg_scope_begin_draw(struct gg_command_recording *recording, bool may_be_mesh);
void gg_scope_end_draw(struct gg_command_recording *recording, enum gg_capture_node_type type,
                       struct gg_command_info command);
void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text);
/* Adds a GG_NODE_PREVIEW, and takes over one reference to `payload`. */
void gg_scope_add_preview(struct gg_command_recording *recording, struct gg_node_payload *payload);
/* Call these around commands of our own, outside a pass. They add a timed GG_NODE_OWN_WORK. */
void gg_scope_begin_own_work(struct gg_command_recording *recording);
void gg_scope_end_own_work(struct gg_command_recording *recording);
/* Call these around vkCmdExecuteCommands. */
void gg_scope_begin_secondaries(struct gg_command_recording *recording, uint32_t count,
                                const VkCommandBuffer *buffers);
void gg_scope_end_secondaries(struct gg_command_recording *recording);

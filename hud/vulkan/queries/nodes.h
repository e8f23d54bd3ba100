/* The nodes of a capture, before their queries' results are known. */
#pragma once

#include "hud/vulkan/names.h"

/* What a node needs until its results are known. The recording holds a reference, and so does each
 * readback in flight. */
struct gg_node_payload {
    _Atomic uint32_t references;
    /* Called once the GPU has finished the batch, and its transfers are visible to the host. */
    void (*fill)(struct gg_node_payload *payload, uint32_t request, struct gg_capture_node *node);
    void (*destroy)(struct gg_node_payload *payload);
};

/* Accepts NULL. */
void gg_node_payload_release(struct gg_node_payload *payload);

struct gg_pending_node {
    uint8_t type, shape, problem, counters_problem;
    bool continues;  /* a PASS that resumes another, or a PASS_END that only suspends */
    bool ends_batch; /* it lasts until the batch's own last timestamp */
    bool is_detail;  /* only a frame at GG_LEVEL_DRAWS has it */
    bool is_counted; /* its statistics are known unless it has a `problem` */
    bool has_mesh;   /* so some of them are unknown */
    uint32_t details[3];
    uint32_t draw_count;
    uint32_t begin, end; /* timestamp indexes plus one, or 0 */
    uint32_t first_statistics, statistics_count;
    uint32_t first_counters, counters_count; /* positions among the lease's queries */
    const char *command;                     /* a literal; NULL in a label */
    struct gg_node_payload *payload;
    uint64_t object;
    char text[GG_OBJECT_NAME_SIZE]; /* a label's text, or the object's name */
};

/* Draws get no nodes past this, which keeps the rest of a capture's room for the later passes. */
#define GG_DRAW_NODE_LIMIT (GG_NODE_LIMIT - GG_PASS_RING_CAPACITY)

/* Initialise with zeros. */
struct gg_node_list {
    struct gg_pending_node *items;
    uint32_t count, capacity;
    uint32_t earlier; /* nodes that come before the list's in the capture */
    bool lacks_draws; /* the last pass has a node that says so */
    uint32_t dropped; /* past GG_NODE_LIMIT */
    bool is_broken;   /* memory ran out, so any node may be missing */
};

/* How many queries of each kind come before those that some nodes refer to. */
struct gg_query_counts {
    uint32_t timestamps, statistics, counters;
    uint32_t pass_draws; /* likewise the draws of the pass that the nodes lie in */
};

/* NULL if there is no room. The pointer is valid until the list grows again. */
struct gg_pending_node *gg_node_list_add(struct gg_node_list *list, enum gg_capture_node_type type,
                                         const char *command);
/* Adds a GG_NODE_COMMANDS for work that has no nodes of its own. */
struct gg_pending_node *gg_node_list_add_unknown(struct gg_node_list *list, const char *command,
                                                 enum gg_query_problem problem);
/* Call before adding a node inside a pass. If false, one node now stands for all that are left. */
bool gg_node_list_admit_draw(struct gg_node_list *list);
/* Call before adding a GG_NODE_LABEL_END to a list at `level`. Some engines label each draw, and
 * without the draws such labels only take room. True if this removed the label instead. */
bool gg_node_list_drop_empty_label(struct gg_node_list *list, enum gg_capture_level level);
/* Adds copies of the nodes that a frame at `level` has. `source` was recorded at `source_level`. */
void gg_node_list_append(struct gg_node_list *list, enum gg_capture_level level,
                         const struct gg_node_list *source, enum gg_capture_level source_level,
                         struct gg_query_counts before);
/* Leaves out the draws that have no room after `earlier` other nodes. */
void gg_node_list_fit(struct gg_node_list *list, uint32_t earlier);
/* Makes one pass of each chain of suspended and resumed ones. The list must be a whole batch's. */
void gg_node_list_join_passes(struct gg_node_list *list);
/* Leaves the list empty and ready for use. */
void gg_node_list_clear(struct gg_node_list *list);

static inline void gg_keep_first_problem(uint8_t *kept, enum gg_query_problem problem)
{
    if (!*kept)
        *kept = (uint8_t)problem;
}

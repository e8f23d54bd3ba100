/* The monitor's private copy of a frame's nodes, in the order of their submits. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* Over an hour, and small enough for any sum of nodes to fit in 63 bits. */
#define GG_MAX_NODE_NS (UINT64_C(1) << 42)

struct gg_node_span {
    uint64_t begin_ns, end_ns;
};

struct gg_nodes {
    struct gg_capture_node *items; /* the first is a GG_NODE_SUBMIT */
    size_t count;
    /* From gg_pass_times_apply(), or NULL: each node's time without the cost of timing draws. */
    struct gg_node_span *undisturbed;
};

/* Copies the game's nodes, sorts their batches, and takes our own work and the idle time inside
 * passes out of all their times. */
struct gg_nodes gg_nodes_copy(const struct gg_capture_node *sent, size_t count);
void gg_nodes_finish(struct gg_nodes *nodes);

static inline bool gg_span_is_timed(struct gg_node_span span)
{
    return span.begin_ns && span.end_ns >= span.begin_ns;
}

static inline struct gg_node_span gg_node_span(const struct gg_capture_node *node)
{
    return (struct gg_node_span){node->begin_ns, node->end_ns};
}

/* 0 if the node has no time, or an impossible one. */
static inline int64_t gg_node_ns(const struct gg_capture_node *node)
{
    const uint64_t ns = node->end_ns - node->begin_ns;
    return gg_span_is_timed(gg_node_span(node)) && ns < GG_MAX_NODE_NS ? (int64_t)ns : 0;
}

static inline uint64_t gg_queue_of(const struct gg_capture_node *submit)
{
    return (uint64_t)submit->details[0] << 32 | submit->details[1];
}

/* The nodes' times if node `i` had taken `cuts_ns[i]` less, and later work had moved up. A cut may
 * be negative. The caller frees them with g_free(). */
struct gg_node_span *gg_nodes_shorten(const struct gg_nodes *nodes, const int64_t *cuts_ns);

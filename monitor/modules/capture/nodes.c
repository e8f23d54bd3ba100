#include "monitor/modules/capture/nodes.h"

#include "common/base/macros.h"

#include <glib.h>
#include <stdlib.h>

enum {
    MAX_QUEUES = 16
};

struct batch {
    uint64_t submit_ns;
    size_t first, count;
};

/* How far a queue's work has moved up, and when its last submit really ended. */
struct shift {
    uint64_t queue;
    int64_t ns;
    uint64_t end_ns;
};

static int compare_batches(const void *one, const void *other)
{
    const struct batch *a = one, *b = other;
    return (a->submit_ns > b->submit_ns) - (a->submit_ns < b->submit_ns);
}

static struct gg_nodes sort_batches(const struct gg_capture_node *items, size_t count)
{
    g_autoptr(GArray) batches = g_array_new(false, false, sizeof(struct batch));
    for (size_t i = 0; i < count; i++) {
        if (items[i].type == GG_NODE_SUBMIT)
            g_array_append_vals(batches, &(struct batch){items[i].submit_ns, i, 0}, 1);
        if (batches->len)
            g_array_index(batches, struct batch, batches->len - 1).count++;
    }
    g_array_sort(batches, compare_batches);
    struct gg_nodes nodes = {.items = g_new(struct gg_capture_node, count + 1)};
    for (size_t i = 0; i < batches->len; i++) {
        const struct batch *batch = &g_array_index(batches, struct batch, i);
        memcpy(nodes.items + nodes.count, items + batch->first, batch->count * sizeof *items);
        nodes.count += batch->count;
    }
    return nodes;
}

struct gg_nodes gg_nodes_copy(const struct gg_capture_node *sent, size_t count)
{
    g_autofree struct gg_capture_node *copy = g_memdup2(sent, count * sizeof *sent);
    struct gg_nodes nodes = sort_batches(copy, count);
    int64_t *cuts_ns = g_new0(int64_t, nodes.count + 1);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct gg_capture_node *node = &nodes.items[i];
        if (node->type == GG_NODE_OWN_WORK || node->type == GG_NODE_IDLE)
            cuts_ns[i] = gg_node_ns(node);
    }
    struct gg_node_span *spans = gg_nodes_shorten(&nodes, cuts_ns);
    struct gg_capture_node *pass = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        struct gg_capture_node *node = &nodes.items[i];
        node->begin_ns = spans[i].begin_ns;
        node->end_ns = spans[i].end_ns;
        if (node->type == GG_NODE_SUBMIT || node->type == GG_NODE_PASS_END)
            pass = NULL;
        else if (node->type == GG_NODE_PASS)
            pass = node;
        else if (node->type == GG_NODE_IDLE && pass)
            pass->end_ns -= GG_MIN((uint64_t)cuts_ns[i], pass->end_ns);
    }
    g_free(spans);
    g_free(cuts_ns);
    return nodes;
}

void gg_nodes_finish(struct gg_nodes *nodes)
{
    g_free(nodes->items);
    g_free(nodes->undisturbed);
    *nodes = (struct gg_nodes){0};
}

/* A submit moves with its own queue, or with another that moved further and whose work it may have
 * waited for. */
static struct shift *start_submit(struct shift shifts[MAX_QUEUES], size_t *count,
                                  const struct gg_capture_node *submit)
{
    struct shift *own = NULL;
    int64_t ns = 0;
    for (size_t i = 0; i < *count; i++) {
        own = shifts[i].queue == gg_queue_of(submit) ? &shifts[i] : own;
        if ((own == &shifts[i] || shifts[i].end_ns <= submit->begin_ns) &&
            llabs(shifts[i].ns) > llabs(ns))
            ns = shifts[i].ns;
    }
    if (!own) {
        *count += *count < MAX_QUEUES;
        own = &shifts[*count - 1];
    }
    *own = (struct shift){gg_queue_of(submit), ns, submit->end_ns};
    return own;
}

/* Unknown if the result is impossible. */
static struct gg_node_span move_up(struct gg_node_span span, int64_t begin_ns, int64_t end_ns)
{
    const struct gg_node_span moved = {span.begin_ns - (uint64_t)begin_ns,
                                       span.end_ns - (uint64_t)end_ns};
    return gg_span_is_timed(span) && gg_span_is_timed(moved) ? moved : (struct gg_node_span){0};
}

struct gg_node_span *gg_nodes_shorten(const struct gg_nodes *nodes, const int64_t *cuts_ns)
{
    struct gg_node_span *spans = g_new0(struct gg_node_span, nodes->count + 1);
    struct shift shifts[MAX_QUEUES];
    size_t shift_count = 0;
    for (size_t i = 0; i < nodes->count;) {
        const size_t submit = i++;
        struct shift *shift = start_submit(shifts, &shift_count, &nodes->items[submit]);
        const int64_t before_ns = shift->ns;
        for (; i < nodes->count && nodes->items[i].type != GG_NODE_SUBMIT; i++) {
            spans[i] = move_up(gg_node_span(&nodes->items[i]), shift->ns, shift->ns + cuts_ns[i]);
            shift->ns += cuts_ns[i];
        }
        spans[submit] = move_up(gg_node_span(&nodes->items[submit]), before_ns, shift->ns);
    }
    return spans;
}

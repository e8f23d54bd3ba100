#include "monitor/modules/capture/pass-times.h"

#include "common/base/macros.h"

/* Culling changes a pass's draws a little from frame to frame. */
#define MAX_DRAWS_RATIO 1.1
/* More than timing one draw can cost. */
#define MAX_TIMING_COST_NS 500000
/* More than the same work differs by in two frames. */
#define NOISE_NS 50000

struct pass {
    const struct gg_capture_node *node;
    uint64_t queue;
    size_t timed_draws;
    int64_t least_work_ns; /* the part of its time that timing its draws cannot explain */
    const struct gg_capture_node *twin; /* in the other frame */
};

static int64_t least_work_ns(const struct gg_capture_node *command)
{
    return GG_MAX(gg_node_ns(command) - MAX_TIMING_COST_NS, 0);
}

/* Passes of one kind have the same queue, name, size and pipeline, and all or none of them have
 * several draws. */
static int compare_kinds(const void *one, const void *other)
{
    const struct pass *a = one, *b = other;
    const uint64_t keys[][2] = {{a->queue, b->queue},
                                {a->node->object, b->node->object},
                                {a->node->draw_count > 1, b->node->draw_count > 1}};
    for (size_t i = 0; i < GG_COUNT(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    const int names = strncmp(a->node->name, b->node->name, sizeof a->node->name);
    return names ? names : memcmp(a->node->details, b->node->details, sizeof a->node->details);
}

/* The passes and dispatches, by kind and then in the frame's order. */
static GArray *list_passes(const struct gg_nodes *nodes)
{
    GArray *passes = g_array_new(false, false, sizeof(struct pass));
    uint64_t queue = 0;
    struct pass *open = NULL;
    for (const struct gg_capture_node *node = nodes->items; node < nodes->items + nodes->count;
         node++) {
        if (node->type == GG_NODE_SUBMIT)
            queue = gg_queue_of(node);
        if (node->type == GG_NODE_SUBMIT || node->type == GG_NODE_PASS ||
            node->type == GG_NODE_PASS_END)
            open = NULL;
        if (node->type == GG_NODE_DISPATCH && !open)
            g_array_append_vals(passes, &(struct pass){node, queue, 0, least_work_ns(node), NULL},
                                1);
        if (node->type == GG_NODE_PASS) {
            g_array_append_vals(passes, &(struct pass){.node = node, .queue = queue}, 1);
            open = &g_array_index(passes, struct pass, passes->len - 1);
        }
        if (node->type == GG_NODE_DRAW && open && node->begin_ns) {
            open->timed_draws++;
            open->least_work_ns += least_work_ns(node);
        }
    }
    g_array_sort(passes, compare_kinds);
    return passes;
}

static size_t count_of_kind(const GArray *passes, size_t first, const struct pass *kind)
{
    size_t end = first;
    while (end < passes->len && compare_kinds(&g_array_index(passes, struct pass, end), kind) == 0)
        end++;
    return end - first;
}

static bool has_like_draws(const struct gg_capture_node *a, const struct gg_capture_node *b)
{
    return GG_MAX(a->draw_count, b->draw_count) <=
           MAX_DRAWS_RATIO * GG_MIN(a->draw_count, b->draw_count);
}

/* Pairs the passes of each kind in order. If the frames differ in how many they have of a kind,
 * nothing tells which is which. Returns how many got a twin. */
static size_t find_twins(GArray *passes, const struct gg_nodes *other_frame)
{
    g_autoptr(GArray) others = list_passes(other_frame);
    size_t found = 0;
    for (size_t i = 0, j = 0, count; i < passes->len; i += count) {
        struct pass *own = &g_array_index(passes, struct pass, i);
        while (j < others->len && compare_kinds(&g_array_index(others, struct pass, j), own) < 0)
            j++;
        count = count_of_kind(passes, i, own);
        const bool pairs_up = count == count_of_kind(others, j, own);
        for (size_t k = 0; k < count; k++) {
            const struct gg_capture_node *twin =
                pairs_up ? g_array_index(others, struct pass, j + k).node : NULL;
            const bool fits = twin && gg_node_ns(own[k].node) && gg_node_ns(twin) &&
                              has_like_draws(own[k].node, twin);
            own[k].twin = fits ? twin : NULL;
            found += fits;
        }
    }
    return found;
}

static bool is_far_longer(int64_t one_ns, int64_t other_ns)
{
    return one_ns > other_ns * 3 / 2 + NOISE_NS;
}

/* Timing its draws cannot make a pass faster, so a far slower twin had more work. */
static bool has_slower_twin(const struct pass *pass)
{
    return is_far_longer(gg_node_ns(pass->twin), gg_node_ns(pass->node));
}

static bool has_outgrown_twin(const struct pass *pass)
{
    return is_far_longer(pass->least_work_ns, gg_node_ns(pass->twin));
}

/* Of the passes that have a twin, how many seem to have had the same work as it. */
static size_t count_alike(const GArray *passes)
{
    size_t count = 0;
    for (size_t i = 0; i < passes->len; i++) {
        const struct pass *pass = &g_array_index(passes, struct pass, i);
        count += pass->twin && !has_slower_twin(pass) && !has_outgrown_twin(pass);
    }
    return count;
}

/* Where most of an outgrown pass is surely work, its own time is the closer one. */
static bool keeps_own_time(const struct pass *pass)
{
    return !pass->twin || has_slower_twin(pass) ||
           (has_outgrown_twin(pass) && pass->least_work_ns > gg_node_ns(pass->node) / 2);
}

static void take_times(struct gg_nodes *nodes, const GArray *passes, struct gg_pass_times *result)
{
    int64_t *cuts_ns = g_new0(int64_t, nodes->count + 1);
    for (size_t i = 0; i < passes->len; i++) {
        const struct pass *pass = &g_array_index(passes, struct pass, i);
        if (keeps_own_time(pass)) {
            result->inflated += pass->timed_draws > 1;
            continue;
        }
        cuts_ns[pass->node - nodes->items] = gg_node_ns(pass->node) - gg_node_ns(pass->twin);
        result->replaced++;
        result->outgrown += has_outgrown_twin(pass);
    }
    nodes->undisturbed = result->replaced ? gg_nodes_shorten(nodes, cuts_ns) : NULL;
    g_free(cuts_ns);
}

struct gg_pass_times gg_pass_times_apply(struct gg_nodes *nodes, uint32_t frame,
                                         const struct gg_pass_history *history)
{
    g_autoptr(GArray) passes = list_passes(nodes);
    struct gg_pass_times result = {0};
    for (size_t i = 0; i < passes->len; i++)
        result.wanted += gg_node_ns(g_array_index(passes, struct pass, i).node) > 0;
    struct gg_nodes best = {0};
    /* Engines spread work over 2, 4 or 8 frames, so such distances are likeliest to match. */
    static const uint32_t distances[GG_PASS_TIMES_REACH] = {4, 8, 2, 6, 1, 3, 5, 7};
    size_t best_score = 0;
    for (size_t i = 0; i < 2 * GG_COUNT(distances) && best_score < 2 * result.wanted; i++) {
        const uint32_t number = i % 2 ? frame + distances[i / 2] : frame - distances[i / 2];
        struct gg_nodes other;
        if (gg_pass_history_overrides(history, number) !=
                gg_pass_history_overrides(history, frame) ||
            !gg_pass_history_copy(history, number, 1, &other))
            continue;
        const size_t found = find_twins(passes, &other), score = found + count_alike(passes);
        gg_nodes_finish(score > best_score ? &best : &other);
        if (score > best_score) {
            best_score = score;
            best = other;
            result.found = found;
            result.frame = number;
        }
    }
    find_twins(passes, &best);
    take_times(nodes, passes, &result);
    gg_nodes_finish(&best);
    return result;
}

/* Labels and passes may overlap in any way, yet each piece of work goes under exactly the labels
 * that were open at it. A label holds a pass only if it covers all the pass's work. Otherwise it
 * appears inside the pass, and again wherever else it has work. */
#include "monitor/modules/capture/tree.h"

#include "common/base/macros.h"
#include "common/tool/json.h"
#include "monitor/modules/capture/node-json.h"
#include "monitor/modules/queries/counts.h"

enum {
    MAX_LABELS = 31, /* with the submit, a pass and a draw, that makes 34 levels */
    MAX_QUEUES = 16,
};

enum clock {
    CAPTURED,
    UNDISTURBED,
    CLOCKS
};

/* A queue's stack of open debug labels, which carries over from one submit to the next. */
struct labels {
    uint64_t queue;
    const struct gg_capture_node *open[MAX_LABELS];
    bool was_shown[MAX_LABELS];
    size_t depth; /* may exceed MAX_LABELS; deeper labels are only counted */
};

struct level {
    json_t *json;
    const struct gg_capture_node *node;
    struct gg_node_span spans[CLOCKS]; /* for a label, of its children */
    bool untimed;                      /* this node or a child has no GPU time */
};

struct builder {
    const struct gg_nodes *nodes;
    json_t *submits, *previews;
    json_t *last_pass; /* the one that previews belong to */
    GHashTable *pipeline_numbers;
    uint64_t origins_ns[CLOCKS];
    size_t node_count;
    struct labels queues[MAX_QUEUES], *labels;
    size_t queue_count;
    struct level levels[MAX_LABELS + 3];
    size_t depth;
    size_t shown_labels; /* how many labels are among the levels */
    size_t pass_level;   /* 0 outside a pass */
};

static struct gg_node_span span_of(const struct gg_nodes *nodes, const struct gg_capture_node *node,
                                   enum clock clock)
{
    return clock == UNDISTURBED && nodes->undisturbed ? nodes->undisturbed[node - nodes->items]
                                                      : gg_node_span(node);
}

static bool is_work(const struct gg_capture_node *node)
{
    return node->type == GG_NODE_DRAW || node->type == GG_NODE_DISPATCH ||
           node->type == GG_NODE_TRANSFER || node->type == GG_NODE_COMMANDS;
}

static void append_to(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static void open_level(struct builder *builder, const struct gg_capture_node *node)
{
    builder->node_count++;
    builder->levels[builder->depth++] =
        (struct level){.json = gg_node_json(node, builder->pipeline_numbers),
                       .node = node,
                       .spans = {{UINT64_MAX, 0}, {UINT64_MAX, 0}}};
}

static void set_span(const struct builder *builder, const struct level *level, enum clock clock,
                     const char *start_key, const char *length_key)
{
    const struct gg_node_span span = level->spans[clock];
    json_object_set_new(
        level->json, start_key,
        gg_json_number((double)(int64_t)(span.begin_ns - builder->origins_ns[clock]) / 1e6));
    json_object_set_new(level->json, length_key,
                        gg_json_number((double)(span.end_ns - span.begin_ns) / 1e6));
}

static void set_times(const struct builder *builder, struct level *level)
{
    const struct gg_capture_node *node = level->node;
    const bool has_two_clocks = builder->nodes->undisturbed && !builder->pass_level;
    if (node->type != GG_NODE_LABEL) {
        level->spans[CAPTURED] = gg_node_span(node);
        level->spans[UNDISTURBED] =
            span_of(builder->nodes, node, has_two_clocks ? UNDISTURBED : CAPTURED);
        level->untimed = !gg_span_is_timed(level->spans[UNDISTURBED]);
    }
    const char *reason = gg_query_problem_reason(node->problem).reason;
    if (!level->untimed && level->spans[CAPTURED].end_ns) {
        set_span(builder, level, has_two_clocks ? UNDISTURBED : CAPTURED, "start_ms", "gpu_ms");
        if (has_two_clocks)
            set_span(builder, level, CAPTURED, "captured_start_ms", "captured_ms");
    } else if (node->type == GG_NODE_LABEL) {
        reason =
            level->untimed ? "some of its work has no time" : "it holds no pass, dispatch or draw";
    } else if (!reason) {
        reason = gg_query_problem_reason(GG_QUERY_RESOURCES).reason;
    }
    if (reason)
        json_object_set_new(level->json, "reason", json_string(reason));
}

static void close_level(struct builder *builder)
{
    struct level *level = &builder->levels[--builder->depth];
    builder->shown_labels -= level->node->type == GG_NODE_LABEL;
    if (builder->depth == builder->pass_level)
        builder->pass_level = 0;
    set_times(builder, level);
    if (!builder->depth) {
        json_array_append_new(builder->submits, level->json);
        return;
    }
    struct level *parent = level - 1;
    parent->untimed |= level->untimed;
    for (size_t clock = 0; clock < CLOCKS; clock++) {
        struct gg_node_span *span = &parent->spans[clock];
        span->begin_ns = GG_MIN(span->begin_ns, level->spans[clock].begin_ns);
        span->end_ns = GG_MAX(span->end_ns, level->spans[clock].end_ns);
    }
    append_to(parent->json, "children", level->json);
}

static void close_down_to(struct builder *builder, size_t depth)
{
    while (builder->depth > depth)
        close_level(builder);
}

/* Makes the tree's open labels the first `count` of the game's. Those around an open pass stay. */
static void show_labels(struct builder *builder, size_t count)
{
    struct labels *labels = builder->labels;
    count = GG_MIN(count, MAX_LABELS);
    size_t level = builder->pass_level + 1, index = level - 1 - (builder->pass_level > 0);
    while (level < builder->depth && index < count &&
           builder->levels[level].node == labels->open[index])
        level++, index++;
    close_down_to(builder, level);
    while (builder->shown_labels < count) {
        labels->was_shown[builder->shown_labels] = true;
        open_level(builder, labels->open[builder->shown_labels++]);
    }
}

/* How many of the open labels cover all the work of this pass. */
static size_t labels_around(const struct builder *builder, const struct gg_capture_node *pass)
{
    const struct gg_capture_node *end = builder->nodes->items + builder->nodes->count;
    size_t depth = builder->labels->depth, lowest = depth, around = depth, draws = 0;
    for (const struct gg_capture_node *node = pass + 1;
         node < end && node->type != GG_NODE_PASS_END && node->type != GG_NODE_PASS &&
         node->type != GG_NODE_SUBMIT;
         node++) {
        if (node->type == GG_NODE_LABEL_END && node->draw_count &&
            node->draw_count == pass->draw_count && draws < pass->draw_count)
            break;
        depth += node->type == GG_NODE_LABEL;
        depth -= node->type == GG_NODE_LABEL_END && depth;
        lowest = GG_MIN(lowest, depth);
        around = is_work(node) ? lowest : around;
        draws += node->type == GG_NODE_DRAW;
    }
    /* Draws that have no node may be anywhere before a label that ended after them all. */
    return draws < pass->draw_count ? lowest : around;
}

static void end_pass(struct builder *builder)
{
    if (builder->pass_level)
        close_down_to(builder, builder->pass_level);
}

static void begin_label(struct builder *builder, const struct gg_capture_node *node)
{
    struct labels *labels = builder->labels;
    if (labels->depth < MAX_LABELS) {
        labels->open[labels->depth] = node;
        labels->was_shown[labels->depth] = false;
    }
    labels->depth++;
}

/* Labels enter the tree with their first work, and an empty one at its end. Inside a pass that is
 * left out, since its draws may only lack nodes. */
static void end_label(struct builder *builder)
{
    struct labels *labels = builder->labels;
    if (!labels->depth)
        return;
    if (labels->depth <= MAX_LABELS && !labels->was_shown[labels->depth - 1] &&
        !builder->pass_level)
        show_labels(builder, labels->depth);
    labels->depth--;
}

static void add_preview(struct builder *builder, const struct gg_capture_node *node)
{
    json_t *preview = json_array_get(builder->previews, node->details[0]);
    if (!builder->last_pass || !json_is_object(preview))
        return;
    append_to(builder->last_pass, "previews", json_incref(preview));
    /* One picture for each node, so that the file's size stays bounded. */
    json_array_set_new(builder->previews, node->details[0], json_null());
}

static void add_node(struct builder *builder, const struct gg_capture_node *node)
{
    switch (node->type) {
    case GG_NODE_LABEL:
        begin_label(builder, node);
        break;
    case GG_NODE_LABEL_END:
        end_label(builder);
        break;
    case GG_NODE_PASS:
        end_pass(builder);
        show_labels(builder, labels_around(builder, node));
        builder->pass_level = builder->depth;
        open_level(builder, node);
        builder->last_pass = builder->levels[builder->pass_level].json;
        break;
    case GG_NODE_PASS_END:
        end_pass(builder);
        break;
    case GG_NODE_PREVIEW:
        add_preview(builder, node);
        break;
    default:
        if (!is_work(node))
            break;
        show_labels(builder, builder->labels->depth);
        open_level(builder, node);
        close_level(builder);
    }
}

static struct labels *labels_of(struct builder *builder, const struct gg_capture_node *submit)
{
    for (size_t i = 0; i < builder->queue_count; i++) {
        if (builder->queues[i].queue == gg_queue_of(submit))
            return &builder->queues[i];
    }
    builder->queue_count += builder->queue_count < MAX_QUEUES;
    struct labels *labels = &builder->queues[builder->queue_count - 1];
    *labels = (struct labels){.queue = gg_queue_of(submit)};
    return labels;
}

/* Keeps a margin, because one input node can reopen every label. */
static bool has_room(const struct builder *builder)
{
    return builder->node_count + GG_COUNT(builder->levels) <= GG_NODE_LIMIT;
}

static uint64_t origin_of(const struct gg_nodes *nodes, enum clock clock)
{
    uint64_t origin_ns = UINT64_MAX;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct gg_node_span span = span_of(nodes, &nodes->items[i], clock);
        if (nodes->items[i].type == GG_NODE_SUBMIT && gg_span_is_timed(span))
            origin_ns = GG_MIN(origin_ns, span.begin_ns);
    }
    return origin_ns;
}

json_t *gg_capture_tree(const struct gg_nodes *nodes, json_t *previews, bool *truncated)
{
    g_autoptr(GHashTable) pipeline_numbers = gg_pipeline_numbers_create();
    struct builder builder = {
        .nodes = nodes,
        .submits = json_array(),
        .previews = previews,
        .pipeline_numbers = pipeline_numbers,
        .origins_ns = {origin_of(nodes, CAPTURED), origin_of(nodes, UNDISTURBED)}};
    const struct gg_capture_node *node = nodes->items, *end = node + nodes->count;
    while (node < end && has_room(&builder)) {
        builder.labels = labels_of(&builder, node);
        builder.last_pass = NULL;
        open_level(&builder, node++);
        while (node < end && node->type != GG_NODE_SUBMIT && has_room(&builder))
            add_node(&builder, node++);
        close_down_to(&builder, 0);
    }
    *truncated = node < end;
    return builder.submits;
}

#include "monitor/modules/capture/tree.h"

#include "common/base/macros.h"
#include "common/tool/json.h"
#include "monitor/modules/capture/counters.h"
#include "monitor/modules/queries/counts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LABELS = 31, /* with the submit, a pass and a draw, that makes 34 levels */
    MAX_QUEUES = 16,
};

/* A queue's stack of open debug labels, which carries over from one submit to the next. */
struct labels {
    uint32_t family, index;
    const struct gg_capture_node *open[MAX_LABELS];
    size_t depth; /* may exceed MAX_LABELS; deeper labels are only counted */
};

struct level {
    json_t *json;
    const struct gg_capture_node *node;
    uint64_t begin_ns, end_ns; /* for a label, the span of its children */
    bool untimed;              /* this node or a child has no GPU time */
};

struct builder {
    json_t *submits;
    uint64_t origin_ns;
    size_t node_count;
    struct labels queues[MAX_QUEUES], *labels;
    size_t queue_count;
    struct level levels[MAX_LABELS + 3];
    size_t depth;
    size_t shown_labels; /* how many of labels->open are among the levels */
    size_t pass_level;   /* 0 outside a pass */
};

static bool is_timed(const struct gg_capture_node *node)
{
    return node->begin_ns && node->end_ns >= node->begin_ns;
}

static json_t *name_of(const struct gg_capture_node *node)
{
    char name[sizeof node->name];
    if (node->type == GG_NODE_SUBMIT)
        snprintf(name, sizeof name, "queue %u.%u", node->details[0], node->details[1]);
    else
        snprintf(name, sizeof name, "%.*s", (int)sizeof name - 1, node->name);
    return gg_json_text(name);
}

static void add_numbers(json_t *json, const struct gg_capture_node *node)
{
    static const char *const shapes[GG_SHAPES][3] = {
        [GG_SHAPE_QUEUE] = {"queue_family", "queue_index", "thread"},
        [GG_SHAPE_AREA] = {"width", "height"},
        [GG_SHAPE_VERTICES] = {"vertices", "instances"},
        [GG_SHAPE_INDICES] = {"indices", "instances"},
        [GG_SHAPE_DRAWS] = {"draws"},
        [GG_SHAPE_GROUPS] = {"groups_x", "groups_y", "groups_z"},
    };
    if (node->shape && node->shape < GG_SHAPES) {
        json_t *details = json_object();
        for (size_t i = 0; i < 3 && shapes[node->shape][i]; i++)
            json_object_set_new(details, shapes[node->shape][i], json_integer(node->details[i]));
        json_object_set_new(json, "details", details);
    }
    if (node->has_statistics) {
        json_t *statistics = json_object();
        for (size_t i = 0; i < GG_STATISTIC_COUNT; i++)
            json_object_set_new(statistics, strchr(gg_count_name(i), '.') + 1,
                                gg_json_number((double)node->statistics[i]));
        json_object_set_new(json, "statistics", statistics);
    }
    gg_capture_add_counters(json, node);
}

static void open_level(struct builder *builder, const struct gg_capture_node *node)
{
    static const char *const types[] = {
        [GG_NODE_SUBMIT] = "submit",     [GG_NODE_LABEL] = "label", [GG_NODE_PASS] = "pass",
        [GG_NODE_DISPATCH] = "dispatch", [GG_NODE_DRAW] = "draw",   [GG_NODE_COMMANDS] = "commands",
    };
    json_t *json = json_pack("{s:s, s:o, s:n, s:n}", "type", types[node->type], "name",
                             name_of(node), "start_ms", "gpu_ms");
    add_numbers(json, node);
    builder->node_count++;
    builder->levels[builder->depth++] = (struct level){json, node, UINT64_MAX, 0, false};
}

static void set_times(const struct builder *builder, struct level *level)
{
    const struct gg_capture_node *node = level->node;
    if (node->type != GG_NODE_LABEL) {
        level->untimed = !is_timed(node);
        level->begin_ns = node->begin_ns;
        level->end_ns = node->end_ns;
    }
    const char *reason = gg_query_problem_reason(node->problem).reason;
    if (!level->untimed && level->end_ns) {
        json_object_set_new(
            level->json, "start_ms",
            gg_json_number((double)(int64_t)(level->begin_ns - builder->origin_ns) / 1e6));
        json_object_set_new(level->json, "gpu_ms",
                            gg_json_number((double)(level->end_ns - level->begin_ns) / 1e6));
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
    set_times(builder, level);
    builder->shown_labels -= level->node->type == GG_NODE_LABEL;
    if (builder->depth == builder->pass_level)
        builder->pass_level = 0;
    if (!builder->depth) {
        json_array_append_new(builder->submits, level->json);
        return;
    }
    struct level *parent = level - 1;
    parent->untimed |= level->untimed;
    parent->begin_ns = GG_MIN(parent->begin_ns, level->begin_ns);
    parent->end_ns = GG_MAX(parent->end_ns, level->end_ns);
    if (!json_object_get(parent->json, "children"))
        json_object_set_new(parent->json, "children", json_array());
    json_array_append_new(json_object_get(parent->json, "children"), level->json);
}

static void close_down_to(struct builder *builder, size_t depth)
{
    while (builder->depth > depth)
        close_level(builder);
}

/* Opens and closes levels of the tree to match the game's open labels. A label that began before a
 * pass and ends inside it stays open until the pass ends. A label that outlives a pass or a submit
 * is repeated after it. */
static void sync_labels(struct builder *builder)
{
    const struct labels *labels = builder->labels;
    const size_t wanted = GG_MIN(labels->depth, MAX_LABELS);
    size_t level = 1, matching = 0;
    for (; level < builder->depth; level++) {
        if (level == builder->pass_level)
            continue;
        if (matching == wanted || builder->levels[level].node != labels->open[matching])
            break;
        matching++;
    }
    if (level < builder->pass_level)
        return;
    close_down_to(builder, level);
    while (builder->shown_labels < wanted)
        open_level(builder, labels->open[builder->shown_labels++]);
}

static void add_node(struct builder *builder, const struct gg_capture_node *node)
{
    struct labels *labels = builder->labels;
    if (node->type == GG_NODE_LABEL && labels->depth++ < MAX_LABELS)
        labels->open[labels->depth - 1] = node;
    if (node->type == GG_NODE_LABEL_END && labels->depth)
        labels->depth--;
    if ((node->type == GG_NODE_PASS || node->type == GG_NODE_PASS_END) && builder->pass_level)
        close_down_to(builder, builder->pass_level);
    if (node->type == GG_NODE_PASS_END || node->type > GG_NODE_COMMANDS)
        return;
    if (node->type == GG_NODE_LABEL_END && builder->shown_labels <= labels->depth)
        return;
    sync_labels(builder);
    if (node->type == GG_NODE_LABEL || node->type == GG_NODE_LABEL_END)
        return;
    open_level(builder, node);
    if (node->type == GG_NODE_PASS)
        builder->pass_level = builder->depth - 1;
    else
        close_level(builder);
}

static struct labels *labels_of(struct builder *builder, const struct gg_capture_node *submit)
{
    for (size_t i = 0; i < builder->queue_count; i++) {
        struct labels *labels = &builder->queues[i];
        if (labels->family == submit->details[0] && labels->index == submit->details[1])
            return labels;
    }
    builder->queue_count += builder->queue_count < MAX_QUEUES;
    struct labels *labels = &builder->queues[builder->queue_count - 1];
    *labels = (struct labels){.family = submit->details[0], .index = submit->details[1]};
    return labels;
}

static int compare_submits(const void *one, const void *other)
{
    const struct gg_capture_node *a = *(const struct gg_capture_node *const *)one;
    const struct gg_capture_node *b = *(const struct gg_capture_node *const *)other;
    if (a->submit_ns != b->submit_ns)
        return a->submit_ns < b->submit_ns ? -1 : 1;
    return (a > b) - (a < b);
}

/* Keeps a margin, because one input node can reopen every label. */
static bool has_room(const struct builder *builder)
{
    return builder->node_count + GG_COUNT(builder->levels) <= GG_NODE_LIMIT;
}

json_t *gg_capture_tree(const struct gg_capture_node *nodes, size_t count, bool *truncated)
{
    const struct gg_capture_node **submits = calloc(count + 1, sizeof *submits);
    if (!submits)
        return NULL;
    struct builder builder = {.submits = json_array(), .origin_ns = UINT64_MAX};
    size_t submit_count = 0;
    for (const struct gg_capture_node *node = nodes; node < nodes + count; node++) {
        if (node->type != GG_NODE_SUBMIT)
            continue;
        submits[submit_count++] = node;
        if (is_timed(node))
            builder.origin_ns = GG_MIN(builder.origin_ns, node->begin_ns);
    }
    qsort(submits, submit_count, sizeof *submits, compare_submits);
    for (size_t i = 0; i < submit_count && has_room(&builder); i++) {
        builder.labels = labels_of(&builder, submits[i]);
        open_level(&builder, submits[i]);
        for (const struct gg_capture_node *node = submits[i] + 1;
             node < nodes + count && node->type != GG_NODE_SUBMIT && has_room(&builder); node++)
            add_node(&builder, node);
        close_down_to(&builder, 0);
    }
    *truncated = !has_room(&builder);
    free(submits);
    return builder.submits;
}

#include "report/capture/capture.h"

#include "common/base/error.h"
#include "common/tool/formats.h"
#include "common/tool/json.h"
#include "report/capture/node.h"
#include "report/capture/remarks.h"

#include <stdlib.h>

static const struct {
    const char *type, *list;
} rankings[] = {
    {"pass", "passes"},  {"dispatch", "passes"}, {"commands", "passes"},
    {"label", "labels"}, {"draw", "draws"},      {"transfer", "transfers"},
};
static const char *const lists[] = {"passes", "labels", "draws", "transfers", "pipelines"};

struct walk {
    json_t *capture;
    json_t *pipelines; /* the entries of the report's list, by number */
    double total_ms, captured_total_ms;
    json_int_t next_id;
    bool has_two_clocks;
};

/* What encloses a list of nodes. */
struct place {
    json_t *labels; /* their names */
    /* Inside a pass or an undisturbed node, a time that is not undisturbed is no part of the
     * total, but of the captured total. */
    bool has_own_clock;
};

static void add_to_ranking(struct walk *walk, json_t *node, json_t *labels)
{
    for (size_t i = 0; i < GG_COUNT(rankings); i++) {
        if (!gg_node_is(node, rankings[i].type))
            continue;
        json_t *entry = json_copy(node);
        json_object_del(entry, "children");
        json_object_del(entry, "previews");
        json_object_set(entry, "within", labels);
        json_array_append_new(json_object_get(walk->capture, rankings[i].list), entry);
    }
}

/* With one clock, a remark speaks for all times, and none is marked. */
static void mark_slowed(const struct walk *walk, json_t *entry, bool slowed)
{
    if (walk->has_two_clocks && slowed && !isnan(gg_number_in(entry, "gpu_ms")))
        json_object_set_new(entry, "slowed", json_true());
    else
        json_object_del(entry, "slowed");
}

/* A pass of several draws is slowed too, if no other frame gave it a time, and so is all that holds
 * such a pass. The node's children have been marked. */
static bool is_slowed(const json_t *node)
{
    if (!gg_node_is_undisturbed(node))
        return true;
    if (gg_node_is(node, "pass"))
        return gg_number_in(node, "draw_count") > 1 &&
               gg_node_captured_ms(node) == gg_number_in(node, "gpu_ms");
    size_t index;
    const json_t *child;
    json_array_foreach (json_object_get(node, "children"), index, child) {
        if (json_object_get(child, "slowed"))
            return true;
    }
    return false;
}

static void count_one(json_t *entry, const char *key)
{
    json_t *count = json_object_get(entry, key);
    json_integer_set(count, json_integer_value(count) + 1);
}

/* A pipeline's time is on the captured clock, which is the only one that its draws have. */
static void add_to_pipeline(struct walk *walk, const json_t *node)
{
    const json_int_t number = json_integer_value(json_object_get(node, "pipeline"));
    const bool is_draw = gg_node_is(node, "draw");
    if (!number || !(is_draw || gg_node_is(node, "dispatch")))
        return;
    char key[24];
    snprintf(key, sizeof key, "%lld", number);
    json_t *entry = json_object_get(walk->pipelines, key);
    if (!entry) {
        entry = json_pack("{s:I, s:n, s:i, s:i, s:i}", "pipeline", number, "name", "draw_count", 0,
                          "dispatch_count", 0, "untimed_count", 0);
        json_array_append(json_object_get(walk->capture, "pipelines"), entry);
        if (json_object_set_new(walk->pipelines, key, entry) < 0)
            return;
    }
    if (json_is_string(json_object_get(node, "pipeline_name")))
        json_object_set(entry, "name", json_object_get(node, "pipeline_name"));
    count_one(entry, is_draw ? "draw_count" : "dispatch_count");
    if (isnan(gg_node_captured_ms(node)))
        count_one(entry, "untimed_count");
    const double sum = gg_add_known(gg_number_in(entry, "gpu_ms"), gg_node_captured_ms(node));
    json_object_set_new(entry, "gpu_ms", gg_json_number(sum));
    json_object_set_new(entry, "share_pct", gg_json_number(100 * sum / walk->captured_total_ms));
    mark_slowed(walk, entry, true);
}

/* Where a game has no labels, its name for a pass's target is what tells passes apart. */
static void name_target(json_t *pass)
{
    size_t index;
    json_t *preview;
    json_array_foreach (json_object_get(pass, "previews"), index, preview) {
        if (json_string_length(json_object_get(preview, "name"))) {
            json_object_set(pass, "image_name", json_object_get(preview, "name"));
            return;
        }
    }
}

static double share_of(const struct walk *walk, const json_t *node, struct place place)
{
    const bool is_captured =
        !gg_node_is_undisturbed(node) && (place.has_own_clock || gg_node_is(node, "draw"));
    return 100 * gg_number_in(node, "gpu_ms") /
           (is_captured ? walk->captured_total_ms : walk->total_ms);
}

/* Adds an id, a draw count and a share to each node, and adds the node to its rankings. Returns the
 * number of draws in `nodes` and their descendants. */
static double visit(struct walk *walk, json_t *nodes, struct place place)
{
    double draws = 0;
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const bool is_pass = gg_node_is(node, "pass"), is_label = gg_node_is(node, "label");
        json_object_set_new(node, "id", json_integer(walk->next_id++));
        const struct place inner = {
            is_label ? json_copy(place.labels) : json_incref(place.labels),
            place.has_own_clock || is_pass || gg_node_is_undisturbed(node),
        };
        if (is_label)
            json_array_append(inner.labels, json_object_get(node, "name"));
        double inner_draws = visit(walk, json_object_get(node, "children"), inner);
        json_decref(inner.labels);
        /* A pass also counts the draws that have no node. */
        if (is_pass)
            inner_draws =
                fmax(inner_draws, gg_number_in(json_object_get(node, "details"), "draws"));
        json_object_set_new(node, "draw_count", gg_json_number(inner_draws));
        json_object_set_new(node, "share_pct", gg_json_number(share_of(walk, node, place)));
        name_target(node);
        mark_slowed(walk, node, is_slowed(node));
        add_to_ranking(walk, node, place.labels);
        add_to_pipeline(walk, node);
        draws += inner_draws + gg_node_is(node, "draw");
    }
    return draws;
}

struct cost {
    double ms; /* -1 if unknown, which sorts last */
    size_t position;
    json_t *entry;
};

/* Ties keep their order, which qsort() alone does not promise. */
static int costliest_first(const void *one, const void *other)
{
    const struct cost *a = one, *b = other;
    if (a->ms != b->ms)
        return a->ms > b->ms ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static bool sort_by_cost(json_t *list)
{
    size_t count = json_array_size(list);
    struct cost *costs = calloc(count + 1, sizeof *costs);
    if (!costs) {
        gg_fail_memory();
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_incref(json_array_get(list, i));
        costs[i] = (struct cost){fmax(gg_number_in(entry, "gpu_ms"), -1), i, entry};
    }
    qsort(costs, count, sizeof *costs, costliest_first);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(list, i, costs[i].entry);
    free(costs);
    return true;
}

bool gg_capture_rank(json_t *capture)
{
    json_t *tree = json_object_get(capture, "tree"), *submit;
    struct walk walk = {capture, json_object(), NAN, NAN, 1, false};
    size_t index;
    json_array_foreach (tree, index, submit) {
        walk.total_ms = gg_add_known(walk.total_ms, gg_number_in(submit, "gpu_ms"));
        walk.captured_total_ms = gg_add_known(walk.captured_total_ms, gg_node_captured_ms(submit));
    }
    json_object_update_new(
        capture, json_pack("{s:s, s:i, s:o, s:o}", "format", GG_CAPTURE_REPORT_FORMAT, "version",
                           GG_CAPTURE_REPORT_VERSION, "total_gpu_ms", gg_json_number(walk.total_ms),
                           "captured_gpu_ms", gg_json_number(walk.captured_total_ms)));
    gg_capture_add_remarks(capture);
    walk.has_two_clocks =
        json_is_string(json_object_get(json_object_get(capture, "remarks"), "captured_times"));
    for (size_t i = 0; i < GG_COUNT(lists); i++)
        json_object_set_new(capture, lists[i], json_array());
    const struct place top = {json_array(), false};
    visit(&walk, tree, top);
    json_decref(top.labels);
    json_decref(walk.pipelines);
    for (size_t i = 0; i < GG_COUNT(lists); i++) {
        if (!sort_by_cost(json_object_get(capture, lists[i])))
            return false;
    }
    return true;
}

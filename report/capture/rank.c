#include "report/capture/capture.h"

#include "common/base/error.h"
#include "common/tool/formats.h"
#include "common/tool/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *type, *list;
} rankings[] = {
    {"pass", "passes"},  {"dispatch", "passes"}, {"commands", "passes"},
    {"label", "labels"}, {"draw", "draws"},
};

struct walk {
    json_t *capture;
    double total_ms;
    json_int_t next_id;
};

static double time_of(const json_t *node)
{
    const json_t *time = json_object_get(node, "gpu_ms");
    return json_is_number(time) ? json_number_value(time) : NAN;
}

static bool has_type(const json_t *node, const char *type)
{
    return strcmp(json_string_value(json_object_get(node, "type")), type) == 0;
}

static void add_to_ranking(struct walk *walk, json_t *node, json_t *labels)
{
    for (size_t i = 0; i < GG_COUNT(rankings); i++) {
        if (!has_type(node, rankings[i].type))
            continue;
        json_t *entry = json_copy(node);
        json_object_del(entry, "children");
        json_object_set(entry, "within", labels);
        json_array_append_new(json_object_get(walk->capture, rankings[i].list), entry);
    }
}

/* Adds an id, a draw count and a share to each node, and adds the node to its ranking. `labels`
 * names the enclosing labels. Returns the number of draws in `nodes` and their descendants. */
static json_int_t visit(struct walk *walk, json_t *nodes, json_t *labels)
{
    json_int_t draws = 0;
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        json_object_set_new(node, "id", json_integer(walk->next_id++));
        json_t *inner_labels = has_type(node, "label") ? json_copy(labels) : json_incref(labels);
        if (inner_labels != labels)
            json_array_append(inner_labels, json_object_get(node, "name"));
        json_int_t inner_draws = visit(walk, json_object_get(node, "children"), inner_labels);
        json_decref(inner_labels);
        json_object_set_new(node, "draw_count", json_integer(inner_draws));
        json_object_set_new(node, "share_pct",
                            gg_json_number(100 * time_of(node) / walk->total_ms));
        add_to_ranking(walk, node, labels);
        draws += inner_draws + has_type(node, "draw");
    }
    return draws;
}

/* Untimed nodes sort last. Ties go by id, because qsort() is not stable. */
static int costliest_first(const void *one, const void *other)
{
    const json_t *a = *(json_t *const *)one, *b = *(json_t *const *)other;
    double difference = fmax(time_of(b), -1) - fmax(time_of(a), -1);
    if (difference == 0)
        difference = json_number_value(json_object_get(a, "id")) -
                     json_number_value(json_object_get(b, "id"));
    return (difference > 0) - (difference < 0);
}

static bool sort_by_cost(json_t *list)
{
    size_t count = json_array_size(list);
    json_t **items = calloc(count + 1, sizeof *items);
    if (!items) {
        gg_fail_memory();
        return false;
    }
    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(list, i));
    qsort(items, count, sizeof *items, costliest_first);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(list, i, items[i]);
    free(items);
    return true;
}

bool gg_capture_rank(json_t *capture)
{
    json_t *tree = json_object_get(capture, "tree"), *submit, *no_labels = json_array();
    struct walk walk = {.capture = capture, .total_ms = NAN, .next_id = 1};
    size_t index;
    json_array_foreach (tree, index, submit) {
        if (!isnan(time_of(submit)))
            walk.total_ms = fmax(walk.total_ms, 0) + time_of(submit);
    }
    json_object_update_new(capture,
                           json_pack("{sssisos[]s[]s[]}", "format", GG_CAPTURE_REPORT_FORMAT,
                                     "version", GG_CAPTURE_REPORT_VERSION, "total_gpu_ms",
                                     gg_json_number(walk.total_ms), "passes", "labels", "draws"));
    visit(&walk, tree, no_labels);
    json_decref(no_labels);
    return sort_by_cost(json_object_get(capture, "passes")) &&
           sort_by_cost(json_object_get(capture, "labels")) &&
           sort_by_cost(json_object_get(capture, "draws"));
}

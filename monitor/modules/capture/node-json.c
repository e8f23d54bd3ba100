#include "monitor/modules/capture/node-json.h"

#include "common/tool/json.h"
#include "monitor/modules/capture/counters.h"
#include "monitor/modules/queries/counts.h"

#include <stdio.h>
#include <string.h>

#define NAME_SIZE sizeof((struct gg_capture_node){0}.name)

static json_t *text_of(const char name[NAME_SIZE])
{
    char text[NAME_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)sizeof text - 1, name);
    return gg_json_text(text);
}

static void add_details(json_t *json, const struct gg_capture_node *node)
{
    static const char *const shapes[GG_SHAPES][3] = {
        [GG_SHAPE_QUEUE] = {"queue_family", "queue_index", "thread"},
        [GG_SHAPE_AREA] = {"width", "height"},
        [GG_SHAPE_VERTICES] = {"vertices", "instances"},
        [GG_SHAPE_INDICES] = {"indices", "instances"},
        [GG_SHAPE_DRAWS] = {"draws"},
        [GG_SHAPE_GROUPS] = {"groups_x", "groups_y", "groups_z"},
    };
    json_t *details = json_object();
    for (size_t i = 0; node->shape < GG_SHAPES && i < 3 && shapes[node->shape][i]; i++)
        json_object_set_new(details, shapes[node->shape][i], json_integer(node->details[i]));
    if (node->type == GG_NODE_PASS)
        json_object_set_new(details, "draws", json_integer(node->draw_count));
    if (json_object_size(details))
        json_object_set(json, "details", details);
    json_decref(details);
}

static void add_statistics(json_t *json, const struct gg_capture_node *node)
{
    json_t *statistics = json_object();
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++)
        json_object_set_new(statistics, strchr(gg_count_name(i), '.') + 1,
                            node->statistics[i] == GG_UNKNOWN_STATISTIC
                                ? json_null()
                                : gg_json_number((double)node->statistics[i]));
    json_object_set_new(json, "statistics", statistics);
}

GHashTable *gg_pipeline_numbers_create(void)
{
    return g_hash_table_new(g_int64_hash, g_int64_equal);
}

static void add_object(json_t *json, const struct gg_capture_node *node, GHashTable *numbers)
{
    const bool has_pipeline = node->type == GG_NODE_DRAW || node->type == GG_NODE_DISPATCH;
    if (has_pipeline && node->object) {
        if (!g_hash_table_contains(numbers, &node->object))
            g_hash_table_insert(numbers, (void *)&node->object,
                                GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
        json_object_set_new(
            json, "pipeline",
            json_integer(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &node->object))));
    }
    if (*node->object_name && (has_pipeline || node->type == GG_NODE_TRANSFER))
        json_object_set_new(json, has_pipeline ? "pipeline_name" : "image_name",
                            text_of(node->object_name));
}

json_t *gg_node_json(const struct gg_capture_node *node, GHashTable *pipeline_numbers)
{
    static const char *const types[GG_NODE_TYPES] = {
        [GG_NODE_SUBMIT] = "submit",     [GG_NODE_LABEL] = "label", [GG_NODE_PASS] = "pass",
        [GG_NODE_DISPATCH] = "dispatch", [GG_NODE_DRAW] = "draw",   [GG_NODE_COMMANDS] = "commands",
        [GG_NODE_TRANSFER] = "transfer",
    };
    json_t *name = node->type == GG_NODE_SUBMIT
                       ? json_sprintf("queue %u.%u", node->details[0], node->details[1])
                       : text_of(node->name);
    json_t *json = json_pack("{s:s, s:o, s:n, s:n}", "type", types[node->type], "name", name,
                             "start_ms", "gpu_ms");
    add_details(json, node);
    if (node->has_statistics)
        add_statistics(json, node);
    add_object(json, node, pipeline_numbers);
    gg_capture_add_counters(json, node);
    return json;
}

#include "hud/vulkan/queries/nodes.h"

#include <stdlib.h>

void gg_node_payload_release(struct gg_node_payload *payload)
{
    if (payload && --payload->references == 0)
        payload->destroy(payload);
}

struct gg_pending_node *gg_node_list_add(struct gg_node_list *list, enum gg_capture_node_type type,
                                         const char *command)
{
    if (list->count == GG_NODE_LIMIT) {
        list->dropped++;
        return NULL;
    }
    if (list->count == list->capacity) {
        const uint32_t capacity = GG_MIN(GG_MAX(2 * list->capacity, 16), GG_NODE_LIMIT);
        struct gg_pending_node *items =
            list->is_broken ? NULL : realloc(list->items, capacity * sizeof *items);
        list->is_broken = !items;
        if (!items)
            return NULL;
        list->items = items;
        list->capacity = capacity;
    }
    list->lacks_draws &= type != GG_NODE_PASS;
    struct gg_pending_node *node = &list->items[list->count++];
    *node = (struct gg_pending_node){.type = (uint8_t)type, .command = command};
    return node;
}

struct gg_pending_node *gg_node_list_add_unknown(struct gg_node_list *list, const char *command,
                                                 enum gg_query_problem problem)
{
    struct gg_pending_node *node = gg_node_list_add(list, GG_NODE_COMMANDS, command);
    if (node)
        node->problem = (uint8_t)problem;
    return node;
}

static void note_missing_draws(struct gg_node_list *list, enum gg_query_problem problem)
{
    struct gg_pending_node *node =
        list->lacks_draws ? NULL : gg_node_list_add_unknown(list, "draws", problem);
    if (node)
        node->is_detail = true;
    list->lacks_draws = true;
}

static bool has_room_for_draws(const struct gg_node_list *list)
{
    return list->earlier + list->count < GG_DRAW_NODE_LIMIT;
}

bool gg_node_list_admit_draw(struct gg_node_list *list)
{
    if (has_room_for_draws(list))
        return true;
    note_missing_draws(list, GG_QUERY_NODE_LIMIT);
    return false;
}

bool gg_node_list_drop_empty_label(struct gg_node_list *list, enum gg_capture_level level)
{
    const bool is_empty =
        list->count && !list->dropped && list->items[list->count - 1].type == GG_NODE_LABEL;
    if (!is_empty || (level == GG_LEVEL_DRAWS && has_room_for_draws(list)))
        return false;
    list->count--;
    return true;
}

/* False if a list at `level` is to have no copy of the node. */
static bool admit(struct gg_node_list *list, enum gg_capture_level level,
                  const struct gg_pending_node *node)
{
    if (node->type == GG_NODE_LABEL_END)
        return !gg_node_list_drop_empty_label(list, level);
    return !node->is_detail || (level == GG_LEVEL_DRAWS &&
                                (node->type == GG_NODE_PREVIEW || gg_node_list_admit_draw(list)));
}

void gg_node_list_append(struct gg_node_list *list, enum gg_capture_level level,
                         const struct gg_node_list *source, enum gg_capture_level source_level,
                         struct gg_query_counts before)
{
    list->dropped += source->dropped;
    for (uint32_t i = 0; i < source->count; i++) {
        const struct gg_pending_node *original = &source->items[i];
        struct gg_pending_node *node =
            admit(list, level, original) ? gg_node_list_add(list, original->type, NULL) : NULL;
        if (!node)
            continue;
        *node = *original;
        if (node->payload)
            node->payload->references++;
        node->begin += node->begin ? before.timestamps : 0;
        node->end += node->end ? before.timestamps : 0;
        node->first_statistics += before.statistics;
        node->first_counters += before.counters;
        node->draw_count += node->type == GG_NODE_LABEL_END ? before.pass_draws : 0;
        if (node->type == GG_NODE_PASS && node->draw_count && source_level < level)
            note_missing_draws(list, GG_QUERY_NOT_REPLAYED);
    }
}

void gg_node_list_fit(struct gg_node_list *list, uint32_t earlier)
{
    if (earlier + list->count <= GG_DRAW_NODE_LIMIT)
        return;
    struct gg_node_list fitted = {.earlier = earlier};
    gg_node_list_append(&fitted, GG_LEVEL_DRAWS, list, GG_LEVEL_DRAWS, (struct gg_query_counts){0});
    fitted.is_broken |= list->is_broken;
    gg_node_list_clear(list);
    *list = fitted;
}

/* No query lies between the two parts, so their ranges of queries are adjacent. */
static void extend_pass(struct gg_pending_node *pass, const struct gg_pending_node *part)
{
    pass->end = part->end;
    pass->draw_count += part->draw_count;
    pass->has_mesh |= part->has_mesh;
    pass->statistics_count += part->statistics_count;
    if (!pass->counters_count)
        pass->first_counters = part->first_counters;
    pass->counters_count += part->counters_count;
    gg_keep_first_problem(&pass->problem, part->problem);
    gg_keep_first_problem(&pass->counters_problem, part->counters_problem);
}

/* For a pass with a part in a command buffer that has no nodes. */
static void mark_incomplete(struct gg_pending_node *pass)
{
    gg_keep_first_problem(&pass->problem, GG_QUERY_SUSPENDED);
    gg_keep_first_problem(&pass->counters_problem, GG_QUERY_SUSPENDED);
}

void gg_node_list_join_passes(struct gg_node_list *list)
{
    struct gg_pending_node *pass = NULL;
    bool suspended = false;
    uint32_t count = 0, earlier_draws = 0; /* in the chain's parts that have ended */
    for (uint32_t i = 0; i <= list->count; i++) {
        const struct gg_pending_node *node = i < list->count ? &list->items[i] : NULL;
        const bool resumes = node && node->type == GG_NODE_PASS && node->continues;
        const bool is_label =
            node && (node->type == GG_NODE_LABEL || node->type == GG_NODE_LABEL_END);
        if (suspended && !is_label) {
            suspended = false;
            if (resumes) {
                extend_pass(pass, node);
                continue;
            }
            /* This takes the place of the PASS_END that was left out. */
            list->items[count++] = (struct gg_pending_node){.type = GG_NODE_PASS_END};
            mark_incomplete(pass);
            earlier_draws = 0;
        }
        if (!node)
            break;
        if (pass && node->type == GG_NODE_PASS_END && node->continues) {
            suspended = true;
            earlier_draws = pass->draw_count;
            continue;
        }
        struct gg_pending_node *kept = &list->items[count++];
        *kept = *node;
        if (kept->type == GG_NODE_LABEL_END)
            kept->draw_count += earlier_draws;
        if (kept->type == GG_NODE_PASS_END)
            earlier_draws = 0;
        if (kept->type == GG_NODE_PASS)
            pass = kept;
        if (resumes)
            mark_incomplete(kept);
    }
    list->count = count;
}

void gg_node_list_clear(struct gg_node_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        gg_node_payload_release(list->items[i].payload);
    free(list->items);
    *list = (struct gg_node_list){0};
}

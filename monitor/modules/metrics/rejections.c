/* Tells the user, once for each reason, when a rule or a known fault leaves a metric unknown. */
#include "common/base/text.h"
#include "common/tool/message.h"
#include "monitor/game/module.h"

#include <glib.h>
#include <string.h>

struct rejections_state {
    GHashTable *explained; /* the reasons; NULL before the first */
};

/* Such a reason ends in the metric file's section, and has no status of its own. */
static bool is_rejected(const struct gpugauge_value *value)
{
    return (value->status == GPUGAUGE_GAP && strstr(value->reason, " [rule ")) ||
           (value->status == GPUGAUGE_FAILED && strstr(value->reason, " [fault "));
}

static void explain_rejections(struct gg_game *game, void *state, const struct gg_frame *frame,
                               const struct gpugauge_value *values)
{
    (void)frame;
    struct rejections_state *self = state;
    const struct gg_game_metrics *metrics = game->metrics;
    for (size_t i = 0; i < metrics->chosen_count; i++) {
        const struct gpugauge_value *value = &values[i];
        if (!value->reason || !is_rejected(value))
            continue;
        if (!self->explained)
            self->explained = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        if (g_hash_table_contains(self->explained, value->reason))
            continue;
        g_hash_table_add(self->explained, g_strdup(value->reason));
        char names[400] = "";
        for (size_t j = i; j < metrics->chosen_count; j++) {
            if (values[j].reason == value->reason)
                gg_append(names, sizeof names, "%s%s", *names ? ", " : "", metrics->names[j]);
        }
        gg_message("no %s: %s%s%s", names, value->reason, value->fix ? "; fix: " : "",
                   value->fix ? value->fix : "");
    }
}

static void detach(struct gg_game *game, void *state)
{
    (void)game;
    g_clear_pointer(&((struct rejections_state *)state)->explained, g_hash_table_unref);
}

const struct gg_module gg_rejections_module = {
    .state_size = sizeof(struct rejections_state),
    .frame = explain_rejections,
    .detach = detach,
};

/* Selects a game's metrics, and tells the user why any of them cannot be measured. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/message.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

struct metrics_state {
    char from_settings[GG_ITEM_SIZE]; /* `ctl set` overrides this set until the setting changes */
    bool configured;
    bool gpu_explained;
    const struct gpugauge_gpu *explained_gpu;
    char permissions_reported_for[GG_ITEM_SIZE];
};

static int check_set(const char *value, struct gpugauge_catalog *catalog)
{
    return gpugauge_catalog_find_set(catalog, value) ? 0 : -1;
}

static const struct gg_option options[] = {
    {"metrics.set", "set", "NAME", "the metric set to show and log", .check = check_set},
    {"metrics.metrics", "metrics", "A,B", "these metrics: alone, or after those of --set",
     .check = gg_check_metric_list},
    {"metrics.gpu", "gpu", "ID", "read this GPU's counters, whichever the game renders on",
     .check = NULL},
};

static int prepare(struct gg_session *session)
{
    const char *root = gg_settings_text(&session->settings, "root", NULL);
    const char *gpu = gg_settings_text(&session->settings, "metrics.gpu", NULL);
    if (!root && !gpu)
        return 0;
    struct gpugauge_machine *machine = gpugauge_machine_create(root);
    bool found = machine && (!gpu || gpugauge_machine_find_gpu(machine, gpu));
    gpugauge_machine_destroy(machine);
    return found ? 0 : -1;
}

static void configure(struct gg_game *game, void *state)
{
    struct metrics_state *self = state;
    bool has_list = *gg_settings_text(&game->settings, "metrics.metrics", "");
    const char *set = gg_settings_text(&game->settings, "metrics.set", has_list ? "" : "default");
    if (self->configured && strcmp(set, self->from_settings) == 0)
        return;
    self->configured = true;
    snprintf(self->from_settings, sizeof self->from_settings, "%s", set);
    snprintf(game->set, sizeof game->set, "%s", set);
    gg_lower(game->set);
}

static void request_metrics(struct gg_game *game, void *state, struct gg_game_metrics *metrics)
{
    (void)state;
    if ((*game->set && gg_game_metrics_add_set(metrics, game->set) < 0) ||
        gg_game_metrics_add_list(metrics,
                                 gg_settings_text(&game->settings, "metrics.metrics", NULL)) < 0)
        gg_message("%s", gpugauge_last_error());
    else
        metrics->demanded = g_strdup(gg_settings_text(&game->settings, "metrics.metrics", NULL));
    metrics->chosen_count = metrics->count;
}

static void explain_missing_gpu(const struct gg_game *game)
{
    const struct gg_device *device = gg_game_device(game);
    const char *chosen = gg_settings_text(&game->settings, "metrics.gpu", NULL);
    if (chosen)
        gg_message("%s has no GPU counters: there is no GPU '%s'", game->program, chosen);
    else if (device && device->flags & GG_DEVICE_SOFTWARE)
        gg_message("%s renders in software, on %s: there are no GPU counters", game->program,
                   device->name);
    else if (gpugauge_machine_gpu_count(game->machine) == 0)
        gg_message("%s has no GPU counters: the kernel shows no GPU", game->program);
    else
        gg_message("%s has no GPU counters: cannot tell which GPU %s; --gpu names it",
                   game->program, device ? "it renders on" : "it uses");
}

static bool same_text(const char *one, const char *other)
{
    return strcmp(one ? one : "", other ? other : "") == 0;
}

static bool needs_same_permission(const struct gpugauge_value *one,
                                  const struct gpugauge_value *other)
{
    return other->status == GPUGAUGE_PERMISSION && same_text(one->fix, other->fix);
}

/* Reports the metrics that lack a permission, with one message for each distinct fix. */
static void explain_permissions(struct gg_game_metrics *metrics)
{
    enum {
        MAX_NAMED = 4
    };
    struct gpugauge_value *values = metrics->frame_values;
    for (size_t i = 0; i < metrics->chosen_count; i++)
        gpugauge_sampler_describe(metrics->sampler, i, &values[i]);
    for (size_t i = 0; i < metrics->chosen_count; i++) {
        if (values[i].status != GPUGAUGE_PERMISSION)
            continue;
        const struct gpugauge_value first = values[i];
        char names[400] = "";
        size_t count = 0;
        for (size_t j = i; j < metrics->chosen_count; j++) {
            if (!needs_same_permission(&first, &values[j]))
                continue;
            values[j].status = GPUGAUGE_NOT_SAMPLED;
            if (count++ < MAX_NAMED)
                gg_append(names, sizeof names, "%s%s", *names ? ", " : "", metrics->names[j]);
        }
        if (count > MAX_NAMED)
            gg_append(names, sizeof names, " and %zu more", count - MAX_NAMED);
        gg_message(first.fix ? "a permission would add %s: %s\n  fix: %s"
                             : "a permission would add %s: %s",
                   names, first.reason, first.fix);
    }
}

static void metrics_started(struct gg_game *game, void *state)
{
    struct metrics_state *self = state;
    bool new_gpu = !self->gpu_explained || self->explained_gpu != game->metrics->gpu;
    const struct gpugauge_gpu *gpu = game->metrics->gpu;
    if (new_gpu && gpu)
        gg_message("measuring %s on %s (%s)", game->program, gpugauge_gpu_id(gpu),
                   gpugauge_gpu_name(gpu));
    else if (new_gpu)
        explain_missing_gpu(game);
    if (new_gpu || strcmp(self->permissions_reported_for, game->set) != 0)
        explain_permissions(game->metrics);
    self->gpu_explained = true;
    self->explained_gpu = gpu;
    memcpy(self->permissions_reported_for, game->set, sizeof game->set);
}

static const struct gpugauge_set *next_set(const struct gpugauge_catalog *catalog, const char *name)
{
    size_t count = gpugauge_catalog_set_count(catalog);
    for (size_t i = 0; i + 1 < count; i++) {
        if (strcmp(gpugauge_set_name(gpugauge_catalog_set_at(catalog, i)), name) == 0)
            return gpugauge_catalog_set_at(catalog, i + 1);
    }
    return gpugauge_catalog_set_at(catalog, 0);
}

static int switch_set(struct gg_game *game, void *state, const char *argument)
{
    (void)state;
    if (!*argument)
        return gg_fail(EINVAL, "set needs a set's name, or next");
    struct gpugauge_catalog *catalog = gg_settings_create_catalog(&game->settings);
    if (!catalog)
        return -1;
    const struct gpugauge_set *set = strcmp(argument, "next") == 0
                                         ? next_set(catalog, game->set)
                                         : gpugauge_catalog_find_set(catalog, argument);
    if (set) {
        snprintf(game->set, sizeof game->set, "%s", gpugauge_set_name(set));
        gg_game_invalidate_metrics(game);
        gg_game_notify(game, "metric set: %s", game->set);
    }
    gpugauge_catalog_destroy(catalog);
    return set ? 0 : -1;
}

static const struct gg_action actions[] = {
    {"set", "NAME|next", "switch the metric set; a running log keeps its columns", switch_set},
};

const struct gg_module gg_metrics_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct metrics_state),
    .prepare = prepare,
    .configure = configure,
    .request_metrics = request_metrics,
    .metrics_started = metrics_started,
};

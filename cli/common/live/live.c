#include "cli/common/live/live.h"

#include "backends/core/gpu.h"
#include "backends/drm/gpu-users.h"
#include "cli/common/live/autosuspend.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "common/tool/signals.h"
#include "monitor/server/control-client.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_SNAPSHOT_DELAY (300 * GG_MILLISECOND)
#define FLUSH_TIMEOUT (100 * GG_MILLISECOND)
#define GAME_TIMEOUT_MS 200
#define BUSY_PCT 1

/* What one sampler measures: a GPU, or the host if `gpu` is NULL. */
struct live_scope {
    const struct gpugauge_gpu *gpu;
    struct gpugauge_sampler *sampler;
    struct gpugauge_value *values;
    struct gg_gpu_users *processes;
    struct gg_autosuspend autosuspend;
    bool paused;
};

struct gg_live {
    struct gpugauge_machine *machine;
    struct gpugauge_catalog *catalog;
    struct live_scope *scopes; /* the host first */
    size_t scope_count;
    uint64_t interval_ns, previous_ns, due_ns;
    int signals;
};

static bool add_requested_metrics(struct gpugauge_sampler *sampler,
                                  const struct gg_live_options *options)
{
    static const char *const default_sets[] = {"default", "sensors", "memory"};
    bool added = !options->set || gpugauge_sampler_add_set(sampler, options->set) == 0;
    g_autofree char *names = g_strdup(options->metrics);
    for (char *remaining = names, *name; added && (name = gg_next_item(&remaining, ", "));)
        added = gpugauge_sampler_add_metric(sampler, name) >= 0;
    if (options->set || options->metrics)
        return added;
    for (size_t i = 0; i < GG_COUNT(default_sets); i++)
        added &= gpugauge_sampler_add_set(sampler, default_sets[i]) == 0;
    return added && gpugauge_sampler_add_metric(sampler, "ram_total_mib") >= 0;
}

static bool is_named(const struct gg_live_options *options, const char *metric)
{
    g_autofree char *names = g_strdup(options->metrics);
    for (char *remaining = names, *name; (name = gg_next_item(&remaining, ", "));) {
        if (g_ascii_strcasecmp(name, metric) == 0)
            return true;
    }
    return false;
}

/* Gives the host the metrics that need no GPU, and each GPU the others. Metrics that need a game
 * are left out, because the game's monitor reports them. */
static bool distribute_metrics(struct gg_live *live, const struct gg_live_options *options)
{
    struct gpugauge_sampler *all = gpugauge_sampler_create(live->machine, NULL, live->catalog);
    bool prepared =
        all && add_requested_metrics(all, options) && gpugauge_sampler_prepare(all) == 0;
    for (size_t i = 0; prepared && i < gpugauge_sampler_metric_count(all); i++) {
        const char *name = gpugauge_metric_name(gpugauge_sampler_metric_at(all, i));
        struct gpugauge_value value;
        gpugauge_sampler_describe(all, i, &value);
        if (value.status == GPUGAUGE_NEEDS_GAME || gg_starts_with(name, "game_"))
            continue;
        bool is_host_metric = value.status == GPUGAUGE_OK || gg_starts_with(name, "cpu_");
        for (size_t k = 0; k < live->scope_count; k++) {
            if (is_host_metric == (k == 0))
                (is_named(options, name)
                     ? gpugauge_sampler_demand_metric
                     : gpugauge_sampler_add_metric)(live->scopes[k].sampler, name);
        }
    }
    gpugauge_sampler_destroy(all);
    return prepared;
}

static bool add_scope(struct gg_live *live, const struct gpugauge_gpu *gpu)
{
    struct live_scope *scope = &live->scopes[live->scope_count++];
    scope->gpu = gpu;
    scope->sampler = gpugauge_sampler_create(live->machine, gpu, live->catalog);
    scope->processes = gpu ? gg_gpu_users_create(gpu, live->interval_ns) : NULL;
    scope->values = calloc(gpugauge_catalog_metric_count(live->catalog), sizeof *scope->values);
    if (!scope->values)
        gg_fail_memory();
    return scope->sampler && scope->values && (scope->processes || !gpu) &&
           gpugauge_sampler_keep_history(scope->sampler, 2 * live->interval_ns) == 0;
}

static bool start(struct gg_live *live, const struct gg_live_options *options)
{
    live->machine = gpugauge_machine_create(options->root);
    if (!live->machine)
        return false;
    const struct gpugauge_gpu *only = NULL;
    if (options->gpu && !(only = gpugauge_machine_find_gpu(live->machine, options->gpu)))
        return false;
    size_t gpu_count = gpugauge_machine_gpu_count(live->machine);
    live->scopes = calloc(gpu_count + 1, sizeof *live->scopes);
    if (!live->scopes) {
        gg_fail_memory();
        return false;
    }
    bool started = add_scope(live, NULL);
    for (size_t i = 0; started && i < gpu_count; i++) {
        const struct gpugauge_gpu *gpu = gpugauge_machine_gpu_at(live->machine, i);
        started = (only && gpu != only) || add_scope(live, gpu);
    }
    started = started && distribute_metrics(live, options);
    for (size_t i = 0; started && i < live->scope_count; i++) {
        started = gpugauge_sampler_start(live->scopes[i].sampler) == 0;
        gpugauge_sampler_flush(live->scopes[i].sampler, FLUSH_TIMEOUT);
    }
    return started;
}

struct gg_live *gg_live_create(const struct gg_live_options *options)
{
    struct gg_live *live = calloc(1, sizeof *live);
    if (!live || !(live->catalog = gg_load_catalog(options->metric_file))) {
        free(live);
        return NULL;
    }
    live->interval_ns = options->interval_ns;
    live->signals = gg_signals_watch();
    if (live->signals < 0 || !start(live, options)) {
        gg_message("%s", gpugauge_last_error());
        gg_live_destroy(live);
        return NULL;
    }
    live->previous_ns = gpugauge_now_ns();
    live->due_ns = live->previous_ns + GG_MIN(live->interval_ns, FIRST_SNAPSHOT_DELAY);
    return live;
}

void gg_live_destroy(struct gg_live *live)
{
    if (!live)
        return;
    for (size_t i = 0; i < live->scope_count; i++) {
        gpugauge_sampler_destroy(live->scopes[i].sampler);
        gg_gpu_users_destroy(live->scopes[i].processes);
        free(live->scopes[i].values);
    }
    free(live->scopes);
    gpugauge_catalog_destroy(live->catalog);
    gpugauge_machine_destroy(live->machine);
    if (live->signals >= 0)
        close(live->signals);
    free(live);
}

const struct gpugauge_catalog *gg_live_catalog(const struct gg_live *live)
{
    return live->catalog;
}

bool gg_live_is_due(const struct gg_live *live)
{
    return gpugauge_now_ns() >= live->due_ns;
}

bool gg_live_wait(const struct gg_live *live, int other, uint64_t deadline_ns)
{
    return !gg_signals_wait_for_stop(live->signals, other, GG_MIN(deadline_ns, live->due_ns));
}

const char *gg_live_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double gg_live_value(const json_t *owner, const char *metric)
{
    const json_t *entry = json_object_get(json_object_get(owner, "metrics"), metric);
    const json_t *value = json_object_get(entry, "value");
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static json_t *metrics_json(struct live_scope *scope, uint64_t begin_ns, uint64_t end_ns)
{
    json_t *metrics = json_object();
    gpugauge_sampler_flush(scope->sampler, FLUSH_TIMEOUT);
    gpugauge_sampler_read(scope->sampler, begin_ns, end_ns, scope->values);
    for (size_t i = 0; i < gpugauge_sampler_metric_count(scope->sampler); i++) {
        const struct gpugauge_metric *metric = gpugauge_sampler_metric_at(scope->sampler, i);
        json_object_set_new(metrics, gpugauge_metric_name(metric),
                            gg_json_reading(metric, &scope->values[i]));
    }
    return metrics;
}

static json_t *processes_json(struct gg_gpu_users *processes, bool *busy)
{
    json_t *list = json_array();
    gg_gpu_users_update(processes);
    const struct gg_gpu_user *process;
    for (size_t i = 0; (process = gg_gpu_users_at(processes, i)); i++) {
        *busy |= process->load_pct >= BUSY_PCT || process->video_pct >= BUSY_PCT;
        json_array_append_new(list,
                              json_pack("{sisos{s{so}s{so}s{so}s{so}}}", "pid", process->pid,
                                        "program", gg_json_text(process->name), "metrics",
                                        "gpu_load_pct", "value", gg_json_number(process->load_pct),
                                        "video_pct", "value", gg_json_number(process->video_pct),
                                        "vram_mib", "value", gg_json_number(process->vram_mib),
                                        "gtt_mib", "value", gg_json_number(process->gtt_mib)));
    }
    return list;
}

static bool can_sleep(const struct gpugauge_gpu *gpu, struct gg_io *io)
{
    char control[16];
    return !gpu->primary && !io->root &&
           gg_io_read_line(io, control, sizeof control, "%s/power/control", gpu->device_path) &&
           strcmp(control, "auto") == 0;
}

static bool has_game(json_t *games, const struct gpugauge_gpu *gpu)
{
    size_t index;
    json_t *game;
    json_array_foreach (games, index, game) {
        if (strcmp(gg_live_text(game, "gpu"), gpu->id) == 0 &&
            json_is_true(json_object_get(game, "drawing")))
            return true;
    }
    return false;
}

static json_t *gpu_json(struct live_scope *scope, json_t *metrics, json_t *games)
{
    const struct gpugauge_gpu *gpu = scope->gpu;
    struct gg_io io = {.root = gpu->machine->root};
    bool asleep = gg_gpu_is_asleep(gpu, &io), busy = has_game(games, gpu);
    const char *state = asleep ? "asleep" : scope->paused ? "resting" : "awake";
    json_t *processes =
        asleep || scope->paused ? json_array() : processes_json(scope->processes, &busy);
    json_t *entry =
        json_pack("{sssoss?sssoss?so}", "id", gpu->id, "name", gg_json_text(gpu->name), "driver",
                  gpugauge_gpu_driver(gpu), "state", state, "metrics", metrics, "caveat",
                  gg_gpu_users_caveat(scope->processes), "processes", processes);
    busy |= !scope->paused && gg_live_value(entry, "gpu_load_pct") >= BUSY_PCT;
    scope->paused =
        can_sleep(gpu, &io) &&
        gg_autosuspend_should_pause(&scope->autosuspend, gpugauge_now_ns(), asleep, busy);
    gpugauge_sampler_set_idle(scope->sampler, scope->paused);
    gg_gpu_users_set_idle(scope->processes, scope->paused);
    return entry;
}

/* The attached games, without the metrics that the host or a GPU already shows. */
static json_t *games_json(const struct gg_live *live)
{
    json_t *answer = live->machine->root ? NULL : gg_control_list(NULL, GAME_TIMEOUT_MS);
    json_t *games = answer ? json_incref(json_object_get(answer, "games")) : json_array(), *game;
    json_decref(answer);
    size_t index;
    json_array_foreach (games, index, game) {
        for (size_t i = 0; i < live->scope_count; i++) {
            const struct gpugauge_sampler *sampler = live->scopes[i].sampler;
            for (size_t k = 0; k < gpugauge_sampler_metric_count(sampler); k++)
                json_object_del(json_object_get(game, "metrics"),
                                gpugauge_metric_name(gpugauge_sampler_metric_at(sampler, k)));
        }
    }
    return games;
}

json_t *gg_live_snapshot(struct gg_live *live)
{
    uint64_t end_ns = gpugauge_now_ns();
    uint64_t begin_ns = GG_MAX(live->previous_ns, end_ns - GG_MIN(end_ns, 2 * live->interval_ns));
    live->previous_ns = end_ns;
    live->due_ns = end_ns + live->interval_ns;

    json_t *games = games_json(live), *gpus = json_array();
    for (size_t i = 1; i < live->scope_count; i++) {
        struct live_scope *scope = &live->scopes[i];
        json_array_append_new(gpus, gpu_json(scope, metrics_json(scope, begin_ns, end_ns), games));
    }
    return json_pack("{s{so}soso}", "host", "metrics", metrics_json(live->scopes, begin_ns, end_ns),
                     "gpus", gpus, "games", games);
}

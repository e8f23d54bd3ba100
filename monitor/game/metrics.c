#include "monitor/game/metrics.h"

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "monitor/config/settings.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gg_game_metrics *gg_game_metrics_create(struct gpugauge_catalog *catalog)
{
    if (!catalog)
        return NULL;
    struct gg_game_metrics *metrics = calloc(1, sizeof *metrics);
    if (!metrics) {
        gpugauge_catalog_destroy(catalog);
        gg_fail_memory();
        return NULL;
    }
    metrics->catalog = catalog;
    metrics->held_gpu_busy = metrics->held_gpu_load = -1;
    return metrics;
}

void gg_game_metrics_destroy(struct gg_game_metrics *metrics)
{
    if (!metrics)
        return;
    gpugauge_sampler_destroy(metrics->sampler);
    gpugauge_catalog_destroy(metrics->catalog);
    for (size_t i = 0; i < metrics->count; i++)
        free(metrics->names[i]);
    free(metrics->names);
    g_free(metrics->demanded);
    free(metrics->definitions);
    free(metrics->items);
    free(metrics->frame_values);
    free(metrics->recent_values);
    free(metrics);
}

int gg_game_metrics_find(const struct gg_game_metrics *metrics, const char *name)
{
    for (size_t i = 0; i < metrics->count; i++) {
        if (strcmp(metrics->names[i], name) == 0)
            return (int)i;
    }
    return -1;
}

int gg_game_metrics_add(struct gg_game_metrics *metrics, const char *name)
{
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(metrics->catalog, name);
    if (!metric)
        return -1;
    name = gpugauge_metric_name(metric);
    int index = gg_game_metrics_find(metrics, name);
    if (index >= 0)
        return index;
    char **names = gg_grow(metrics->names, metrics->count, sizeof *names);
    if (!names)
        return gg_fail_memory();
    metrics->names = names;
    names[metrics->count] = strdup(name);
    return names[metrics->count] ? (int)metrics->count++ : gg_fail_memory();
}

int gg_game_metrics_define(struct gg_game_metrics *metrics, const char *name, const char *formula)
{
    if (gpugauge_catalog_define(metrics->catalog, name, formula) < 0)
        return -1;
    char *all;
    if (asprintf(&all, "%s%s=%s\n", metrics->definitions ? metrics->definitions : "", name,
                 formula) < 0)
        return gg_fail_memory();
    free(metrics->definitions);
    metrics->definitions = all;
    return gg_game_metrics_add(metrics, name);
}

int gg_game_metrics_add_list(struct gg_game_metrics *metrics, const char *names)
{
    g_autofree char *copy = g_strdup(names);
    for (char *rest = copy, *name; (name = gg_next_item(&rest, ","));) {
        if (gg_game_metrics_add(metrics, name) < 0)
            return -1;
    }
    return 0;
}

int gg_game_metrics_add_set(struct gg_game_metrics *metrics, const char *name)
{
    const struct gpugauge_set *set = gpugauge_catalog_find_set(metrics->catalog, name);
    if (!set)
        return -1;
    for (size_t i = 0; i < gpugauge_set_metric_count(set); i++) {
        const struct gpugauge_metric *metric = gpugauge_set_metric_at(set, i);
        if (gpugauge_set_has_for_gpu(set, metric, metrics->gpu) &&
            gg_game_metrics_add(metrics, gpugauge_metric_name(metric)) < 0)
            return -1;
    }
    return 0;
}

void gg_game_metrics_hold_gpu_busy(struct gg_game_metrics *metrics)
{
    metrics->held_gpu_load = gg_game_metrics_add(metrics, "game_gpu_load_pct");
    if (metrics->held_gpu_load >= 0)
        metrics->held_gpu_busy =
            gg_game_metrics_define(metrics, "gpu_busy_ms", "game_gpu_load_pct / 100 * frame_ms");
}

bool gg_game_metrics_equal(const struct gg_game_metrics *one, const struct gg_game_metrics *other)
{
    bool same = one->count == other->count && one->chosen_count == other->chosen_count &&
                g_strcmp0(one->demanded, other->demanded) == 0 &&
                strcmp(one->definitions ? one->definitions : "",
                       other->definitions ? other->definitions : "") == 0;
    for (size_t i = 0; same && i < one->count; i++)
        same = strcmp(one->names[i], other->names[i]) == 0;
    return same;
}

int gg_game_metrics_start(struct gg_game_metrics *metrics, const struct gpugauge_machine *machine,
                          int32_t pid)
{
    metrics->items = calloc(metrics->count + 1, sizeof *metrics->items);
    metrics->frame_values = calloc(metrics->count + 1, sizeof *metrics->frame_values);
    metrics->recent_values = calloc(metrics->count + 1, sizeof *metrics->recent_values);
    if (!metrics->items || !metrics->frame_values || !metrics->recent_values)
        return gg_fail_memory();
    metrics->sampler = gpugauge_sampler_create(machine, metrics->gpu, metrics->catalog);
    if (!metrics->sampler || (pid > 0 && gpugauge_sampler_set_process(metrics->sampler, pid) < 0))
        return -1;
    for (size_t i = 0; i < metrics->count; i++) {
        if (gpugauge_sampler_add_metric(metrics->sampler, metrics->names[i]) < 0)
            return -1;
        metrics->items[i] = gpugauge_sampler_metric_at(metrics->sampler, i);
    }
    g_autofree char *demanded = g_strdup(metrics->demanded);
    for (char *rest = demanded, *name; (name = gg_next_item(&rest, ","));)
        gpugauge_sampler_demand_metric(metrics->sampler, name);
    if (gpugauge_sampler_start(metrics->sampler) < 0)
        return -1;
    metrics->number_slot = gpugauge_sampler_feed_slot(metrics->sampler, "frame.number");
    metrics->pixels_slot = gpugauge_sampler_feed_slot(metrics->sampler, "frame.pixels");
    metrics->abs_error_slot =
        gpugauge_sampler_feed_slot(metrics->sampler, "frame.abs_animation_error_ns");
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        metrics->field_slots[i] =
            gpugauge_sampler_feed_slot(metrics->sampler, gg_fields[i].counter);
    return 0;
}

static void feed_counter(struct gpugauge_sampler *sampler, int slot, double number,
                         const char *missing_reason)
{
    if (missing_reason)
        gpugauge_sampler_feed_absence(sampler, slot, GPUGAUGE_UNSUPPORTED, missing_reason);
    else if (isnan(number))
        gpugauge_sampler_feed_absence(sampler, slot, GPUGAUGE_GAP,
                                      "it was not measured in this frame");
    else
        gpugauge_sampler_feed_number(sampler, slot, number);
}

void gg_game_metrics_feed(struct gg_game_metrics *metrics, const struct gg_frame *frame,
                          const char *const missing_reasons[GG_FIELD_COUNT])
{
    const double pixels = (double)frame->width * frame->height;
    feed_counter(metrics->sampler, metrics->number_slot, (double)frame->number, NULL);
    feed_counter(metrics->sampler, metrics->pixels_slot, pixels > 0 ? pixels : NAN, NULL);
    feed_counter(metrics->sampler, metrics->abs_error_slot,
                 fabs(frame->animation_error_ms) * (double)GG_MILLISECOND,
                 missing_reasons[GG_FIELD_ANIMATION_ERROR]);
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        feed_counter(metrics->sampler, metrics->field_slots[i],
                     frame->fields[i] * gg_fields[i].counter_scale, missing_reasons[i]);
    gpugauge_sampler_feed_frame(metrics->sampler, frame->begin_ns, frame->end_ns);
}

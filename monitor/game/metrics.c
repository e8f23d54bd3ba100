#include "monitor/game/metrics.h"

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "monitor/config/settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const fed_names[GG_FED_COUNTERS] = {
    [GG_FED_COUNT] = "frame.count",          [GG_FED_NUMBER] = "frame.number",
    [GG_FED_TIME] = "frame.time_ns",         [GG_FED_CPU_BUSY] = "frame.cpu_busy_ns",
    [GG_FED_GPU_BUSY] = "frame.gpu_busy_ns", [GG_FED_GPU_SPAN] = "frame.gpu_span_ns",
    [GG_FED_PIXELS] = "frame.pixels",
};

struct gg_meter *gg_meter_create(struct gpugauge_catalog *catalog)
{
    if (!catalog)
        return NULL;
    struct gg_meter *meter = calloc(1, sizeof *meter);
    if (!meter) {
        gpugauge_catalog_destroy(catalog);
        gg_fail_memory();
        return NULL;
    }
    meter->catalog = catalog;
    meter->held_gpu_busy = meter->held_gpu_load = -1;
    return meter;
}

void gg_meter_destroy(struct gg_meter *meter)
{
    if (!meter)
        return;
    gpugauge_sampler_destroy(meter->sampler);
    gpugauge_catalog_destroy(meter->catalog);
    for (size_t i = 0; i < meter->count; i++)
        free(meter->names[i]);
    free(meter->names);
    free(meter->definitions);
    free(meter->metrics);
    free(meter->frame_values);
    free(meter->recent_values);
    free(meter);
}

int gg_meter_find(const struct gg_meter *meter, const char *name)
{
    for (size_t i = 0; i < meter->count; i++) {
        if (strcmp(meter->names[i], name) == 0)
            return (int)i;
    }
    return -1;
}

int gg_meter_add(struct gg_meter *meter, const char *name)
{
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(meter->catalog, name);
    if (!metric)
        return -1;
    name = gpugauge_metric_name(metric);
    int index = gg_meter_find(meter, name);
    if (index >= 0)
        return index;
    char **names = gg_grow(meter->names, meter->count, sizeof *names);
    if (!names)
        return gg_fail_memory();
    meter->names = names;
    names[meter->count] = strdup(name);
    return names[meter->count] ? (int)meter->count++ : gg_fail_memory();
}

int gg_meter_define(struct gg_meter *meter, const char *name, const char *formula)
{
    if (gpugauge_catalog_define(meter->catalog, name, formula) < 0)
        return -1;
    char *all;
    if (asprintf(&all, "%s%s=%s\n", meter->definitions ? meter->definitions : "", name, formula) <
        0)
        return gg_fail_memory();
    free(meter->definitions);
    meter->definitions = all;
    return gg_meter_add(meter, name);
}

int gg_meter_add_list(struct gg_meter *meter, const char *names)
{
    for (char name[GG_ITEM_SIZE]; gg_next_item(&names, name);) {
        if (gg_meter_add(meter, name) < 0)
            return -1;
    }
    return 0;
}

int gg_meter_add_set(struct gg_meter *meter, const char *name)
{
    const struct gpugauge_set *set = gpugauge_catalog_find_set(meter->catalog, name);
    if (!set)
        return -1;
    for (size_t i = 0; i < gpugauge_set_metric_count(set); i++) {
        if (gg_meter_add(meter, gpugauge_metric_name(gpugauge_set_metric_at(set, i))) < 0)
            return -1;
    }
    return 0;
}

void gg_meter_hold_gpu_busy(struct gg_meter *meter)
{
    meter->held_gpu_load = gg_meter_add(meter, "game_gpu_load_pct");
    if (meter->held_gpu_load >= 0)
        meter->held_gpu_busy =
            gg_meter_define(meter, "gpu_busy_ms", "game_gpu_load_pct / 100 * frame_ms");
}

bool gg_meter_same_plan(const struct gg_meter *one, const struct gg_meter *other)
{
    bool same = one->count == other->count && one->chosen_count == other->chosen_count &&
                strcmp(one->definitions ? one->definitions : "",
                       other->definitions ? other->definitions : "") == 0;
    for (size_t i = 0; same && i < one->count; i++)
        same = strcmp(one->names[i], other->names[i]) == 0;
    return same;
}

int gg_meter_start(struct gg_meter *meter, const struct gpugauge_machine *machine,
                   const struct gpugauge_gpu *gpu, int32_t pid)
{
    meter->gpu = gpu;
    meter->metrics = calloc(meter->count + 1, sizeof *meter->metrics);
    meter->frame_values = calloc(meter->count + 1, sizeof *meter->frame_values);
    meter->recent_values = calloc(meter->count + 1, sizeof *meter->recent_values);
    if (!meter->metrics || !meter->frame_values || !meter->recent_values)
        return gg_fail_memory();
    meter->sampler = gpugauge_sampler_create(machine, gpu, meter->catalog);
    if (!meter->sampler || (pid > 0 && gpugauge_sampler_set_process(meter->sampler, pid) < 0))
        return -1;
    for (size_t i = 0; i < meter->count; i++) {
        if (gpugauge_sampler_add_metric(meter->sampler, meter->names[i]) < 0)
            return -1;
        meter->metrics[i] = gpugauge_sampler_metric_at(meter->sampler, i);
    }
    if (gpugauge_sampler_start(meter->sampler) < 0)
        return -1;
    for (size_t i = 0; i < GG_FED_COUNTERS; i++)
        meter->slots[i] = gpugauge_sampler_feed_slot(meter->sampler, fed_names[i]);
    return 0;
}

void gg_meter_feed(struct gg_meter *meter, const struct gg_frame *frame,
                   struct gg_missing_time_reasons untimed)
{
    double pixels = (double)frame->width * frame->height;
    const struct {
        double number;
        const char *never;
    } counters[GG_FED_COUNTERS] = {
        [GG_FED_COUNT] = {1, NULL},
        [GG_FED_NUMBER] = {(double)frame->number, NULL},
        [GG_FED_TIME] = {frame->frame_ms * 1e6, NULL},
        [GG_FED_CPU_BUSY] = {frame->cpu_busy_ms * 1e6, untimed.cpu_busy},
        [GG_FED_GPU_BUSY] = {frame->gpu_busy_ms * 1e6, untimed.gpu_busy},
        [GG_FED_GPU_SPAN] = {frame->gpu_span_ms * 1e6, untimed.gpu_span},
        [GG_FED_PIXELS] = {pixels > 0 ? pixels : NAN, NULL},
    };
    for (size_t i = 0; i < GG_FED_COUNTERS; i++) {
        if (counters[i].never)
            gpugauge_sampler_feed_absence(meter->sampler, meter->slots[i], GPUGAUGE_UNSUPPORTED,
                                          counters[i].never);
        else if (isnan(counters[i].number))
            gpugauge_sampler_feed_absence(meter->sampler, meter->slots[i], GPUGAUGE_GAP,
                                          "it was not measured in this frame");
        else
            gpugauge_sampler_feed_number(meter->sampler, meter->slots[i], counters[i].number);
    }
    gpugauge_sampler_feed_frame(meter->sampler, frame->begin_ns, frame->end_ns);
}

static bool has_pci_id(const struct gpugauge_gpu *gpu, const struct gg_device *device)
{
    char id[24];
    /* NVIDIA's GLX tells only the vendor. */
    snprintf(id, sizeof id, device->device_id ? "%04x:%04x" : "%04x:", device->vendor_id,
             device->device_id);
    struct gpugauge_facts *facts = gpugauge_gpu_read_facts(gpu);
    bool same = false;
    for (size_t i = 0; facts && i < gpugauge_facts_count(facts); i++) {
        const char *text = gpugauge_facts_text(facts, i);
        if (strcmp(gpugauge_facts_key(facts, i), "pci_id") == 0)
            same = text && gg_starts_with(text, id);
    }
    gpugauge_facts_destroy(facts);
    return same;
}

const struct gpugauge_gpu *gg_match_gpu(const struct gpugauge_machine *machine,
                                        const struct gg_device *device)
{
    if (device->flags & GG_DEVICE_SOFTWARE)
        return NULL;
    if (*device->pci_address)
        return gpugauge_machine_find_gpu(machine, device->pci_address);
    if (*device->drm_node)
        return gpugauge_machine_find_gpu(machine, device->drm_node);
    const struct gpugauge_gpu *match = NULL;
    for (size_t i = 0; i < gpugauge_machine_gpu_count(machine); i++) {
        const struct gpugauge_gpu *gpu = gpugauge_machine_gpu_at(machine, i);
        if (!has_pci_id(gpu, device))
            continue;
        if (match)
            return NULL;
        match = gpu;
    }
    return match;
}

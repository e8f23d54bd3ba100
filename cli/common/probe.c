#include "cli/common/probe.h"

#include "backends/game/outlook.h"
#include "common/tool/json.h"
#include "counters/sampler/internal.h"

#define FORMAT_VERSION 1

/* Replaces "needs a game" where a game would not be enough. The sampler carries this through the
 * formulas when it describes a metric. */
static void apply_outlook(struct gpugauge_sampler *sampler, const struct gpugauge_gpu *gpu)
{
    struct gg_runner *runner;
    for (size_t i = 0; (runner = gg_sampler_runner_at(sampler, i)); i++) {
        const struct gg_source_type *type = runner->source.type;
        for (size_t j = 0; type->fed && j < type->counter_count; j++) {
            const struct gg_absence *outlook = gg_game_counter_outlook(gpu, type->counters[j].name);
            if (outlook)
                runner->counters[j].current.absence = outlook;
        }
    }
}

struct gpugauge_sampler *gg_probe_metrics(const struct gg_target *target,
                                          const struct gpugauge_gpu *gpu)
{
    struct gpugauge_sampler *sampler =
        gpugauge_sampler_create(target->machine, gpu, target->catalog);
    const struct gpugauge_metric *metric;
    for (size_t i = 0; sampler && (metric = gpugauge_catalog_metric_at(target->catalog, i)); i++)
        gpugauge_sampler_demand_metric(sampler, gpugauge_metric_name(metric));
    if (sampler && gpugauge_sampler_prepare(sampler) == 0) {
        apply_outlook(sampler, gpu);
        return sampler;
    }
    gpugauge_sampler_destroy(sampler);
    return NULL;
}

static bool add_metrics(json_t *object, const struct gg_target *target,
                        const struct gpugauge_gpu *gpu)
{
    struct gpugauge_sampler *sampler = gg_probe_metrics(target, gpu);
    if (!sampler)
        return false;
    json_t *metrics = json_object();
    const struct gpugauge_metric *metric;
    for (size_t i = 0; (metric = gpugauge_sampler_metric_at(sampler, i)); i++) {
        struct gpugauge_value value;
        gpugauge_sampler_describe(sampler, i, &value);
        json_object_set_new(metrics, gpugauge_metric_name(metric),
                            gg_json_availability(metric, &value));
    }
    json_object_set_new(object, "metrics", metrics);
    gpugauge_sampler_destroy(sampler);
    return true;
}

static void add_support(json_t *object, const char *reason)
{
    json_object_set_new(object, "unsupported",
                        reason ? json_sprintf("instrumentation is unsupported: %s", reason)
                               : json_null());
    if (reason)
        json_object_set_new(object, "still_works", json_string(GG_STILL_WORKS));
}

json_t *gg_probe_gpu_json(const struct gg_target *target, const struct gpugauge_gpu *only)
{
    const struct gpugauge_machine *machine = target->machine;
    json_t *gpus = json_array();
    json_t *report = json_pack("{si so so}", "version", FORMAT_VERSION, "system",
                               gg_json_facts(gpugauge_machine_read_facts(machine)), "gpus", gpus);
    bool has_gpu = gpugauge_machine_gpu_count(machine) > 0;
    add_support(report, has_gpu ? NULL : GG_NO_GPU);
    bool succeeded =
        has_gpu || !gg_target_select_gpu(target, NULL) || add_metrics(report, target, NULL);

    const struct gpugauge_gpu *gpu;
    for (size_t i = 0; succeeded && (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        if ((only && gpu != only) || !gg_target_select_gpu(target, gpu))
            continue;
        json_t *object = gg_json_facts(gpugauge_gpu_read_facts(gpu));
        add_support(object, gpugauge_gpu_unsupported_reason(gpu));
        succeeded = add_metrics(object, target, gpu);
        json_array_append_new(gpus, object);
    }
    if (succeeded)
        return report;
    json_decref(report);
    return NULL;
}

json_t *gg_probe_json(const struct gg_target *target)
{
    return gg_probe_gpu_json(target, NULL);
}

/* One GPU's findings, as JSON and as text. */
#include "cli/selftest/rules.h"
#include "common/tool/json.h"
#include "common/tool/terminal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_NAMES_SHOWN 4

static json_t *finding_json(const struct gg_finding *finding, const double numbers[GG_PHASE_COUNT],
                            const char *source)
{
    json_t *object = json_pack("{ss so so}", "result", gg_verdict_names[finding->verdict], "detail",
                               gg_json_text(finding->detail), "source", gg_json_text(source));
    for (size_t phase = 0; phase < GG_PHASE_COUNT; phase++)
        json_object_set_new(object, gg_phase_names[phase], gg_json_number(numbers[phase]));
    return object;
}

static json_t *evaluate_metrics(const struct gg_trial *trial)
{
    json_t *metrics = json_object();
    double numbers[GG_PHASE_COUNT];
    for (enum gg_phase phase = 0; phase < GG_PHASE_COUNT; phase++)
        numbers[phase] = *trial->load_error ? NAN : trial->phases[phase].busy_pct;
    struct gg_finding finding = gg_selftest_check_timestamps(trial);
    json_object_set_new(metrics, "gpu_timestamps_pct", finding_json(&finding, numbers, "vulkan"));
    if (*trial->sees_others.detail) {
        const double none[GG_PHASE_COUNT] = {NAN, NAN, NAN};
        json_object_set_new(metrics, "cupti_sees_other_programs",
                            finding_json(&trial->sees_others, none, "cupti"));
        json_object_set_new(metrics, "cupti_sample_times",
                            finding_json(&trial->sample_times, none, "cupti"));
    }

    for (size_t i = 0; i < trial->metric_count; i++) {
        for (enum gg_phase phase = 0; phase < GG_PHASE_COUNT; phase++)
            numbers[phase] = gg_trial_number(trial, phase, i);
        finding = gg_selftest_check_metric(trial, i);
        json_object_set_new(metrics,
                            gpugauge_metric_name(gpugauge_sampler_metric_at(trial->sampler, i)),
                            finding_json(&finding, numbers, trial->described[i].source));
    }
    return metrics;
}

static json_t *list_costs(struct gpugauge_sampler *sampler)
{
    json_t *costs = json_object();
    struct gpugauge_cost cost;
    for (size_t i = 0; gpugauge_sampler_cost_at(sampler, i, &cost); i++) {
        json_object_set_new(
            costs, cost.source,
            json_pack("{sI so so so}", "reads", (json_int_t)cost.reads, "period_ms",
                      gg_json_number((double)cost.period_ns / 1e6), "mean_ms",
                      gg_json_number((double)cost.total_ns / 1e6 / (double)cost.reads),
                      "longest_ms", gg_json_number((double)cost.longest_ns / 1e6)));
    }
    return costs;
}

json_t *gg_trial_evaluate(const struct gg_trial *trial)
{
    return json_pack("{so so so}", "load", gg_json_text(*trial->load_error ? NULL : trial->device),
                     "metrics", evaluate_metrics(trial), "costs", list_costs(trial->sampler));
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_number(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    if (!json_is_number(number))
        printf(" %10s", "-");
    else if (json_number_value(number) >= 1000 && json_number_value(number) < 1e9)
        printf(" %10.0f", json_number_value(number));
    else
        printf(" %10.3g", json_number_value(number));
}

static void print_checked(json_t *metrics, enum gg_selftest_verdict verdict)
{
    const char *name;
    json_t *metric;
    json_object_foreach (metrics, name, metric) {
        if (strcmp(text_of(metric, "result"), gg_verdict_names[verdict]) != 0)
            continue;
        gg_printf(stdout, "  %-5s%-28s", verdict == GG_FAIL ? "FAIL" : "pass", name);
        for (size_t phase = 0; phase < GG_PHASE_COUNT; phase++)
            print_number(metric, gg_phase_names[phase]);
        gg_printf(stdout, "  %s\n", text_of(metric, "detail"));
    }
}

static void print_unsupported(json_t *metrics)
{
    json_t *groups = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (metrics, key, value) {
        const char *reason = text_of(value, "detail");
        if (strcmp(text_of(value, "result"), gg_verdict_names[GG_UNSUPPORTED]) != 0)
            continue;
        if (!json_object_get(groups, reason))
            json_object_set_new(groups, reason, json_array());
        json_array_append_new(json_object_get(groups, reason), json_string(key));
    }
    json_object_foreach (groups, key, value) {
        size_t count = json_array_size(value);
        fputs("  unsupported", stdout);
        for (size_t i = 0; i < GG_MIN(count, MAX_NAMES_SHOWN); i++)
            gg_printf(stdout, " %s", json_string_value(json_array_get(value, i)));
        if (count > MAX_NAMES_SHOWN)
            printf(" and %zu more", count - MAX_NAMES_SHOWN);
        gg_printf(stdout, "\n      %s\n", key);
    }
    json_decref(groups);
}

static void print_costs(json_t *costs)
{
    static const char *const columns[] = {"period_ms", "mean_ms", "longest_ms"};
    printf("\n  %-33s", "Cost of each source");
    for (size_t i = 0; i < GG_COUNT(columns); i++)
        printf(" %10s", columns[i]);
    const char *source;
    json_t *cost;
    json_object_foreach (costs, source, cost) {
        gg_printf(stdout, "\n  %-33s", source);
        for (size_t i = 0; i < GG_COUNT(columns); i++)
            print_number(cost, columns[i]);
    }
    puts("\n");
}

void gg_selftest_print(json_t *result)
{
    if (text_of(result, "id"))
        gg_printf(stdout, "GPU %s: %s\n", text_of(result, "id"), text_of(result, "name"));
    else
        puts("No GPU was found, so only timestamps and the host are checked.");
    gg_printf(stdout, "Load: %s\n\n  %33s",
              text_of(result, "load") ? text_of(result, "load") : "none", "");
    for (size_t phase = 0; phase < GG_PHASE_COUNT; phase++)
        printf(" %10s", gg_phase_names[phase]);
    putchar('\n');
    json_t *metrics = json_object_get(result, "metrics");
    print_checked(metrics, GG_FAIL);
    print_checked(metrics, GG_PASS);
    putchar('\n');
    print_unsupported(metrics);
    print_costs(json_object_get(result, "costs"));
}

/* The limits are wide: they catch a stuck counter or a wrong unit, not a small error. */
#include "cli/selftest/rules.h"

#include "backends/backends.h"
#include "common/base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NAME_SIZE 48
#define LOAD_TOLERANCE 18.0    /* points */
#define MAX_IDLE_LOAD_PCT 50.0 /* percent */

const char *const gg_verdict_names[GG_VERDICT_COUNT] = {"pass", "fail", "unsupported"};

/* Plausible values. The first row whose key is the metric's name or unit applies. */
static const struct range {
    const char *key;
    double lowest;
    double highest;
    double lowest_under_load;
} ranges[] = {
    {"gpu_clock_mhz", 0, 5000, 90},
    {"gpu_power_w", 0, 1500, 0.3},
    {"fan_pct", 0, 200, 0},
    {"%", 0, 101, 0},
    {"C", 1, 130, 0},
    {"MHz", 0, 20000, 0},
    {"W", 0, 1500, 0},
    {"mV", 0, 2000, 0},
    {"rpm", 0, 10000, 0},
    {"MiB", 0, 1 << 25, 0},
    {NULL, 0, INFINITY, 0},
};

enum expectation {
    FOLLOWS_LOAD, /* equals the busy time by timestamps, plus at most its own idle value */
    FOLLOWS_CPU,  /* equals this process's CPU time */
    RISES,        /* from idle to full load, by more than `margin` */
    AGREES,       /* with `reference`, within `margin` plus `relative_margin` of it */
    STAYS_BELOW,  /* `reference`, with the same tolerance */
};

static const struct rule {
    const char *metric;
    enum expectation expectation;
    const char *reference; /* a formula */
    double margin;
    double relative_margin;
} rules[] = {
    {"gpu_load_pct", .expectation = FOLLOWS_LOAD},
    {"game_gpu_load_pct", .expectation = FOLLOWS_LOAD},
    {"gpu_busy_pct", .expectation = FOLLOWS_LOAD},
    {"pipeline_busy_pct", .expectation = FOLLOWS_LOAD},
    {"nvidia_active_pct", .expectation = FOLLOWS_LOAD},
    {"game_cpu_cores", .expectation = FOLLOWS_CPU},
    {"shader_busy_pct", RISES, .margin = 15},
    {"eu_active_pct", RISES, .margin = 15},
    {"sm_busy_pct", RISES, .margin = 15},
    {"sm_fp32_pct", RISES, .margin = 1},
    {"sm_occupancy_pct", RISES, .margin = 1},
    {"sm_compute_occupancy_pct", RISES, .margin = 1},
    {"sm_issue_pct", RISES, .margin = 1},
    {"eu_occupancy_pct", RISES, .margin = 1},
    {"cs_threads", RISES, .margin = 0},
    {"gpu_power_w", RISES, .margin = 0.1},
    {"package_power_w", RISES, .margin = 0.1},
    {"gpu_clock_mean_mhz", AGREES, "gpu_clock_mhz", 50, 0.2},
    {"gpu_temp_c", AGREES, "hwmon.chip_temp_c", 5, 0},
    {"gpu_hotspot_c", AGREES, "hwmon.hotspot_temp_c", 10, 0},
    {"gpu_power_w", AGREES, "first(hwmon.power_w, nvml.mean_power_w)", 3, 0.25},
    {"gpu_power_w", STAYS_BELOW, "gpu_power_limit_w", 0, 1},
    /* On RDNA 3 and 4 the "maximum" is the advertised game clock, which real clocks far exceed. */
    {"gpu_clock_mhz", STAYS_BELOW, "gpu_clock_max_mhz", 0, 1},
    {"vram_used_mib", STAYS_BELOW, "vram_total_mib", 0, 0},
    {"ram_used_mib", STAYS_BELOW, "ram_total_mib", 0, 0},
    {"game_ram_mib", STAYS_BELOW, "ram_total_mib", 0, 0},
};

static char *reference_name(const struct rule *rule, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "selftest_reference_%td", rule - rules);
    return name;
}

size_t gg_selftest_add_references(struct gpugauge_catalog *catalog)
{
    size_t count = gpugauge_catalog_metric_count(catalog);
    for (const struct rule *rule = rules; rule < rules + GG_COUNT(rules); rule++) {
        char name[NAME_SIZE];
        if (rule->reference)
            gpugauge_catalog_define(catalog, reference_name(rule, name), rule->reference);
    }
    return count;
}

double gg_trial_number(const struct gg_trial *trial, enum gg_phase phase, size_t index)
{
    return phase == GG_IDLE || !*trial->load_error ? trial->phases[phase].values[index].number
                                                   : NAN;
}

/* The last phase that ran, which has the highest load. */
static enum gg_phase last_phase(const struct gg_trial *trial)
{
    return *trial->load_error ? GG_IDLE : GG_FULL_LOAD;
}

void gg_finding_add(struct gg_finding *finding, enum gg_selftest_verdict verdict,
                    const char *format, ...)
{
    static const int severities[] = {[GG_PASS] = 0, [GG_UNSUPPORTED] = 1, [GG_FAIL] = 2};
    if (severities[verdict] < severities[finding->verdict])
        return;
    if (verdict != finding->verdict)
        finding->detail[0] = '\0';
    if (strlen(finding->detail) > sizeof finding->detail / 2)
        return;
    if (*finding->detail)
        gg_append(finding->detail, sizeof finding->detail, "; ");
    va_list arguments;
    va_start(arguments, format);
    gg_vappend(finding->detail, sizeof finding->detail, format, arguments);
    va_end(arguments);
    finding->verdict = verdict;
}

void gg_finding_add_absence(struct gg_finding *finding, const struct gpugauge_value *value)
{
    gg_finding_add(finding, GG_UNSUPPORTED, "%s%s%s", value->reason, value->fix ? "; fix: " : "",
                   value->fix ? value->fix : "");
}

static void check_range(struct gg_finding *finding, const struct gg_trial *trial, size_t index)
{
    const struct gpugauge_metric *metric = gpugauge_sampler_metric_at(trial->sampler, index);
    const struct range *range = ranges;
    while (range->key && strcmp(range->key, gpugauge_metric_name(metric)) != 0 &&
           strcmp(range->key, gpugauge_metric_unit(metric)) != 0)
        range++;
    for (enum gg_phase phase = 0; phase < GG_PHASE_COUNT; phase++) {
        double number = gg_trial_number(trial, phase, index);
        double lowest =
            phase == GG_FULL_LOAD ? GG_MAX(range->lowest, range->lowest_under_load) : range->lowest;
        if (number < lowest || number > range->highest) {
            gg_finding_add(finding, GG_FAIL, "%g is outside %g to %g", number, lowest,
                           range->highest);
            return;
        }
    }
    gg_finding_add(finding, GG_PASS, "in range");
}

double gg_trial_idle_number(const struct gg_trial *trial, size_t index)
{
    double number = gg_trial_number(trial, GG_IDLE, index);
    return isnan(number) ? 0 : number;
}

static void check_tracking(struct gg_finding *finding, const struct gg_trial *trial, size_t index,
                           bool is_cpu)
{
    const char *reference_clock = is_cpu ? "the process's own clock" : "the timestamps";
    double idle_load = is_cpu ? 0 : gg_trial_idle_number(trial, index);
    /* A stuck counter cannot be distinguished from another program's load, so both fail. */
    if (idle_load > MAX_IDLE_LOAD_PCT) {
        gg_finding_add(finding, GG_FAIL,
                       "%.0f when idle: it is stuck, or another program is using the GPU",
                       idle_load);
        return;
    }
    for (enum gg_phase phase = 0; phase < GG_PHASE_COUNT; phase++) {
        double number = gg_trial_number(trial, phase, index);
        double expected = is_cpu ? trial->phases[phase].cpu_cores : trial->phases[phase].busy_pct;
        double tolerance = is_cpu ? 0.15 + expected / 5 : LOAD_TOLERANCE;
        if (number < expected - tolerance || number > expected + idle_load + tolerance) {
            gg_finding_add(finding, GG_FAIL, "%.3g at %s load, but %.3g by %s", number,
                           gg_phase_names[phase], expected, reference_clock);
            return;
        }
    }
    gg_finding_add(finding, GG_PASS, "agrees with %s", reference_clock);
}

static void check_rise(struct gg_finding *finding, const struct gg_trial *trial, size_t index,
                       double margin)
{
    if (gg_trial_number(trial, GG_FULL_LOAD, index) > gg_trial_idle_number(trial, index) + margin)
        gg_finding_add(finding, GG_PASS, "rises under load");
    else
        gg_finding_add(finding, GG_FAIL, "does not rise under load");
}

static void check_reference(struct gg_finding *finding, const struct gg_trial *trial, size_t index,
                            const struct rule *rule)
{
    char name[NAME_SIZE];
    int reference_index = gpugauge_sampler_add_metric(trial->sampler, reference_name(rule, name));
    const struct gpugauge_value *values = trial->phases[last_phase(trial)].values;
    if (reference_index < 0 || values[reference_index].status != GPUGAUGE_OK)
        return;
    const struct gpugauge_value *reference = &values[reference_index];
    double excess = values[index].number - reference->number;
    double allowed = rule->margin + rule->relative_margin * reference->number;
    if (rule->expectation == STAYS_BELOW) {
        if (excess > allowed)
            gg_finding_add(finding, GG_FAIL, "%g exceeds %s, which is %g", values[index].number,
                           rule->reference, reference->number);
    } else if (fabs(excess) > allowed) {
        gg_finding_add(finding, GG_FAIL, "%g, but %g by %s", values[index].number,
                       reference->number, reference->source);
    } else if (excess != 0 || reference->source != values[index].source) {
        gg_finding_add(finding, GG_PASS, "agrees with %s", reference->source);
    }
}

static void apply_rule(struct gg_finding *finding, const struct gg_trial *trial, size_t index,
                       const struct rule *rule)
{
    /* A slow source is read less often, so its value may date from the previous phase. */
    uint64_t window_ns = trial->phases[last_phase(trial)].values[index].window_ns;
    if (rule->reference)
        check_reference(finding, trial, index, rule);
    else if (window_ns > GG_PHASE_NS)
        gg_finding_add(finding, GG_UNSUPPORTED,
                       "in range, but too slow to check: a reading stands for %.1f s",
                       (double)window_ns / GG_SECOND);
    else if (*trial->load_error)
        gg_finding_add(finding, GG_UNSUPPORTED,
                       "in range, but no load could be applied to check it");
    else if (rule->expectation == RISES)
        check_rise(finding, trial, index, rule->margin);
    else
        check_tracking(finding, trial, index, rule->expectation == FOLLOWS_CPU);
}

static void explain_absence(struct gg_finding *finding, const struct gg_trial *trial, size_t index)
{
    const struct gpugauge_value *described = &trial->described[index];
    const struct gpugauge_value *value = &trial->phases[last_phase(trial)].values[index];
    bool was_available = described->status == GPUGAUGE_OK;
    bool is_missing = value->status == GPUGAUGE_GAP || value->status == GPUGAUGE_NOT_SAMPLED;
    if (!was_available)
        value = described;
    if (gg_source_is_fed(described->source))
        gg_finding_add(finding, GG_UNSUPPORTED, "it is measured on a game's frames");
    else if (value->status == GPUGAUGE_FAILED || (was_available && is_missing))
        gg_finding_add(finding, GG_FAIL, "no value: %s", value->reason);
    else
        gg_finding_add_absence(finding, value);
}

struct gg_finding gg_selftest_check_metric(const struct gg_trial *trial, size_t index)
{
    struct gg_finding finding = {0};
    if (isnan(gg_trial_number(trial, last_phase(trial), index))) {
        explain_absence(&finding, trial, index);
        return finding;
    }
    check_range(&finding, trial, index);
    const char *name = gpugauge_metric_name(gpugauge_sampler_metric_at(trial->sampler, index));
    for (size_t i = 0; i < GG_COUNT(rules); i++) {
        if (strcmp(rules[i].metric, name) == 0)
            apply_rule(&finding, trial, index, &rules[i]);
    }
    return finding;
}

/* GPU time cannot exceed wall time, and must be close to it for the least delayed batch. */
struct gg_finding gg_selftest_check_timestamps(const struct gg_trial *trial)
{
    struct gg_finding finding = {0};
    if (*trial->load_error)
        gg_finding_add(&finding, trial->device_failed ? GG_FAIL : GG_UNSUPPORTED, "%s",
                       trial->load_error);
    else if (trial->timestamp_ratio > 1.05 || trial->best_timestamp_ratio < 0.7)
        gg_finding_add(&finding, GG_FAIL, "batches took %.3g of their time on the CPU's clock",
                       trial->timestamp_ratio);
    else
        gg_finding_add(&finding, GG_PASS, "agree with the CPU's clock");
    return finding;
}

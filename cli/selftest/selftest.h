/* Measures a GPU idle and under a known load, and checks its metrics against that load. */
#pragma once

#include "cli/common/target.h"
#include "common/base/macros.h"

#include <jansson.h>

#define GG_PHASE_NS (3 * GG_SECOND)

enum gg_phase {
    GG_IDLE,
    GG_HALF_LOAD,
    GG_FULL_LOAD,
    GG_PHASE_COUNT
};

extern const char *const gg_phase_names[GG_PHASE_COUNT];

enum gg_selftest_verdict {
    GG_PASS,
    GG_FAIL,
    GG_UNSUPPORTED,
    GG_VERDICT_COUNT
};

extern const char *const gg_verdict_names[GG_VERDICT_COUNT];

struct gg_finding {
    enum gg_selftest_verdict verdict;
    char detail[512]; /* the checks that passed, or the reason for another verdict */
};

/* The measurements of one GPU. The values live as long as the sampler. */
struct gg_trial {
    struct gpugauge_sampler *sampler;
    size_t metric_count; /* the reference metrics come after these */
    struct gpugauge_value *described;
    struct gg_measurement {
        struct gpugauge_value *values;
        double busy_pct;  /* by the load's timestamps */
        double cpu_cores; /* by this process's own clock */
    } phases[GG_PHASE_COUNT];
    char device[256];     /* the Vulkan device's name */
    char load_error[256]; /* why no load could be applied, or empty */
    bool device_failed;   /* that error is a fault, and not a lack */
    /* GPU time by timestamps divided by wall time: over the last measured phase, and the highest of
     * any batch. */
    double timestamp_ratio;
    double best_timestamp_ratio;
    /* About CUPTI. Their details are empty on other vendors' GPUs. */
    struct gg_finding sees_others;
    struct gg_finding sample_times;
};

/* Defines the reference metrics that others are compared with. Returns the number of metrics that
 * the catalog had before. */
size_t gg_selftest_add_references(struct gpugauge_catalog *catalog);
/* `gpu` may be NULL. False, with the last error set, if nothing could be sampled. */
bool gg_trial_run(struct gg_trial *trial, const struct gg_target *target,
                  const struct gpugauge_gpu *gpu);
void gg_trial_finish(struct gg_trial *trial);
/* An object with the members "load", "metrics" and "costs" (docs/user/selftest.md). */
json_t *gg_trial_evaluate(const struct gg_trial *trial);
void gg_selftest_print(json_t *result);

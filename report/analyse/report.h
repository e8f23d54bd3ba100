/* Runs side by side: the baselines come first. */
#pragma once

#include "report/analyse/run.h"

#include <gpugauge.h>
#include <stdio.h>

enum gg_comparison_verdict {
    GG_VERDICT_NONE, /* a figure is unknown, or runs are not judged by it */
    GG_VERDICT_TOO_SHORT,
    GG_VERDICT_NOISE,
    GG_VERDICT_BETTER,
    GG_VERDICT_WORSE,
};

/* How a run's figure differs from the baseline's. What is unknown is NaN. */
struct gg_stat_change {
    double baseline; /* the mean of the baseline runs */
    double difference;
    double percent;
    double noise; /* in the figure's unit */
    enum gg_comparison_verdict verdict;
};

struct gg_report {
    struct gg_run *runs;
    size_t run_count;
    size_t baseline_count;
    bool budgets_cover_baselines; /* the baseline is merely the first of the logs */
    json_t *budgets;              /* the results of gg_budget_evaluate */
};

/* Names each run by its file, or by its path where two files have one name. */
void gg_report_name_runs(struct gg_report *report);
/* Adds to a run's warnings how it was measured differently from a baseline. */
void gg_report_warn_of_differences(const struct gg_report *report, struct gg_run *run);
/* False for a figure or column that means something else in this run than in a baseline. */
bool gg_report_is_comparable(const struct gg_report *report, const struct gg_run *run,
                             const char *name);
struct gg_stat_change gg_report_change(const struct gg_report *report, const struct gg_run *run,
                                       enum gg_stat stat);
/* "within noise", "better"; NULL for none. */
const char *gg_verdict_name(enum gg_comparison_verdict verdict);

void gg_report_print(const struct gg_report *report, FILE *stream);
/* One of `budgets`, on one line. */
void gg_print_budget(FILE *stream, json_t *result);
json_t *gg_report_json(const struct gg_report *report);
/* Adds to what gg_report_json gave the series and histograms that the page draws. */
void gg_report_add_plots(const struct gg_report *report, const struct gpugauge_catalog *catalog,
                         json_t *document);

/* A report: several runs to compare, with the baselines first. */
#pragma once

#include "report/analyse/run.h"

#include <gpugauge.h>
#include <stdio.h>

enum gg_comparison_verdict {
    GG_VERDICT_NONE, /* the statistic is unknown, or is neither better nor worse when higher */
    GG_VERDICT_TOO_SHORT,
    GG_VERDICT_NOISE,
    GG_VERDICT_BETTER,
    GG_VERDICT_WORSE,
};

/* How a run's statistic differs from the baseline's. Unknown numbers are NaN. */
struct gg_stat_change {
    double baseline; /* the mean of the baseline runs */
    double difference;
    double percent;
    double noise; /* in the statistic's unit */
    enum gg_comparison_verdict verdict;
};

struct gg_report {
    struct gg_run *runs;
    size_t run_count;
    size_t baseline_count;
    bool budgets_cover_baselines; /* no --baseline was given, so the first log serves as one */
    json_t *budgets;              /* the results of gg_budget_evaluate */
};

/* Names each run by its file name, or by its full path if two files have the same name. */
void gg_report_name_runs(struct gg_report *report);
/* Adds a warning to the run for each way in which it was measured differently from a baseline. */
void gg_report_warn_of_differences(const struct gg_report *report, struct gg_run *run);
/* False if the named statistic or column means something else in this run than in a baseline. */
bool gg_report_is_comparable(const struct gg_report *report, const struct gg_run *run,
                             const char *name);
struct gg_stat_change gg_report_change(const struct gg_report *report, const struct gg_run *run,
                                       enum gg_stat stat);
/* "within noise", "better" and so on; NULL for GG_VERDICT_NONE. */
const char *gg_verdict_name(enum gg_comparison_verdict verdict);

void gg_report_print(const struct gg_report *report, FILE *stream);
/* Prints one element of report->budgets, on one line. */
void gg_print_budget(FILE *stream, json_t *result);
json_t *gg_report_json(const struct gg_report *report);
/* Adds the series and histograms of the HTML page to a document from gg_report_json(). */
void gg_report_add_plots(const struct gg_report *report, const struct gpugauge_catalog *catalog,
                         json_t *document);

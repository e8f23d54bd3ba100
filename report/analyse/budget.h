/* A formula over a run's figures that fails the run when it is true. */
#pragma once

#include "report/analyse/report.h"

struct gg_budget;

enum gg_budget_outcome {
    GG_OUTCOME_PASSED,
    GG_OUTCOME_UNKNOWN,
    GG_OUTCOME_FAILED,
};

/* Keeps `text`. NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_budget *gg_budget_create(const char *text);
void gg_budget_destroy(struct gg_budget *budget);
bool gg_budget_needs_baseline(const struct gg_budget *budget);
/* Appends a result for each run that it applies to, to report->budgets. Returns the gravest. */
enum gg_budget_outcome gg_budget_evaluate(const struct gg_budget *budget, struct gg_report *report);

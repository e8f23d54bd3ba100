/* A budget (--fail-if) is a formula over a run's statistics. The run fails if it is true. */
#pragma once

#include "report/analyse/report.h"

struct gg_budget;

enum gg_budget_outcome {
    GG_OUTCOME_PASSED,
    GG_OUTCOME_UNKNOWN,
    GG_OUTCOME_FAILED,
};

/* `text` must outlive the budget. NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_budget *gg_budget_create(const char *text);
void gg_budget_destroy(struct gg_budget *budget);
bool gg_budget_needs_baseline(const struct gg_budget *budget);
/* Appends a result to report->budgets for each run that is checked. Returns the worst outcome. */
enum gg_budget_outcome gg_budget_evaluate(const struct gg_budget *budget, struct gg_report *report);

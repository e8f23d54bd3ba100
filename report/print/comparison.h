/* The words and numbers that the text, Markdown and JUnit reports share. */
#pragma once

#include "common/base/number.h"
#include "report/analyse/report.h"

/* One line of a comparison's table. Cells that do not apply are empty. */
struct gg_comparison_row {
    char label[GG_COLUMN_NAME_SIZE];
    const char *unit;
    bool is_comparable;
    char baseline[GG_NUMBER_SIZE], value[GG_NUMBER_SIZE], change[GG_NUMBER_SIZE];
    char verdict[2 * GG_NUMBER_SIZE]; /* with the noise */
};

#define GG_NOT_COMPARED "not compared: the logs define CPU time differently"

/* The figures that either side has, the time lost to each cause that occurs, and then the means of
 * the columns that both have, but for ingredients and display times. */
GArray *gg_comparison_rows(const struct gg_report *report, struct gg_run_group candidates);
/* Such as "new.csv against the mean of 3 baselines". Free it with g_free(). */
char *gg_comparison_title(const struct gg_report *report, struct gg_run_group candidates);

/* What one of report->budgets was judged on, and why its outcome is unknown, as parts that each
 * begin with "; ". Free it with g_free(). */
char *gg_budget_details(json_t *result);
/* Prints one of report->budgets, on one line. */
void gg_print_budget(FILE *stream, json_t *result);

/* Rounds to four significant digits, or to an integer from 1000 up. NaN becomes "-". */
const char *gg_format_rounded(double number, char text[GG_NUMBER_SIZE]);
/* With the figure's decimals. NaN becomes "-". */
const char *gg_format_figure(enum gg_stat stat, double number, char text[GG_NUMBER_SIZE]);

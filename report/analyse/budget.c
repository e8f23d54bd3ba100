#include "report/analyse/budget.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/formula/formula.h"
#include "common/tool/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum side {
    OWN,
    BASELINE,
    NOISE,
    REGRESSION,
    SIDE_COUNT
};
static const char *const prefixes[SIDE_COUNT] = {"", "baseline.", "noise.", "regression_pct."};

enum statistic {
    FIGURE,
    MIN,
    MEAN,
    MAX,
    STATISTIC_COUNT
};
static const char *const suffixes[STATISTIC_COUNT] = {"", ".min", ".mean", ".max"};

struct input {
    enum side side;
    enum statistic statistic;
    enum gg_figure figure;
    char metric[64];
};

struct gg_budget {
    const char *text;
    struct gg_formula *formula;
    struct input *inputs;
};

struct trial {
    const struct gg_budget *budget;
    const struct gg_report *report;
    const struct gg_run *run;
};

static int resolve(struct input *input, const char *whole_name)
{
    input->side = SIDE_COUNT - 1;
    while (!gg_starts_with(whole_name, prefixes[input->side]))
        input->side--;
    const char *name = whole_name + strlen(prefixes[input->side]);
    bool needs_noise = input->side == NOISE || input->side == REGRESSION;

    for (input->figure = 0; input->figure < GG_FIGURE_COUNT; input->figure++) {
        if (strcmp(name, gg_figure_kinds[input->figure].name) != 0)
            continue;
        if (needs_noise && gg_figure_kinds[input->figure].better == 0)
            return gg_fail(EINVAL, "%s has no estimate of noise; compare it with baseline.%s", name,
                           name);
        return 0;
    }
    const char *dot = strchr(name, '.');
    for (input->statistic = MIN; dot && !needs_noise && input->statistic < STATISTIC_COUNT;
         input->statistic++) {
        if (strcmp(dot, suffixes[input->statistic]) == 0) {
            snprintf(input->metric, sizeof input->metric, "%.*s", (int)(dot - name), name);
            return 0;
        }
    }
    return gg_fail(EINVAL,
                   "'%s' is neither a figure, such as avg_fps, nor a column with .min, .mean or "
                   ".max; --help lists the figures",
                   whole_name);
}

struct gg_budget *gg_budget_create(const char *text)
{
    struct gg_formula *formula = gg_formula_compile(text);
    if (!formula)
        return NULL;
    size_t count = gg_formula_input_count(formula);
    struct gg_budget *budget = malloc(sizeof *budget);
    if (!budget) {
        gg_formula_destroy(formula);
        gg_fail_memory();
        return NULL;
    }
    *budget = (struct gg_budget){text, formula, calloc(count + 1, sizeof *budget->inputs)};
    int status = budget->inputs ? 0 : gg_fail_memory();
    for (size_t i = 0; budget->inputs && status == 0 && i < count; i++)
        status = resolve(&budget->inputs[i], gg_formula_input_name(formula, i));
    if (status == 0)
        return budget;
    gg_budget_destroy(budget);
    return NULL;
}

void gg_budget_destroy(struct gg_budget *budget)
{
    if (!budget)
        return;
    gg_formula_destroy(budget->formula);
    free(budget->inputs);
    free(budget);
}

bool gg_budget_needs_baseline(const struct gg_budget *budget)
{
    for (size_t i = 0; i < gg_formula_input_count(budget->formula); i++) {
        if (budget->inputs[i].side != OWN)
            return true;
    }
    return false;
}

static double value_in(const struct gg_run *run, const struct input *input)
{
    if (input->statistic == FIGURE)
        return run->figures.of[input->figure];
    const struct gg_column_stats *spread = gg_run_spread(run, input->metric);
    if (!spread)
        return NAN;
    return input->statistic == MIN   ? spread->min
           : input->statistic == MAX ? spread->max
                                     : spread->mean;
}

static double fetch(void *context, size_t index)
{
    const struct trial *trial = context;
    const struct input *input = &trial->budget->inputs[index];
    if (input->side == OWN)
        return value_in(trial->run, input);
    const char *name =
        input->statistic == FIGURE ? gg_figure_kinds[input->figure].name : input->metric;
    if (!gg_report_compares(trial->report, trial->run, name))
        return NAN;
    if (input->side == BASELINE) {
        double sum = 0;
        for (size_t i = 0; i < trial->report->baseline_count; i++)
            sum += value_in(&trial->report->runs[i], input);
        return sum / (double)trial->report->baseline_count;
    }
    struct gg_stat_change change = gg_report_change(trial->report, trial->run, input->figure);
    if (input->side == NOISE || isnan(change.noise))
        return change.noise;
    /* From a baseline of 0, any rise is without bound; the formula wants a finite number. */
    return change.verdict == GG_VERDICT_WORSE ? fmin(fabs(change.percent), 1e9) : 0;
}

static json_t *describe(struct trial *trial, enum gg_budget_outcome outcome)
{
    static const char *const outcomes[] = {"passed", "unknown", "failed"};
    const struct gg_budget *budget = trial->budget;
    json_t *values = json_object(), *noisy = json_array();
    for (size_t i = 0; i < gg_formula_input_count(budget->formula); i++) {
        const struct input *input = &budget->inputs[i];
        json_object_set_new(values, gg_formula_input_name(budget->formula, i),
                            gg_json_number(fetch(trial, i)));
        if ((input->side == BASELINE || input->side == REGRESSION) && input->statistic == FIGURE &&
            gg_report_change(trial->report, trial->run, input->figure).verdict == GG_VERDICT_NOISE)
            json_array_append_new(noisy, json_string(gg_figure_kinds[input->figure].name));
    }
    return json_pack("{sososssoso}", "fail_if", gg_json_text(budget->text), "run",
                     gg_json_text(trial->run->name), "outcome", outcomes[outcome], "values", values,
                     "within_noise", noisy);
}

enum gg_budget_outcome gg_budget_judge(const struct gg_budget *budget, struct gg_report *report)
{
    bool judges_baselines = report->baselines_are_judged && !gg_budget_needs_baseline(budget);
    enum gg_budget_outcome gravest = GG_OUTCOME_PASSED;
    for (size_t i = judges_baselines ? 0 : report->baseline_count; i < report->run_count; i++) {
        struct trial trial = {budget, report, &report->runs[i]};
        double result = gg_formula_run(budget->formula, fetch, &trial).number;
        enum gg_budget_outcome outcome = isnan(result) ? GG_OUTCOME_UNKNOWN
                                         : result != 0 ? GG_OUTCOME_FAILED
                                                       : GG_OUTCOME_PASSED;
        json_array_append_new(report->budgets, describe(&trial, outcome));
        gravest = GG_MAX(gravest, outcome);
    }
    return gravest;
}

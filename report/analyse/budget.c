#include "report/analyse/budget.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/formula/formula.h"
#include "common/tool/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The prefix of a name in a budget: the run's own value, or a comparison with the baseline. */
enum operand {
    OWN,
    BASELINE,
    NOISE,
    REGRESSION,
    OPERAND_COUNT
};
static const char *const prefixes[OPERAND_COUNT] = {"", "baseline.", "noise.", "regression_pct."};

enum aggregate {
    RUN_STAT,
    MIN,
    MEAN,
    MAX,
    AGGREGATE_COUNT
};
static const char *const suffixes[AGGREGATE_COUNT] = {"", ".min", ".mean", ".max"};

struct input {
    enum operand operand;
    enum aggregate aggregate;
    enum gg_stat stat;
    char metric[GG_COLUMN_NAME_SIZE];
};

struct gg_budget {
    const char *text;
    struct gg_formula *formula;
    struct input *inputs;
};

struct evaluation {
    const struct gg_budget *budget;
    const struct gg_report *report;
    const struct gg_run *run;
};

static int resolve_input(struct input *input, const char *full_name)
{
    input->operand = OPERAND_COUNT - 1;
    while (!gg_starts_with(full_name, prefixes[input->operand]))
        input->operand--;
    const char *name = full_name + strlen(prefixes[input->operand]);
    bool needs_noise = input->operand == NOISE || input->operand == REGRESSION;

    for (input->stat = 0; input->stat < GG_STAT_COUNT; input->stat++) {
        if (strcmp(name, gg_stat_infos[input->stat].name) != 0)
            continue;
        if (needs_noise && gg_stat_infos[input->stat].better == 0)
            return gg_fail(EINVAL, "%s has no estimate of noise; compare it with baseline.%s", name,
                           name);
        return 0;
    }
    const char *dot = strchr(name, '.');
    for (input->aggregate = MIN; dot && !needs_noise && input->aggregate < AGGREGATE_COUNT;
         input->aggregate++) {
        if (strcmp(dot, suffixes[input->aggregate]) == 0 && dot - name < GG_COLUMN_NAME_SIZE) {
            snprintf(input->metric, sizeof input->metric, "%.*s", (int)(dot - name), name);
            return 0;
        }
    }
    return gg_fail(EINVAL,
                   "'%s' is neither a figure, such as avg_fps, nor a column with .min, .mean or "
                   ".max; --help lists the figures",
                   full_name);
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
        status = resolve_input(&budget->inputs[i], gg_formula_input_name(formula, i));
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
        if (budget->inputs[i].operand != OWN)
            return true;
    }
    return false;
}

static double value_in(const struct gg_run *run, const struct input *input)
{
    if (input->aggregate == RUN_STAT)
        return run->stats.of[input->stat];
    const struct gg_column_stats *column_stats = gg_run_column_stats(run, input->metric);
    if (!column_stats)
        return NAN;
    return input->aggregate == MIN   ? column_stats->min
           : input->aggregate == MAX ? column_stats->max
                                     : column_stats->mean;
}

static double fetch_input(void *context, size_t index)
{
    const struct evaluation *evaluation = context;
    const struct input *input = &evaluation->budget->inputs[index];
    if (input->operand == OWN)
        return value_in(evaluation->run, input);
    const char *name =
        input->aggregate == RUN_STAT ? gg_stat_infos[input->stat].name : input->metric;
    if (!gg_report_is_comparable(evaluation->report, evaluation->run, name))
        return NAN;
    if (input->operand == BASELINE) {
        double sum = 0;
        for (size_t i = 0; i < evaluation->report->baseline_count; i++)
            sum += value_in(&evaluation->report->runs[i], input);
        return sum / (double)evaluation->report->baseline_count;
    }
    struct gg_stat_change change =
        gg_report_change(evaluation->report, evaluation->run, input->stat);
    if (input->operand == NOISE || isnan(change.noise))
        return change.noise;
    /* A rise from a baseline of 0 is infinite in percent, but formulas need finite numbers. */
    return change.verdict == GG_VERDICT_WORSE ? fmin(fabs(change.percent), 1e9) : 0;
}

static json_t *describe_result(struct evaluation *evaluation, enum gg_budget_outcome outcome)
{
    static const char *const outcomes[] = {"passed", "unknown", "failed"};
    const struct gg_budget *budget = evaluation->budget;
    json_t *values = json_object(), *noisy = json_array();
    for (size_t i = 0; i < gg_formula_input_count(budget->formula); i++) {
        const struct input *input = &budget->inputs[i];
        json_object_set_new(values, gg_formula_input_name(budget->formula, i),
                            gg_json_number(fetch_input(evaluation, i)));
        if ((input->operand == BASELINE || input->operand == REGRESSION) &&
            input->aggregate == RUN_STAT &&
            gg_report_change(evaluation->report, evaluation->run, input->stat).verdict ==
                GG_VERDICT_NOISE)
            json_array_append_new(noisy, json_string(gg_stat_infos[input->stat].name));
    }
    return json_pack("{sososssoso}", "fail_if", gg_json_text(budget->text), "run",
                     gg_json_text(evaluation->run->name), "outcome", outcomes[outcome], "values",
                     values, "within_noise", noisy);
}

enum gg_budget_outcome gg_budget_evaluate(const struct gg_budget *budget, struct gg_report *report)
{
    bool covers_baselines = report->budgets_cover_baselines && !gg_budget_needs_baseline(budget);
    enum gg_budget_outcome worst = GG_OUTCOME_PASSED;
    for (size_t i = covers_baselines ? 0 : report->baseline_count; i < report->run_count; i++) {
        struct evaluation evaluation = {budget, report, &report->runs[i]};
        double result = gg_formula_run(budget->formula, fetch_input, &evaluation).number;
        enum gg_budget_outcome outcome = isnan(result) ? GG_OUTCOME_UNKNOWN
                                         : result != 0 ? GG_OUTCOME_FAILED
                                                       : GG_OUTCOME_PASSED;
        json_array_append_new(report->budgets, describe_result(&evaluation, outcome));
        worst = GG_MAX(worst, outcome);
    }
    return worst;
}

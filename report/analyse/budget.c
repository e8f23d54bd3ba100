#include "report/analyse/budget.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/formula/formula.h"
#include "common/tool/json.h"
#include "report/analyse/evidence.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* To pass, a budget must hold for any change within this share of the noise: a 90% bound. */
#define MARGIN_SHARE (2.0 / 3)
/* The formula is tried with each comparison at either end of its range, in all combinations. */
#define MAX_COMPARISONS 20
/* A rise from a baseline of 0 is infinite in percent, but formulas need finite numbers. */
#define MAX_PERCENT 1e9

/* The prefix of a name in a budget: the run's own value, or a comparison with the baseline. */
enum operand {
    OWN,
    BASELINE,
    NOISE,
    REGRESSION,
    OPERAND_COUNT
};
static const char *const prefixes[OPERAND_COUNT] = {"", "baseline.", "noise.", "regression_pct."};

struct input {
    const char *name;
    enum operand operand;
    struct gg_measure measure;
};

struct gg_budget {
    const char *text;
    struct gg_formula *formula;
    struct input *inputs;
    size_t input_count;
};

/* An input's value for one run, and the range that noise or unknown causes leave open. */
struct reading {
    double value;
    double ends[2];
    struct gg_change change; /* unless the operand is OWN */
};

struct evaluation {
    const struct gg_budget *budget;
    const struct gg_report *report;
    struct gg_run *run;
    struct gg_run_group repeats; /* the run's group */
    struct reading *readings;
    double *tried; /* the inputs' values in the formula's current run */
};

static int resolve_input(struct input *input, const char *full_name)
{
    *input = (struct input){.name = full_name, .operand = OPERAND_COUNT - 1};
    while (!gg_starts_with(full_name, prefixes[input->operand]))
        input->operand--;
    const char *name = full_name + strlen(prefixes[input->operand]);
    if (!gg_measure_parse(&input->measure, name))
        return gg_fail(EINVAL,
                       "'%s' is neither a figure, such as avg_fps, nor a column with .min, .mean, "
                       ".max or a percentile such as .p99; --help lists the figures and causes",
                       full_name);
    if ((input->operand == NOISE || input->operand == REGRESSION) && input->measure.better == 0)
        return gg_fail(EINVAL, "%s has no estimate of noise; compare it with baseline.%s", name,
                       name);
    return 0;
}

static bool is_lost_to_known_cause(const struct input *input)
{
    return input->operand == OWN && input->measure.aggregate == GG_AGGREGATE_LOST_TIME &&
           input->measure.cause != GG_CAUSE_UNKNOWN;
}

static int resolve_inputs(struct gg_budget *budget)
{
    size_t comparisons = 0;
    for (size_t i = 0; i < budget->input_count; i++) {
        struct input *input = &budget->inputs[i];
        if (resolve_input(input, gg_formula_input_name(budget->formula, i)) < 0)
            return -1;
        comparisons +=
            (input->operand == BASELINE || input->operand == REGRESSION) && input->measure.better;
        comparisons += is_lost_to_known_cause(input);
    }
    return comparisons <= MAX_COMPARISONS
               ? 0
               : gg_fail(EINVAL, "it has over %d comparisons; split it", MAX_COMPARISONS);
}

struct gg_budget *gg_budget_create(const char *text)
{
    struct gg_formula *formula = gg_formula_compile(text);
    if (!formula)
        return NULL;
    const size_t count = gg_formula_input_count(formula);
    struct gg_budget *budget = g_new(struct gg_budget, 1);
    *budget = (struct gg_budget){text, formula, g_new(struct input, count), count};
    if (resolve_inputs(budget) == 0)
        return budget;
    gg_budget_destroy(budget);
    return NULL;
}

void gg_budget_destroy(struct gg_budget *budget)
{
    if (!budget)
        return;
    gg_formula_destroy(budget->formula);
    g_free(budget->inputs);
    g_free(budget);
}

bool gg_budget_needs_baseline(const struct gg_budget *budget)
{
    for (size_t i = 0; i < budget->input_count; i++) {
        if (budget->inputs[i].operand != OWN)
            return true;
    }
    return false;
}

static bool uses_noise_of(const struct gg_budget *budget, const struct gg_measure *measure)
{
    for (size_t i = 0; i < budget->input_count; i++) {
        if (budget->inputs[i].operand == NOISE &&
            strcmp(budget->inputs[i].measure.name, measure->name) == 0)
            return true;
    }
    return false;
}

/* `baseline.X` stands beside the run's own X, so only regression_pct uses the mean of repeats. */
static struct gg_run_group compared_runs(struct evaluation *evaluation, const struct input *input)
{
    return input->operand == REGRESSION ? evaluation->repeats
                                        : (struct gg_run_group){&evaluation->run, 1};
}

static double percent_of_baseline(const struct gg_change *change, double worse_by)
{
    return worse_by > 0 ? fmin(100 * worse_by / fabs(change->baseline), MAX_PERCENT) : 0;
}

static struct reading exactly(double value, struct gg_change change)
{
    return (struct reading){value, {value, value}, change};
}

/* A stutter of unknown cause may have had any. A formula that names them has allowed for that. */
static double unattributed_ms(const struct evaluation *evaluation)
{
    const struct gg_budget *budget = evaluation->budget;
    for (size_t i = 0; i < budget->input_count; i++) {
        if (budget->inputs[i].operand == OWN && budget->inputs[i].measure.cause == GG_CAUSE_UNKNOWN)
            return 0;
    }
    return evaluation->run->totals.lost_ms_by_cause[GG_CAUSE_UNKNOWN];
}

static struct reading read_own_value(struct evaluation *evaluation, const struct input *input)
{
    const double value = gg_run_estimate(evaluation->run, &input->measure)->value;
    const double margin = is_lost_to_known_cause(input) ? unattributed_ms(evaluation) : 0;
    return (struct reading){.value = value, .ends = {value, value + margin}};
}

static struct reading read_input(struct evaluation *evaluation, const struct input *input)
{
    const struct gg_measure *measure = &input->measure;
    if (input->operand == OWN)
        return read_own_value(evaluation, input);
    const struct gg_change change =
        gg_report_change(evaluation->report, compared_runs(evaluation, input), measure);
    const double margin = MARGIN_SHARE * change.noise;
    if (input->operand == NOISE)
        return exactly(change.noise, change);
    if (input->operand == BASELINE) {
        /* A formula that names the noise has allowed for it already. */
        if (isnan(margin) || uses_noise_of(evaluation->budget, measure))
            return exactly(change.baseline, change);
        return (struct reading){
            change.baseline, {change.baseline - margin, change.baseline + margin}, change};
    }
    if (isnan(margin))
        return exactly(NAN, change);
    const double worse_by = -measure->better * change.difference;
    return (struct reading){
        change.verdict == GG_VERDICT_WORSE ? percent_of_baseline(&change, worse_by) : 0,
        {percent_of_baseline(&change, worse_by - margin),
         percent_of_baseline(&change, worse_by + margin)},
        change};
}

static bool is_uncertain(const struct reading *reading)
{
    return reading->ends[0] < reading->ends[1];
}

static double fetch_input(void *context, size_t index)
{
    return ((const struct evaluation *)context)->tried[index];
}

static struct gg_formula_result run_formula(struct evaluation *evaluation)
{
    return gg_formula_run(evaluation->budget->formula, fetch_input, evaluation);
}

/* Sets the uncertain inputs from `first` on to the ends of their ranges. True if some combination
 * keeps the formula from being false; `tried` is then left at it. */
static bool could_fail(struct evaluation *evaluation, size_t first)
{
    while (first < evaluation->budget->input_count && !is_uncertain(&evaluation->readings[first]))
        first++;
    if (first == evaluation->budget->input_count)
        return run_formula(evaluation).number != 0;
    for (size_t end = 0; end < 2; end++) {
        evaluation->tried[first] = evaluation->readings[first].ends[end];
        if (could_fail(evaluation, first + 1))
            return true;
    }
    return false;
}

static json_t *explain_uncertainty(const struct evaluation *evaluation)
{
    GString *text = g_string_new("");
    bool is_noisy = false;
    for (size_t i = 0; i < evaluation->budget->input_count; i++) {
        const struct reading *reading = &evaluation->readings[i];
        const struct input *input = &evaluation->budget->inputs[i];
        if (!is_uncertain(reading))
            continue;
        g_string_append_printf(
            text, input->operand == OWN ? " %s may be %.1f to %.1f," : " %s may be %.4g to %.4g,",
            input->name, reading->ends[0], reading->ends[1]);
        is_noisy |= input->operand != OWN;
    }
    json_t *reason =
        is_noisy ? json_sprintf("noise hides whether the budget holds:%s so take more runs or "
                                "longer ones, or allow a larger change",
                                text->str)
                 : json_sprintf("stutters of unknown cause hide whether the budget holds:%s so "
                                "give lost_ms.unknown a limit in the same formula",
                                text->str);
    g_string_free(text, true);
    return reason;
}

static json_t *explain_absence(struct evaluation *evaluation, size_t index)
{
    if (index == GG_FORMULA_UNDEFINED)
        return json_string("the formula has no result, as after a division by zero");
    const struct input *input = &evaluation->budget->inputs[index];
    return gg_explain_missing_value(evaluation->report, compared_runs(evaluation, input),
                                    input->operand != OWN, &input->measure);
}

/* Why the logs are no evidence that the budget holds, or NULL. */
static json_t *find_doubt(struct evaluation *evaluation)
{
    const struct gg_run_group alone = {&evaluation->run, 1};
    json_t *doubt = gg_find_fault(alone);
    for (size_t i = 0; !doubt && i < evaluation->budget->input_count; i++) {
        const struct input *input = &evaluation->budget->inputs[i];
        doubt = gg_find_weak_evidence(compared_runs(evaluation, input), &input->measure);
        if (!doubt && input->operand != OWN)
            doubt = gg_find_weak_evidence(evaluation->report->baselines, &input->measure);
    }
    if (!doubt && gg_budget_needs_baseline(evaluation->budget))
        doubt = gg_find_unequal_lengths(evaluation->report->baselines, evaluation->run);
    return doubt;
}

/* False if the formula is true only of a change that is within noise. */
static bool fails_beyond_noise(struct evaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->budget->input_count; i++) {
        const struct reading *reading = &evaluation->readings[i];
        if (evaluation->budget->inputs[i].operand == BASELINE && is_uncertain(reading) &&
            reading->change.verdict == GG_VERDICT_NOISE)
            evaluation->tried[i] = reading->change.value;
    }
    return run_formula(evaluation).number != 0;
}

/* `*reason` is set if the outcome is unknown. */
static enum gg_budget_outcome judge(struct evaluation *evaluation, json_t **reason)
{
    const struct gg_formula_result result = run_formula(evaluation);
    if (isnan(result.number))
        *reason = explain_absence(evaluation, result.absent_input);
    else if (result.number == 0)
        *reason = find_doubt(evaluation);
    else if (fails_beyond_noise(evaluation))
        return GG_OUTCOME_FAILED;
    else
        *reason = explain_uncertainty(evaluation);
    if (!*reason && could_fail(evaluation, 0))
        *reason = explain_uncertainty(evaluation);
    return *reason ? GG_OUTCOME_UNKNOWN : GG_OUTCOME_PASSED;
}

static json_t *describe_result(struct evaluation *evaluation, enum gg_budget_outcome outcome,
                               json_t *reason)
{
    static const char *const outcomes[] = {"passed", "unknown", "failed"};
    const struct gg_budget *budget = evaluation->budget;
    json_t *values = json_object(), *noisy = json_array(), *changes = json_object();
    for (size_t i = 0; i < budget->input_count; i++) {
        const struct input *input = &budget->inputs[i];
        const struct reading *reading = &evaluation->readings[i];
        json_object_set_new(values, input->name, gg_json_number(reading->value));
        if (input->operand != BASELINE && input->operand != REGRESSION)
            continue;
        json_t *change = gg_change_json(&reading->change);
        json_object_set_new(change, "runs",
                            json_integer((json_int_t)compared_runs(evaluation, input).count));
        json_object_set_new(changes, input->measure.name, change);
        if (reading->change.verdict == GG_VERDICT_NOISE)
            json_array_append_new(noisy, json_string(input->measure.name));
    }
    return json_pack("{sososssososo?so}", "fail_if", gg_json_text(budget->text), "run",
                     gg_json_text(evaluation->run->name), "outcome", outcomes[outcome], "values",
                     values, "within_noise", noisy, "reason", reason, "changes", changes);
}

static enum gg_budget_outcome evaluate_run(const struct gg_budget *budget, struct gg_report *report,
                                           struct gg_run *run)
{
    g_autofree struct reading *readings = g_new(struct reading, budget->input_count);
    g_autofree double *tried = g_new(double, budget->input_count);
    struct evaluation evaluation = {budget,   report, run, gg_report_group_of(report, run),
                                    readings, tried};
    for (size_t i = 0; i < budget->input_count; i++) {
        readings[i] = read_input(&evaluation, &budget->inputs[i]);
        tried[i] = readings[i].value;
    }
    json_t *reason = NULL;
    const enum gg_budget_outcome outcome = judge(&evaluation, &reason);
    json_array_append_new(report->budgets, describe_result(&evaluation, outcome, reason));
    return outcome;
}

enum gg_budget_outcome gg_budget_evaluate(const struct gg_budget *budget, struct gg_report *report)
{
    bool covers_baselines = report->budgets_cover_baselines && !gg_budget_needs_baseline(budget);
    enum gg_budget_outcome worst = GG_OUTCOME_PASSED;
    for (size_t i = covers_baselines ? 0 : report->baseline_count; i < report->run_count; i++) {
        const enum gg_budget_outcome outcome = evaluate_run(budget, report, &report->runs[i]);
        worst = GG_MAX(worst, outcome);
    }
    return worst;
}

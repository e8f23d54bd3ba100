/* Evaluates metrics from counters: their values over a span, or only their availability. */
#include "counters/sampler/sampler.h"

#include <math.h>

/* Each input takes at least two characters of a formula: a name and an operator. */
#define MAX_INPUTS (GG_FORMULA_MAX_LENGTH / 2 + 1)

static const struct gg_absence undefined = {
    .status = GPUGAUGE_UNDEFINED, .reason = "its formula has no result here, as in dividing by 0"};
static const struct gg_absence requirement_unmet = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "this GPU has no counter for it", .is_generic = true};
static const struct gg_absence no_formula = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "no source gives it", .is_generic = true};

/* Ranks the reasons for an absence. Of several, the lowest is reported, since it is the easiest to
 * overcome. 0 means available. */
static unsigned absence_severity(const struct gg_absence *absence)
{
    static const unsigned ranks[] = {
        [GPUGAUGE_UNDEFINED] = 1,      [GPUGAUGE_GAP] = 2,    [GPUGAUGE_NOT_SAMPLED] = 3,
        [GPUGAUGE_ASLEEP] = 4,         [GPUGAUGE_IN_USE] = 5, [GPUGAUGE_PERMISSION] = 6,
        [GPUGAUGE_DRIVER_TOO_OLD] = 7, [GPUGAUGE_FAILED] = 8, [GPUGAUGE_NEEDS_GAME] = 9,
        [GPUGAUGE_UNSUPPORTED] = 10,
    };
    return absence ? ranks[absence->status] + absence->is_generic : 0;
}

bool gg_absence_is_transient(const struct gg_absence *absence)
{
    return absence_severity(absence) <=
           absence_severity(&(struct gg_absence){.status = GPUGAUGE_IN_USE});
}

/* A result takes the method and source of its least precise input, and the longest window. */
static void merge_provenance(struct gpugauge_value *result, const struct gpugauge_value *input)
{
    if (!input->source)
        return;
    if (!result->source || input->method > result->method) {
        result->samples = input->samples;
        result->method = input->method;
        result->source = input->source;
        result->verified = input->verified;
    } else if (input->method == result->method) {
        result->samples = GG_MIN(result->samples, input->samples);
    }
    result->window_ns = GG_MAX(result->window_ns, input->window_ns);
    if (!result->note)
        result->note = input->note;
}

static const struct gg_span *own_span(const struct gg_evaluation *evaluation)
{
    return evaluation->part ? evaluation->part : evaluation->span;
}

static const struct gg_absence *evaluate_counter(const struct gg_evaluation *evaluation,
                                                 const struct gg_binding *binding,
                                                 struct gpugauge_value *value)
{
    if (binding->absence)
        return binding->absence;
    struct gg_runner *runner = evaluation->sampler->runners[binding->type];
    if (!runner) /* only a passive alternative names it */
        return &no_formula;
    bool is_level = runner->source.type->counters[binding->counter].kind == GG_LEVEL;
    if (is_level && evaluation->reading) {
        value->number = *evaluation->reading;
        return NULL;
    }
    if (evaluation->span)
        return gg_runner_read(runner, binding->counter, *own_span(evaluation), value);
    gg_runner_describe(runner, binding->counter, value);
    struct gg_counter_value current = gg_runner_current_value(runner, binding->counter);
    bool was_read = is_level && evaluation->is_opening && !runner->source.type->fed;
    value->number = value->method == GPUGAUGE_CONSTANT || was_read ? current.number : NAN;
    return current.absence;
}

static const struct gg_absence *evaluate_input(const struct gg_evaluation *evaluation,
                                               struct gg_input input, struct gpugauge_value *value)
{
    struct gpugauge_sampler *sampler = evaluation->sampler;
    *value = (struct gpugauge_value){.number = NAN};
    if (input.kind == GG_INPUT_METRIC) {
        const struct gg_metric_state *state = gg_evaluate_metric(
            &(struct gg_evaluation){.sampler = sampler, .span = evaluation->span},
            sampler->catalog->metrics.items[input.index]);
        *value = state->value;
        return state->absence;
    }
    if (input.kind == GG_INPUT_COUNTER) {
        const struct gg_binding *binding = &sampler->bindings[input.index];
        const struct gg_absence *absence = evaluate_counter(evaluation, binding, value);
        /* Where the stand-in for a faulty counter is missing too, the fault says more. */
        const struct gg_absence *fault = binding->fault ? &binding->fault->absence : absence;
        return absence_severity(absence) > absence_severity(fault) ? fault : absence;
    }
    const struct gg_span *span = own_span(evaluation);
    if (input.kind == GG_INPUT_VALUE)
        value->number = evaluation->judged;
    else if (span)
        value->number =
            (double)(span->end_ns - span->begin_ns) / (input.kind == GG_INPUT_ELAPSED_S ? 1e9 : 1);
    return NULL;
}

struct expression_context {
    const struct gg_evaluation *evaluation;
    const struct gg_expression *expression;
    struct gpugauge_value *result;
};

static double fetch(void *context, size_t input)
{
    const struct expression_context *evaluating = context;
    struct gpugauge_value value;
    if (evaluate_input(evaluating->evaluation, evaluating->expression->inputs[input], &value))
        return NAN;
    merge_provenance(evaluating->result, &value);
    return value.number;
}

double gg_evaluate_number(const struct gg_evaluation *evaluation,
                          const struct gg_expression *expression)
{
    struct expression_context context = {evaluation, expression, &(struct gpugauge_value){0}};
    return gg_formula_run(expression->formula, fetch, &context).number;
}

static const struct gg_absence *find_weakest(const struct gg_evaluation *evaluation,
                                             const struct gg_expression *expression)
{
    unsigned severity[MAX_INPUTS];
    struct gpugauge_value value;
    for (size_t i = 0; i < gg_formula_input_count(expression->formula); i++)
        severity[i] = absence_severity(evaluate_input(evaluation, expression->inputs[i], &value));
    size_t input = gg_formula_weakest_input(expression->formula, severity);
    return input == GG_FORMULA_UNDEFINED
               ? NULL
               : evaluate_input(evaluation, expression->inputs[input], &value);
}

/* Without a span, only constants have numbers, so the result may be NaN without being absent. */
static const struct gg_absence *evaluate_expression(const struct gg_evaluation *evaluation,
                                                    const struct gg_expression *expression,
                                                    struct gpugauge_value *value)
{
    *value = (struct gpugauge_value){0};
    struct gg_formula_result result = gg_formula_run(
        expression->formula, fetch, &(struct expression_context){evaluation, expression, value});
    value->number = result.number;
    if (!isnan(result.number))
        return NULL;
    if (result.absent_input == GG_FORMULA_UNDEFINED)
        return &undefined;

    struct gpugauge_value input;
    const struct gg_absence *absence = find_weakest(evaluation, expression);
    if (!absence && evaluation->span)
        absence = evaluate_input(evaluation, expression->inputs[result.absent_input], &input);
    /* An absent value still names the source that it would come from. */
    for (size_t i = 0; i < gg_formula_input_count(expression->formula); i++) {
        if (evaluate_input(evaluation, expression->inputs[i], &input) == absence)
            merge_provenance(value, &input);
    }
    return !absence && evaluation->span ? &undefined : absence;
}

static const struct gg_absence *check_config(const struct gpugauge_sampler *sampler,
                                             const struct gg_alternative *alternative)
{
    const struct gg_expression *expression = &alternative->value;
    for (size_t i = 0; i < gg_formula_input_count(expression->formula); i++) {
        if (expression->inputs[i].kind != GG_INPUT_COUNTER)
            continue;
        const struct gg_binding *binding = &sampler->bindings[expression->inputs[i].index];
        struct gg_runner *runner = binding->absence ? NULL : sampler->runners[binding->type];
        if (runner && runner->source.type->accepts_config)
            return gg_runner_check_config(runner, alternative->config,
                                          sampler->phase != GG_SAMPLER_STARTED);
    }
    return NULL;
}

const struct gg_absence *gg_evaluate_alternative(const struct gg_evaluation *evaluation,
                                                 const struct gg_alternative *alternative,
                                                 struct gpugauge_value *value)
{
    *value = (struct gpugauge_value){0};
    const struct gg_absence *absence =
        alternative->config ? check_config(evaluation->sampler, alternative) : NULL;
    if (!absence && alternative->requirement.formula) {
        absence = evaluate_expression(evaluation, &alternative->requirement, value);
        if (!absence && value->number == 0)
            absence = &requirement_unmet;
    }
    return absence ? absence : evaluate_expression(evaluation, &alternative->value, value);
}

const struct gg_metric_state *gg_evaluate_metric(const struct gg_evaluation *evaluation,
                                                 const struct gpugauge_metric *metric)
{
    struct gg_metric_state *state = &evaluation->sampler->metric_states[metric->index];
    if (state->generation == evaluation->sampler->generation)
        return state;
    state->generation = evaluation->sampler->generation;
    state->absence = &no_formula;
    state->value = (struct gpugauge_value){0};
    size_t kept = 0;
    for (size_t i = 0; i < state->considered_count && state->absence; i++) {
        struct gpugauge_value value = {0};
        const struct gg_absence *absence = state->ruled_out[i];
        /* A ruled-out alternative has no number. Without a span, evaluate it anyway to learn which
         * source it uses. */
        if (!absence)
            absence = gg_evaluate_alternative(evaluation, &metric->alternatives[i], &value);
        else if (!evaluation->span && !metric->alternatives[i].problem &&
                 metric->alternatives[i].is_compiled)
            gg_evaluate_alternative(evaluation, &metric->alternatives[i], &value);
        if (!absence && metric->rule_count)
            absence = gg_judge_value(evaluation, metric, i, &value);
        /* Once asked for, a passive alternative wins a tie: the other's fix may be to ask. */
        bool wins_tie = state->is_demanded && metric->alternatives[i].is_passive &&
                        !metric->alternatives[kept].is_passive;
        if (i == 0 || absence_severity(absence) < absence_severity(state->absence) + wins_tie ||
            (absence == state->absence && !state->value.source)) {
            kept = i;
            state->absence = absence;
            state->value = value;
        }
    }
    if (state->absence) {
        state->value.number = NAN;
        state->value.samples = 0;
        state->value.status = (uint16_t)state->absence->status;
        state->value.reason = state->absence->reason;
        state->value.fix = state->absence->fix;
    }
    return state;
}

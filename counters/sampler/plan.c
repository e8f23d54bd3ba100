/* Decides what is sampled. A metric's alternatives are used up to the first that is sure to work,
 * and only their sources are opened. */
#include "backends/backends.h"
#include "counters/sampler/sampler.h"

#include <stdlib.h>

static const struct gg_absence no_gpu = {.status = GPUGAUGE_UNSUPPORTED,
                                         .reason = "there is no GPU to read it from",
                                         .is_generic = true};
static const struct gg_absence other_gpu = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "this GPU does not report it", .is_generic = true};
static const struct gg_absence no_memory = {.status = GPUGAUGE_FAILED, .reason = "out of memory"};

static const struct gg_absence source_not_read = {
    .status = GPUGAUGE_UNSUPPORTED,
    .reason = "on this GPU it is read only beside other hardware counters",
    .is_generic = true};

static const struct gg_absence *check_type(const struct gpugauge_sampler *sampler,
                                           const struct gg_source_type *type)
{
    if (type->needs_gpu && !sampler->gpu)
        return &no_gpu;
    if (type->applies && sampler->gpu && !type->applies(sampler->gpu))
        return &other_gpu;
    return type->needs_process && !sampler->pid ? &gg_needs_game : NULL;
}

/* Several source types may have a counter of the same name, each for different GPUs. The first type
 * that applies to this GPU wins. */
static void bind_counters(struct gpugauge_sampler *sampler)
{
    for (size_t i = 0; i < sampler->catalog->counters.count; i++)
        sampler->bindings[i].absence = sampler->gpu ? &other_gpu : &no_gpu;
    for (size_t i = sampler->type_count; i-- > 0;) {
        const struct gg_source_type *type = gg_source_type_at(i);
        const struct gg_absence *absence = check_type(sampler, type);
        for (size_t j = 0; j < type->counter_count && !(absence && absence->is_generic); j++) {
            const struct gg_counter_name *counter =
                gg_index_find(&sampler->catalog->counters, type->counters[j].name);
            sampler->bindings[counter->index] = (struct gg_binding){i, j, absence, NULL};
        }
    }
}

static struct gg_runner *find_or_create_runner(struct gpugauge_sampler *sampler,
                                               struct gg_binding *binding)
{
    if (binding->absence)
        return NULL;
    struct gg_runner **runner = &sampler->runners[binding->type];
    if (!*runner)
        *runner = gg_runner_create(gg_source_type_at(binding->type), sampler->machine, sampler->gpu,
                                   sampler->pid);
    if (!*runner) {
        sampler->out_of_memory = true;
        binding->absence = &no_memory;
    }
    return *runner;
}

/* Iterates over the inputs of an alternative's formula, then over those of its requirement. */
static const struct gg_input *input_at(const struct gg_alternative *alternative, size_t index)
{
    size_t count = gg_formula_input_count(alternative->value.formula);
    if (index < count)
        return &alternative->value.inputs[index];
    const struct gg_expression *requirement = &alternative->requirement;
    bool exists =
        requirement->formula && index - count < gg_formula_input_count(requirement->formula);
    return exists ? &requirement->inputs[index - count] : NULL;
}

/* A fed counter is absent until the first frame, so that absence does not rule it out. */
static bool may_become_available(const struct gg_absence *absence,
                                 const struct gpugauge_value *value)
{
    return gg_absence_is_transient(absence) || (absence == &gg_needs_game && value->source);
}

/* Whether the alternative needs nothing but counters of the source of this name. */
static bool reads_only(const struct gpugauge_sampler *sampler,
                       const struct gg_alternative *alternative, const char *source)
{
    bool is_own =
        source && alternative->is_compiled && !alternative->problem && !alternative->config;
    const struct gg_input *input;
    for (size_t i = 0; is_own && (input = input_at(alternative, i)); i++) {
        const struct gg_binding *binding =
            input->kind == GG_INPUT_COUNTER ? &sampler->bindings[input->index] : NULL;
        is_own = binding ? !binding->absence &&
                               strcmp(gg_source_type_at(binding->type)->name, source) == 0
                         : input->kind != GG_INPUT_METRIC;
    }
    return is_own;
}

static bool is_passive_stand_in(const struct gg_binding *binding)
{
    return !binding->absence && binding->fault && binding->fault->is_passive;
}

static bool is_passive(const struct gpugauge_sampler *sampler,
                       const struct gg_alternative *alternative)
{
    const struct gg_input *input;
    for (size_t i = 0; (input = input_at(alternative, i)); i++) {
        if (input->kind == GG_INPUT_COUNTER &&
            is_passive_stand_in(&sampler->bindings[input->index]))
            return true;
    }
    return alternative->is_passive;
}

static void choose_alternatives(struct gpugauge_sampler *sampler,
                                const struct gpugauge_metric *metric);

static void open_inputs(struct gpugauge_sampler *sampler, const struct gg_alternative *alternative)
{
    const struct gg_input *input;
    for (size_t i = 0; (input = input_at(alternative, i)); i++) {
        if (input->kind == GG_INPUT_METRIC)
            choose_alternatives(sampler, sampler->catalog->metrics.items[input->index]);
        else if (input->kind == GG_INPUT_COUNTER)
            find_or_create_runner(sampler, &sampler->bindings[input->index]);
    }
}

/* Calls `visit` with the formula of each rule that judges the metric. */
static void for_each_rule(struct gpugauge_sampler *sampler, const struct gpugauge_metric *metric,
                          void (*visit)(struct gpugauge_sampler *sampler,
                                        const struct gg_alternative *test))
{
    for (size_t i = 0; i < metric->rule_count; i++) {
        if (gg_rule_is_usable(metric->rules[i]))
            visit(sampler, &metric->rules[i]->test);
    }
}

static void choose_alternatives(struct gpugauge_sampler *sampler,
                                const struct gpugauge_metric *metric)
{
    struct gg_metric_state *state = &sampler->metric_states[metric->index];
    if (state->ruled_out)
        return;
    state->ruled_out = calloc(metric->alternative_count + 1, sizeof *state->ruled_out);
    state->problems = calloc(metric->alternative_count + 1, sizeof *state->problems);
    state->verdicts = calloc(metric->alternative_count + 1, sizeof *state->verdicts);
    if (!state->ruled_out || !state->problems || !state->verdicts) {
        sampler->out_of_memory = true;
        return;
    }
    bool is_certain = false;
    const char *certain_source = NULL;
    for (size_t i = 0; i < metric->alternative_count; i++) {
        const struct gg_alternative *alternative = &metric->alternatives[i];
        /* A rule may reject any value later, but no further source is started just in case. */
        if (is_certain && !(metric->rule_count && reads_only(sampler, alternative, certain_source)))
            break;
        state->considered_count++;
        if (alternative->problem || !alternative->is_compiled) {
            state->problems[i] = (struct gg_absence){
                .status = GPUGAUGE_FAILED,
                .reason = alternative->problem ? alternative->problem : no_memory.reason,
                .fix = "correct the metric file",
            };
            state->ruled_out[i] = &state->problems[i];
            continue;
        }
        if (!state->is_demanded && !sampler->are_sources_decided &&
            is_passive(sampler, alternative)) {
            sampler->has_passive_alternatives = true;
            state->ruled_out[i] = &source_not_read;
            continue;
        }
        open_inputs(sampler, alternative);
        struct gpugauge_value value;
        const struct gg_absence *absence = gg_evaluate_alternative(
            &(struct gg_evaluation){.sampler = sampler}, alternative, &value);
        if (!may_become_available(absence, &value)) {
            state->ruled_out[i] = absence;
            continue;
        }
        for_each_rule(sampler, metric, open_inputs);
        if (!absence && metric->rule_count)
            absence = gg_judge_opening(sampler, metric, i, value.source);
        /* An alternative with a config is never certain, since an earlier metric may have
         * programmed the hardware with another config. */
        is_certain |= !absence && !gg_source_is_doubtful(value.source) && !alternative->config;
        certain_source = value.source;
    }
    /* A passive alternative may have had this metric evaluated before it was planned. */
    state->generation = 0;
}

static void want_counter(struct gpugauge_sampler *sampler, const struct gg_binding *binding,
                         const struct gg_config *config)
{
    if (binding->absence)
        return;
    struct gg_runner *runner = sampler->runners[binding->type];
    const struct gg_source_type *type = runner->source.type;
    if (!type->fed &&
        !gg_absence_is_transient(gg_runner_current_value(runner, binding->counter).absence))
        return;
    if (config && type->accepts_config)
        gg_runner_want_config(runner, config);
    gg_runner_want(runner, binding->counter);
}

static void want_metric(struct gpugauge_sampler *sampler, const struct gpugauge_metric *metric);

static void want_inputs(struct gpugauge_sampler *sampler, const struct gg_alternative *alternative)
{
    const struct gg_input *input;
    for (size_t i = 0; (input = input_at(alternative, i)); i++) {
        if (input->kind == GG_INPUT_METRIC)
            want_metric(sampler, sampler->catalog->metrics.items[input->index]);
        else if (input->kind == GG_INPUT_COUNTER)
            want_counter(sampler, &sampler->bindings[input->index], alternative->config);
    }
}

static void want_metric(struct gpugauge_sampler *sampler, const struct gpugauge_metric *metric)
{
    struct gg_metric_state *state = &sampler->metric_states[metric->index];
    if (state->planned)
        return;
    state->planned = true;
    for (size_t i = 0; i < state->considered_count; i++) {
        if (state->ruled_out[i])
            continue;
        want_inputs(sampler, &metric->alternatives[i]);
        for_each_rule(sampler, metric, want_inputs);
    }
}

static void plan_metrics(struct gpugauge_sampler *sampler)
{
    sampler->generation++;
    for (size_t i = 0; i < sampler->metric_count; i++) {
        choose_alternatives(sampler, sampler->metrics[i]);
        want_metric(sampler, sampler->metrics[i]);
    }
}

/* Whether using the counter would have a source read that no metric has asked for so far. */
static bool would_start_source(const struct gpugauge_sampler *sampler,
                               const struct gg_binding *binding)
{
    if (binding->absence)
        return false;
    const struct gg_source_type *type = gg_source_type_at(binding->type);
    struct gg_runner *runner = sampler->runners[binding->type];
    if (type->fed || (runner && runner->wanted))
        return false;
    if (!runner || !runner->opened)
        return true;
    return type->counters[binding->counter].kind != GG_CONSTANT &&
           gg_absence_is_transient(gg_runner_current_value(runner, binding->counter).absence);
}

void gg_sampler_clear_plan(struct gpugauge_sampler *sampler)
{
    for (size_t i = 0; sampler->metric_states && i < sampler->metric_state_count; i++) {
        struct gg_metric_state *state = &sampler->metric_states[i];
        free(state->ruled_out);
        free(state->problems);
        free(state->verdicts);
        gg_free_rejections(state->rejections);
        *state = (struct gg_metric_state){.position = state->position,
                                          .is_demanded = state->is_demanded};
    }
}

void gg_sampler_plan(struct gpugauge_sampler *sampler)
{
    bind_counters(sampler);
    gg_sampler_apply_faults(sampler);
    plan_metrics(sampler);
    if (!sampler->has_passive_alternatives)
        return;
    for (size_t i = 0; i < sampler->catalog->counters.count; i++) {
        struct gg_binding *binding = &sampler->bindings[i];
        if (would_start_source(sampler, binding))
            binding->absence =
                is_passive_stand_in(binding) ? &binding->fault->unasked : &source_not_read;
    }
    sampler->are_sources_decided = true;
    gg_sampler_clear_plan(sampler);
    plan_metrics(sampler);
}

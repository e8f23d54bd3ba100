/* Applies the metric files' rules of what is plausible. A wild reading would hide in a mean, so a
 * value is judged by what went into it too: levels reading by reading, and amounts in parts. */
#include "counters/sampler/sampler.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Energy counters move in steps, and a read may be timed late, so a shorter part may be far off. */
#define MIN_PART_NS (500 * GG_MILLISECOND)
#define MAX_PARTS 256

/* Values point to their reasons, so each is kept for the sampler's life. */
struct gg_rejection {
    struct gg_absence absence;
    const struct gg_rule *rule;
    const char *source;
    struct gg_rejection *next;
    char reason[];
};

void gg_free_rejections(struct gg_rejection *rejections)
{
    while (rejections) {
        struct gg_rejection *next = rejections->next;
        free(rejections);
        rejections = next;
    }
}

static const struct gg_absence *
find_or_add_rejection(struct gg_metric_state *state, const struct gg_rule *rule, const char *source)
{
    static const struct gg_absence unnamed = {.status = GPUGAUGE_GAP,
                                              .reason = "the value is implausible"};
    for (const struct gg_rejection *known = state->rejections; known; known = known->next) {
        if (known->rule == rule && known->source == source)
            return &known->absence;
    }
    char reason[1024];
    snprintf(reason, sizeof reason, "%s gave an implausible value: %s [rule %s]",
             source ? source : "its formula", rule->reason, rule->name);
    struct gg_rejection *added = malloc(sizeof *added + strlen(reason) + 1);
    if (!added)
        return &unnamed;
    *added = (struct gg_rejection){
        {.status = GPUGAUGE_GAP, .reason = added->reason}, rule, source, state->rejections};
    stpcpy(added->reason, reason);
    state->rejections = added;
    return &added->absence;
}

/* The first rule that the number breaks, or NULL. A rule without a result is not broken. */
static const struct gg_rule *find_broken_rule(struct gg_evaluation evaluation,
                                              const struct gpugauge_metric *metric, double number)
{
    evaluation.judged = number;
    for (size_t i = 0; i < metric->rule_count && !isnan(number); i++) {
        const struct gg_rule *rule = metric->rules[i];
        if (gg_rule_is_usable(rule) && gg_evaluate_number(&evaluation, &rule->test.value) == 0)
            return rule;
    }
    return NULL;
}

/* What a formula is made of, apart from constants. */
struct makeup {
    const struct gg_binding *level; /* the last one */
    size_t levels;
    size_t amounts;
    bool has_others; /* metrics, which are judged on their own, or flags */
};

static struct makeup makeup_of(const struct gpugauge_sampler *sampler,
                               const struct gg_expression *expression)
{
    struct makeup makeup = {0};
    for (size_t i = 0; i < gg_formula_input_count(expression->formula); i++) {
        struct gg_input input = expression->inputs[i];
        makeup.has_others |= input.kind == GG_INPUT_METRIC;
        if (input.kind != GG_INPUT_COUNTER || sampler->bindings[input.index].absence)
            continue;
        const struct gg_binding *binding = &sampler->bindings[input.index];
        enum gg_counter_kind kind =
            sampler->runners[binding->type]->source.type->counters[binding->counter].kind;
        makeup.level = kind == GG_LEVEL ? binding : makeup.level;
        makeup.levels += kind == GG_LEVEL;
        makeup.amounts += kind == GG_AMOUNT;
        makeup.has_others |= kind == GG_FLAGS;
    }
    return makeup;
}

/* The judging of the readings behind a formula with one level counter. */
struct screening {
    const struct gg_evaluation *evaluation;
    const struct gpugauge_metric *metric;
    const struct gg_expression *expression;
    const struct gg_binding *level;
    const struct gg_rule *broken;
    uint32_t kept;
    uint32_t dropped;
    double kept_sum;
};

static double number_from_reading(const struct screening *screening, double reading)
{
    struct gg_evaluation evaluation = *screening->evaluation;
    evaluation.reading = &reading;
    return gg_evaluate_number(&evaluation, screening->expression);
}

static const struct gg_rule *judge_reading(const struct screening *screening, double reading)
{
    return find_broken_rule(*screening->evaluation, screening->metric,
                            number_from_reading(screening, reading));
}

/* Halves the span until each part holds one reading. */
static void screen_readings(struct screening *screening, struct gg_span span)
{
    struct gg_runner *runner = screening->evaluation->sampler->runners[screening->level->type];
    pthread_mutex_lock(&runner->lock);
    struct gg_aggregate mean = gg_samples_merge(
        &runner->history, runner->counters[screening->level->counter].column, span, false, 0);
    pthread_mutex_unlock(&runner->lock);
    if (mean.value.absence)
        return;
    uint64_t middle_ns = span.begin_ns + (span.end_ns - span.begin_ns) / 2;
    if (mean.samples > 1 && middle_ns > span.begin_ns) {
        screen_readings(screening, (struct gg_span){span.begin_ns, middle_ns});
        screen_readings(screening, (struct gg_span){middle_ns, span.end_ns});
        return;
    }
    const struct gg_rule *broken = judge_reading(screening, mean.value.number);
    if (broken) {
        screening->broken = broken;
        screening->dropped += mean.samples;
    } else {
        screening->kept += mean.samples;
        screening->kept_sum += mean.value.number * mean.samples;
    }
}

/* Takes wild readings out of the value. If they are half or more, the rest are not believed. */
static const struct gg_rule *judge_readings(struct screening screening,
                                            struct gpugauge_value *value)
{
    struct gg_span span = *screening.evaluation->span;
    screen_readings(&screening, value->method == GPUGAUGE_HELD ? gg_held_span(span) : span);
    if (!screening.dropped) /* with none kept either, they have just left the history */
        return screening.kept
                   ? NULL
                   : find_broken_rule(*screening.evaluation, screening.metric, value->number);
    if (screening.kept <= screening.dropped)
        return screening.broken;
    value->number = number_from_reading(&screening, screening.kept_sum / screening.kept);
    value->samples = screening.kept;
    return isnan(value->number) ? screening.broken : NULL;
}

/* A wild part spoils the whole, as a gap in an amount does. */
static const struct gg_rule *judge_parts(struct gg_evaluation evaluation,
                                         const struct gpugauge_metric *metric,
                                         const struct gg_expression *expression)
{
    uint64_t length_ns = evaluation.span->end_ns - evaluation.span->begin_ns;
    uint64_t count = GG_MIN(length_ns / MIN_PART_NS, MAX_PARTS);
    struct gg_span part = {.end_ns = evaluation.span->begin_ns};
    evaluation.part = &part;
    const struct gg_rule *broken = NULL;
    for (uint64_t i = 1; count > 1 && i <= count && !broken; i++) {
        part.begin_ns = part.end_ns;
        part.end_ns = i == count ? evaluation.span->end_ns : part.begin_ns + length_ns / count;
        broken = find_broken_rule(evaluation, metric, gg_evaluate_number(&evaluation, expression));
    }
    return broken;
}

static const struct gg_rule *judge(const struct gg_evaluation *evaluation,
                                   const struct gpugauge_metric *metric,
                                   const struct gg_expression *expression,
                                   struct gpugauge_value *value)
{
    struct makeup makeup =
        value->samples > 1 ? makeup_of(evaluation->sampler, expression) : (struct makeup){0};
    if (makeup.levels == 1 && !makeup.amounts && !makeup.has_others)
        return judge_readings((struct screening){.evaluation = evaluation,
                                                 .metric = metric,
                                                 .expression = expression,
                                                 .level = makeup.level},
                              value);
    const struct gg_rule *broken = find_broken_rule(*evaluation, metric, value->number);
    bool has_parts = (makeup.levels || makeup.amounts) && !makeup.has_others;
    return broken || !has_parts ? broken : judge_parts(*evaluation, metric, expression);
}

static const struct gg_absence *give_verdict(struct gg_metric_state *state, size_t alternative,
                                             const struct gg_rule *broken, const char *source)
{
    state->verdicts[alternative] = broken ? find_or_add_rejection(state, broken, source) : NULL;
    return state->verdicts[alternative];
}

const struct gg_absence *gg_judge_value(const struct gg_evaluation *evaluation,
                                        const struct gpugauge_metric *metric, size_t alternative,
                                        struct gpugauge_value *value)
{
    struct gg_metric_state *state = &evaluation->sampler->metric_states[metric->index];
    if (!evaluation->span)
        return state->verdicts[alternative];
    const struct gg_rule *broken =
        judge(evaluation, metric, &metric->alternatives[alternative].value, value);
    return give_verdict(state, alternative, broken, value->source);
}

const struct gg_absence *gg_judge_opening(struct gpugauge_sampler *sampler,
                                          const struct gpugauge_metric *metric, size_t alternative,
                                          const char *source)
{
    const struct gg_evaluation evaluation = {.sampler = sampler, .is_opening = true};
    double number = gg_evaluate_number(&evaluation, &metric->alternatives[alternative].value);
    return give_verdict(&sampler->metric_states[metric->index], alternative,
                        find_broken_rule(evaluation, metric, number), source);
}

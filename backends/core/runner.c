/* A runner's set-up, and the reading of its counters. */
#include "backends/core/runner.h"

#include "common/base/array.h"

#include <stdlib.h>

/* A sensor's last reading is held for this long or three periods, whichever is longer. */
#define MIN_HOLD_NS (2 * GG_SECOND)
/* A source with a longer period cannot resolve single frames, so its method is reported as held. */
#define MAX_PER_FRAME_PERIOD_NS (2 * GG_MILLISECOND)
/* A read requested by a flush lands just after the span's end, so the span is shifted by up to this
 * much to include it. */
#define FLUSH_SLACK_NS (25 * GG_MILLISECOND)

const struct gg_absence gg_needs_game = {.status = GPUGAUGE_NEEDS_GAME,
                                         .reason = "it is measured on a running program",
                                         .fix = "gpugauge run -- GAME"};
const struct gg_absence gg_asleep = {.status = GPUGAUGE_ASLEEP,
                                     .reason = "the GPU is asleep, and reading this would wake it"};
static const struct gg_absence config_for_other_gpu = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "it is defined for other GPUs", .is_generic = true};
static const struct gg_absence config_conflict = {
    .status = GPUGAUGE_IN_USE,
    .reason = "the hardware counts one group at a time, and an earlier metric chose another",
    .fix = "ask for this metric first, or in a run of its own"};

struct gg_runner *gg_runner_create(const struct gg_source_type *type,
                                   const struct gpugauge_machine *machine,
                                   const struct gpugauge_gpu *gpu, int32_t pid)
{
    struct gg_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return NULL;
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->changed, NULL);
    runner->io = (struct gg_io){.root = machine->root};
    runner->source = (struct gg_source){
        .type = type,
        .gpu = gpu,
        .io = &runner->io,
        .pid = pid,
        .state = calloc(1, type->state_size + 1),
        .period_ns = type->period_ns,
    };
    runner->counters = calloc(type->counter_count, sizeof *runner->counters);
    if (!runner->source.state || !runner->counters) {
        gg_runner_destroy(runner);
        return NULL;
    }
    for (size_t i = 0; i < type->counter_count; i++)
        runner->counters[i].current.absence = !type->fed ? &gg_asleep : pid ? NULL : &gg_needs_game;
    if (!type->fed && !(type->wakes_gpu && gpu && gg_gpu_is_asleep(gpu, &runner->io)))
        gg_runner_open(runner);
    runner->cost.source = type->name;
    runner->cost.period_ns = runner->source.period_ns;
    return runner;
}

void gg_runner_destroy(struct gg_runner *runner)
{
    if (!runner)
        return;
    gg_runner_stop(runner);
    if (runner->has_thread)
        pthread_join(runner->thread, NULL);
    if (runner->opened && runner->source.type->close)
        runner->source.type->close(&runner->source);
    gg_runner_free_absences(runner);
    gg_samples_finish(&runner->history);
    pthread_cond_destroy(&runner->changed);
    pthread_mutex_destroy(&runner->lock);
    free(runner->configs);
    free(runner->counters);
    free(runner->source.state);
    free(runner);
}

void gg_runner_want(struct gg_runner *runner, size_t counter)
{
    const struct gg_source_type *type = runner->source.type;
    enum gg_counter_kind kind = type->counters[counter].kind;
    struct gg_counter_state *state = &runner->counters[counter];
    if (state->wanted)
        return;
    state->wanted = true;
    /* A constant needs a thread only if the source is still to be opened, once the GPU wakes. */
    runner->wanted |= kind != GG_CONSTANT || !runner->opened;
    if (kind == GG_CONSTANT)
        return;
    state->column = runner->history.width++;
    runner->needs_closing_sample |=
        !type->fed && (kind == GG_AMOUNT || type->method == GPUGAUGE_SAMPLED);
}

void gg_runner_want_config(struct gg_runner *runner, const struct gg_config *config)
{
    if (runner->opened) {
        if (!runner->source.config && runner->source.type->accepts_config(&runner->source, config))
            runner->source.config = config;
        return;
    }
    if (runner->config_count && runner->configs[runner->config_count - 1] == config)
        return;
    const struct gg_config **configs =
        gg_grow(runner->configs, runner->config_count, sizeof *configs);
    if (configs) {
        runner->configs = configs;
        configs[runner->config_count++] = config;
    }
}

const struct gg_absence *gg_runner_check_config(struct gg_runner *runner,
                                                const struct gg_config *config,
                                                bool ignore_conflicts)
{
    const struct gg_absence *absence = NULL;
    pthread_mutex_lock(&runner->lock);
    if (runner->opened && runner->source.config != config) {
        if (!runner->source.type->accepts_config(&runner->source, config))
            absence = &config_for_other_gpu;
        else if (!ignore_conflicts)
            absence = &config_conflict;
    }
    pthread_mutex_unlock(&runner->lock);
    return absence;
}

struct gg_counter_value gg_runner_current_value(struct gg_runner *runner, size_t counter)
{
    pthread_mutex_lock(&runner->lock);
    struct gg_counter_value current = runner->counters[counter].current;
    pthread_mutex_unlock(&runner->lock);
    return current;
}

static void describe(const struct gg_runner *runner, size_t counter, struct gpugauge_value *value)
{
    const struct gg_source_type *type = runner->source.type;
    enum gg_counter_kind kind = type->counters[counter].kind;
    enum gpugauge_method method = kind == GG_CONSTANT ? GPUGAUGE_CONSTANT : type->method;
    if (method == GPUGAUGE_COUNTED && kind != GG_AMOUNT && !type->fed)
        method = GPUGAUGE_HELD;
    *value = (struct gpugauge_value){
        .method = (uint16_t)method,
        .source = type->name,
        .verified = type->verified,
        .note = type->note,
    };
    if (method == GPUGAUGE_HELD)
        value->window_ns = GG_MAX(type->counters[counter].window_ns, runner->cost.period_ns);
}

void gg_runner_describe(struct gg_runner *runner, size_t counter, struct gpugauge_value *value)
{
    pthread_mutex_lock(&runner->lock);
    describe(runner, counter, value);
    if (value->method == GPUGAUGE_COUNTED && !runner->source.type->commits_itself &&
        runner->cost.period_ns > MAX_PER_FRAME_PERIOD_NS) {
        value->method = GPUGAUGE_HELD;
        value->window_ns = runner->cost.period_ns;
    }
    pthread_mutex_unlock(&runner->lock);
}

struct gg_span gg_held_span(struct gg_span span)
{
    uint64_t slack_ns = GG_MIN((span.end_ns - span.begin_ns) / 4, FLUSH_SLACK_NS);
    return (struct gg_span){span.begin_ns + slack_ns, span.end_ns + slack_ns};
}

static struct gg_aggregate aggregate_counter(const struct gg_runner *runner, size_t counter,
                                             struct gg_span span, struct gpugauge_value *value)
{
    const struct gg_counter *definition = &runner->source.type->counters[counter];
    const struct gg_counter_state *state = &runner->counters[counter];
    uint64_t length_ns = span.end_ns - span.begin_ns;
    if (definition->kind == GG_CONSTANT || (!state->wanted && state->current.absence))
        return (struct gg_aggregate){.value = state->current, .samples = 1};
    if (!state->wanted)
        return (struct gg_aggregate){.value.absence = &gg_not_sampled};

    if (definition->kind == GG_AMOUNT) {
        struct gg_aggregate aggregate = gg_samples_prorate(&runner->history, state->column, span);
        /* Prorating samples much longer than the span gives only their mean: report it as held. */
        if (aggregate.covered_ns > length_ns + length_ns / 2)
            value->method = GPUGAUGE_HELD;
        bool held = value->method == GPUGAUGE_HELD;
        value->window_ns = held ? GG_MAX(aggregate.covered_ns, definition->window_ns) : length_ns;
        return aggregate;
    }
    uint64_t hold_ns = 0;
    if (value->method == GPUGAUGE_HELD) {
        span = gg_held_span(span);
        hold_ns = GG_MAX(3 * runner->cost.period_ns, MIN_HOLD_NS);
    }
    value->window_ns = GG_MAX(value->window_ns, length_ns);
    return gg_samples_merge(&runner->history, state->column, span, definition->kind == GG_FLAGS,
                            hold_ns);
}

const struct gg_absence *gg_runner_read(struct gg_runner *runner, size_t counter,
                                        struct gg_span span, struct gpugauge_value *value)
{
    pthread_mutex_lock(&runner->lock);
    describe(runner, counter, value);
    struct gg_aggregate aggregate = aggregate_counter(runner, counter, span, value);
    const struct gg_absence *current = runner->counters[counter].current.absence;
    pthread_mutex_unlock(&runner->lock);
    value->number = aggregate.value.number;
    value->samples = aggregate.samples;
    return aggregate.value.absence == &gg_not_sampled && current ? current
                                                                 : aggregate.value.absence;
}

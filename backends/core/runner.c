/* A runner's set-up, and the reading of its counters. */
#include "backends/core/runner.h"

#include "common/base/array.h"

#include <stdlib.h>

/* A sensor that has been silent for longer than this, and than three periods, is not believed. */
#define HOLD_NS (2 * GG_SECOND)
/* A source with a longer period than this cannot tell frames apart. */
#define FRAME_FINE_NS (2 * GG_MILLISECOND)
/* A reading that a flush asked for comes a moment after the span that it is meant for. */
#define FLUSH_SLACK_NS (25 * GG_MILLISECOND)

const struct gg_absence gg_needs_game = {.status = GPUGAUGE_NEEDS_GAME,
                                         .reason = "it is measured on a running program",
                                         .fix = "gpugauge run -- GAME"};
const struct gg_absence gg_asleep = {.status = GPUGAUGE_ASLEEP,
                                     .reason = "the GPU is asleep, and reading this would wake it"};
static const struct gg_absence foreign_config = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "it is defined for other GPUs", .says_little = true};
static const struct gg_absence other_config = {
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
    runner->tracks = calloc(type->counter_count, sizeof *runner->tracks);
    if (!runner->source.state || !runner->tracks) {
        gg_runner_destroy(runner);
        return NULL;
    }
    for (size_t i = 0; i < type->counter_count; i++)
        runner->tracks[i].state.absence = !type->fed ? &gg_asleep : pid ? NULL : &gg_needs_game;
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
    gg_runner_drop_absences(runner);
    gg_samples_finish(&runner->history);
    pthread_cond_destroy(&runner->changed);
    pthread_mutex_destroy(&runner->lock);
    free(runner->configs);
    free(runner->tracks);
    free(runner->source.state);
    free(runner);
}

void gg_runner_want(struct gg_runner *runner, size_t counter)
{
    const struct gg_source_type *type = runner->source.type;
    enum gg_counter_kind kind = type->counters[counter].kind;
    struct gg_track *track = &runner->tracks[counter];
    if (track->wanted)
        return;
    track->wanted = true;
    /* For a constant alone, a thread is only needed to open the source once the GPU wakes. */
    runner->wanted |= kind != GG_CONSTANT || !runner->opened;
    if (kind == GG_CONSTANT)
        return;
    track->column = runner->history.width++;
    runner->needs_settling |= !type->fed && (kind == GG_AMOUNT || type->method == GPUGAUGE_SAMPLED);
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
                                                const struct gg_config *config, bool alone)
{
    const struct gg_absence *absence = NULL;
    pthread_mutex_lock(&runner->lock);
    if (runner->opened && runner->source.config != config) {
        if (!runner->source.type->accepts_config(&runner->source, config))
            absence = &foreign_config;
        else if (!alone)
            absence = &other_config;
    }
    pthread_mutex_unlock(&runner->lock);
    return absence;
}

struct gg_cell gg_runner_state(struct gg_runner *runner, size_t counter)
{
    pthread_mutex_lock(&runner->lock);
    struct gg_cell state = runner->tracks[counter].state;
    pthread_mutex_unlock(&runner->lock);
    return state;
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
        runner->cost.period_ns > FRAME_FINE_NS) {
        value->method = GPUGAUGE_HELD;
        value->window_ns = runner->cost.period_ns;
    }
    pthread_mutex_unlock(&runner->lock);
}

static struct gg_total total_of(const struct gg_runner *runner, size_t counter, struct gg_span span,
                                struct gpugauge_value *value)
{
    const struct gg_counter *about = &runner->source.type->counters[counter];
    const struct gg_track *track = &runner->tracks[counter];
    uint64_t length_ns = span.end_ns - span.begin_ns;
    if (about->kind == GG_CONSTANT || (!track->wanted && track->state.absence))
        return (struct gg_total){.cell = track->state, .samples = 1};
    if (!track->wanted)
        return (struct gg_total){.cell.absence = &gg_not_sampled};

    if (about->kind == GG_AMOUNT) {
        struct gg_total total = gg_samples_share(&runner->history, track->column, span);
        /* A share of much longer samples only tells of their mean. */
        if (total.covered_ns > length_ns + length_ns / 2)
            value->method = GPUGAUGE_HELD;
        bool held = value->method == GPUGAUGE_HELD;
        value->window_ns = held ? GG_MAX(total.covered_ns, about->window_ns) : length_ns;
        return total;
    }
    uint64_t hold_ns = 0;
    if (value->method == GPUGAUGE_HELD) {
        uint64_t slack_ns = GG_MIN(length_ns / 4, FLUSH_SLACK_NS);
        span = (struct gg_span){span.begin_ns + slack_ns, span.end_ns + slack_ns};
        hold_ns = GG_MAX(3 * runner->cost.period_ns, HOLD_NS);
    }
    value->window_ns = GG_MAX(value->window_ns, length_ns);
    return gg_samples_merge(&runner->history, track->column, span, about->kind == GG_FLAGS,
                            hold_ns);
}

const struct gg_absence *gg_runner_read(struct gg_runner *runner, size_t counter,
                                        struct gg_span span, struct gpugauge_value *value)
{
    pthread_mutex_lock(&runner->lock);
    describe(runner, counter, value);
    struct gg_total total = total_of(runner, counter, span, value);
    const struct gg_absence *state = runner->tracks[counter].state.absence;
    pthread_mutex_unlock(&runner->lock);
    value->number = total.cell.number;
    value->samples = total.samples;
    return total.cell.absence == &gg_not_sampled && state ? state : total.cell.absence;
}

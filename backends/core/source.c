/* The calls by which a source reports its counters, and their commit as a sample. */
#include "backends/core/runner.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_INTERNED_ABSENCES 512

/* Values point to their reason strings, so each distinct absence is interned, and lives as long as
 * the sampler. */
struct gg_interned_absence {
    struct gg_absence absence;
    struct gg_interned_absence *next;
    char texts[];
};

static const struct gg_absence unset = {.status = GPUGAUGE_GAP,
                                        .reason = "the source left it out of a sample"};
static const struct gg_absence no_number = {.status = GPUGAUGE_GAP,
                                            .reason = "the source gave no usable number"};
static const struct gg_absence no_baseline = {.status = GPUGAUGE_NOT_SAMPLED,
                                              .reason = "counting has only just begun"};
static const struct gg_absence went_backwards = {
    .status = GPUGAUGE_GAP, .reason = "the counter went backwards, as after a reset"};
static const struct gg_absence too_many_absences = {
    .status = GPUGAUGE_FAILED, .reason = "the source has failed in too many ways"};

static struct gg_runner *runner_of(const struct gg_source *source)
{
    return (struct gg_runner *)source;
}

static const struct gg_absence *intern_absence(struct gg_runner *runner,
                                               enum gpugauge_status status, const char *reason,
                                               const char *fix)
{
    size_t count = 0;
    for (struct gg_interned_absence *interned = runner->absences; interned;
         interned = interned->next, count++) {
        const struct gg_absence *known = &interned->absence;
        if (known->status == status && strcmp(known->reason, reason) == 0 &&
            strcmp(known->fix ? known->fix : "", fix) == 0)
            return known;
    }
    struct gg_interned_absence *interned =
        count < MAX_INTERNED_ABSENCES ? malloc(sizeof *interned + strlen(reason) + strlen(fix) + 2)
                                      : NULL;
    if (!interned)
        return &too_many_absences;
    char *fix_copy = stpcpy(interned->texts, reason) + 1;
    stpcpy(fix_copy, fix);
    interned->absence = (struct gg_absence){status, interned->texts, *fix ? fix_copy : NULL, false};
    interned->next = runner->absences;
    runner->absences = interned;
    return &interned->absence;
}

void gg_runner_free_absences(struct gg_runner *runner)
{
    while (runner->absences) {
        struct gg_interned_absence *next = runner->absences->next;
        free(runner->absences);
        runner->absences = next;
    }
}

static void stage(struct gg_source *source, size_t counter, struct gg_counter_value value)
{
    bool all = counter == GG_ALL_COUNTERS;
    size_t end = all ? source->type->counter_count : counter + 1;
    for (size_t i = all ? 0 : counter; i < end; i++) {
        struct gg_counter_state *state = &runner_of(source)->counters[i];
        state->staged = value;
        state->is_staged = true;
        state->has_total = false;
    }
}

void gg_runner_stage_all(struct gg_runner *runner, const struct gg_absence *absence)
{
    stage(&runner->source, GG_ALL_COUNTERS, (struct gg_counter_value){.absence = absence});
}

void gg_source_offer(struct gg_source *source, size_t counter)
{
    bool all = counter == GG_ALL_COUNTERS;
    size_t end = all ? source->type->counter_count : counter + 1;
    /* A constant is offered by setting it. */
    for (size_t i = all ? 0 : counter; runner_of(source)->opening && i < end; i++) {
        if (source->type->counters[i].kind != GG_CONSTANT)
            stage(source, i, (struct gg_counter_value){.number = NAN});
    }
}

bool gg_source_wants(const struct gg_source *source, size_t counter)
{
    const struct gg_runner *runner = runner_of(source);
    return counter == GG_ALL_COUNTERS ? runner->wanted : runner->counters[counter].wanted;
}

void gg_source_read_wanted(struct gg_source *source,
                           void (*read_counter)(struct gg_source *source, size_t counter))
{
    for (size_t i = 0; i < source->type->counter_count; i++) {
        if (gg_source_wants(source, i))
            read_counter(source, i);
    }
}

void gg_source_set(struct gg_source *source, size_t counter, double number)
{
    stage(source, counter, (struct gg_counter_value){number, isfinite(number) ? NULL : &no_number});
}

void gg_source_set_total(struct gg_source *source, size_t counter, double total)
{
    struct gg_runner *runner = runner_of(source);
    struct gg_counter_state *state = &runner->counters[counter];
    if (runner->opening || !isfinite(total)) {
        gg_source_set(source, counter, total);
        return;
    }
    struct gg_counter_value value = {.number = total - state->total};
    if (!state->has_total || value.number < 0)
        value.absence = state->has_total ? &went_backwards : &no_baseline;
    stage(source, counter, value);
    state->total = total;
    state->has_total = true;
}

void gg_source_absent(struct gg_source *source, size_t counter, enum gpugauge_status status,
                      const char *fix, const char *reason, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(text, sizeof text, reason, arguments);
    va_end(arguments);
    stage(source, counter,
          (struct gg_counter_value){
              .absence = intern_absence(runner_of(source), status, text, fix ? fix : "")});
}

void gg_source_absent_errno(struct gg_source *source, size_t counter, const char *what)
{
    static const struct {
        int error;
        enum gpugauge_status status;
    } meanings[] = {
        {EACCES, GPUGAUGE_PERMISSION},   {ENOENT, GPUGAUGE_UNSUPPORTED},
        {ENOTSUP, GPUGAUGE_UNSUPPORTED}, {ENOTTY, GPUGAUGE_UNSUPPORTED},
        {ENOSYS, GPUGAUGE_UNSUPPORTED},  {ENODEV, GPUGAUGE_FAILED},
        {ENXIO, GPUGAUGE_FAILED},
    };
    int error = errno;
    enum gpugauge_status status = GPUGAUGE_GAP;
    for (size_t i = 0; i < GG_COUNT(meanings); i++) {
        if (meanings[i].error == error)
            status = meanings[i].status;
    }
    /* ENOENT after the source was opened means that the device was removed. */
    if (error == ENOENT && !runner_of(source)->opening)
        status = GPUGAUGE_FAILED;
    char text[128];
    if (error == ENODEV && source->io->root)
        gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                         "%s needs the device, which is not opened under another root", what);
    else
        gg_source_absent(source, counter, status, NULL, "cannot read %s: %s", what,
                         strerror_r(error, text, sizeof text));
}

void gg_runner_open(struct gg_runner *runner)
{
    struct gg_source *source = &runner->source;
    const struct gg_source_type *type = source->type;
    const char *driver = type->needs_gpu ? source->gpu->driver : "";
    char reason[128];
    snprintf(reason, sizeof reason, "%s%s does not report it", *driver ? driver : "this machine",
             *driver ? " on this GPU" : "");
    struct gg_absence *not_offered =
        (struct gg_absence *)intern_absence(runner, GPUGAUGE_UNSUPPORTED, reason, "");
    if (not_offered != &too_many_absences)
        not_offered->is_generic = true;
    gg_runner_stage_all(runner, not_offered);

    runner->opening = true;
    type->open(source);
    runner->opening = false;

    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < type->counter_count; i++) {
        runner->counters[i].current = runner->counters[i].staged;
        runner->counters[i].is_staged = false;
    }
    for (size_t i = 0; i < runner->config_count && !source->config; i++) {
        if (type->accepts_config(source, runner->configs[i]))
            source->config = runner->configs[i];
    }
    runner->opened = true;
    pthread_mutex_unlock(&runner->lock);
}

static struct gg_counter_value take_staged(const struct gg_runner *runner,
                                           struct gg_counter_state *state)
{
    if (state->is_staged) {
        state->is_staged = false;
        return state->staged;
    }
    state->has_total = false;
    /* An unset counter keeps its permanent reason for absence; without one it is a gap. */
    const struct gg_absence *known = state->current.absence;
    bool is_permanent =
        known && (known->status == GPUGAUGE_UNSUPPORTED || known->status == GPUGAUGE_PERMISSION ||
                  runner->source.type->fed || known->status == GPUGAUGE_DRIVER_TOO_OLD);
    return (struct gg_counter_value){.absence = is_permanent ? known : &unset};
}

void gg_runner_commit(struct gg_runner *runner, struct gg_span span)
{
    const struct gg_source_type *type = runner->source.type;
    pthread_mutex_lock(&runner->lock);
    span.begin_ns = GG_MAX(span.begin_ns, runner->last_end_ns);
    span.end_ns = GG_MAX(span.end_ns, span.begin_ns);
    struct gg_sample *sample = gg_samples_add(&runner->history, span.begin_ns, span.end_ns);
    for (size_t i = 0; i < type->counter_count; i++) {
        struct gg_counter_state *state = &runner->counters[i];
        enum gg_counter_kind kind = type->counters[i].kind;
        if (kind == GG_CONSTANT && state->is_staged && !state->staged.absence)
            state->current = take_staged(runner, state);
        if (!state->wanted || kind == GG_CONSTANT) {
            state->is_staged = false;
            continue;
        }
        struct gg_counter_value value = take_staged(runner, state);
        bool is_pending = value.absence && value.absence->status == GPUGAUGE_NOT_SAMPLED;
        state->current.absence = is_pending ? NULL : value.absence;
        if (kind == GG_AMOUNT && !value.absence && !runner->has_baseline && !type->fed)
            value.absence = &no_baseline;
        if (sample)
            sample->values[state->column] = value;
    }
    runner->last_end_ns = span.end_ns;
    pthread_mutex_unlock(&runner->lock);
    runner->has_baseline = true;
    runner->committed = true;
}

void gg_source_commit(struct gg_source *source, uint64_t end_ns)
{
    struct gg_runner *runner = runner_of(source);
    uint64_t begin_ns = runner->last_end_ns ? runner->last_end_ns : end_ns;
    gg_runner_commit(runner, (struct gg_span){begin_ns, end_ns});
}

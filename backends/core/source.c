/* What a source calls to hand in its counters. */
#include "backends/core/runner.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_KEPT_ABSENCES 512

/* Values point at their reasons, so each distinct one is kept for as long as the sampler. */
struct gg_kept_absence {
    struct gg_absence absence;
    struct gg_kept_absence *next;
    char texts[];
};

static const struct gg_absence unset = {.status = GPUGAUGE_GAP,
                                        .reason = "the source left it out of a sample"};
static const struct gg_absence no_number = {.status = GPUGAUGE_GAP,
                                            .reason = "the source gave no usable number"};
static const struct gg_absence no_base = {.status = GPUGAUGE_NOT_SAMPLED,
                                          .reason = "counting has only just begun"};
static const struct gg_absence fell = {.status = GPUGAUGE_GAP,
                                       .reason = "the counter went backwards, as after a reset"};
static const struct gg_absence unkept = {.status = GPUGAUGE_FAILED,
                                         .reason = "the source has failed in too many ways"};

static struct gg_runner *runner_of(const struct gg_source *source)
{
    return (struct gg_runner *)source;
}

static const struct gg_absence *keep(struct gg_runner *runner, enum gpugauge_status status,
                                     const char *reason, const char *fix)
{
    size_t count = 0;
    for (struct gg_kept_absence *kept = runner->absences; kept; kept = kept->next, count++) {
        const struct gg_absence *known = &kept->absence;
        if (known->status == status && strcmp(known->reason, reason) == 0 &&
            strcmp(known->fix ? known->fix : "", fix) == 0)
            return known;
    }
    struct gg_kept_absence *kept =
        count < MAX_KEPT_ABSENCES ? malloc(sizeof *kept + strlen(reason) + strlen(fix) + 2) : NULL;
    if (!kept)
        return &unkept;
    char *fix_copy = stpcpy(kept->texts, reason) + 1;
    stpcpy(fix_copy, fix);
    kept->absence = (struct gg_absence){status, kept->texts, *fix ? fix_copy : NULL, false};
    kept->next = runner->absences;
    runner->absences = kept;
    return &kept->absence;
}

void gg_runner_drop_absences(struct gg_runner *runner)
{
    while (runner->absences) {
        struct gg_kept_absence *next = runner->absences->next;
        free(runner->absences);
        runner->absences = next;
    }
}

static void stage(struct gg_source *source, size_t counter, struct gg_cell cell)
{
    bool all = counter == GG_ALL_COUNTERS;
    size_t end = all ? source->type->counter_count : counter + 1;
    for (size_t i = all ? 0 : counter; i < end; i++) {
        struct gg_track *track = &runner_of(source)->tracks[i];
        track->staged = cell;
        track->is_staged = true;
        track->has_total = false;
    }
}

void gg_runner_stage_all(struct gg_runner *runner, const struct gg_absence *absence)
{
    stage(&runner->source, GG_ALL_COUNTERS, (struct gg_cell){.absence = absence});
}

void gg_source_offer(struct gg_source *source, size_t counter)
{
    bool all = counter == GG_ALL_COUNTERS;
    size_t end = all ? source->type->counter_count : counter + 1;
    /* A constant is offered by setting it. */
    for (size_t i = all ? 0 : counter; runner_of(source)->opening && i < end; i++) {
        if (source->type->counters[i].kind != GG_CONSTANT)
            stage(source, i, (struct gg_cell){0});
    }
}

bool gg_source_wants(const struct gg_source *source, size_t counter)
{
    const struct gg_runner *runner = runner_of(source);
    return counter == GG_ALL_COUNTERS ? runner->wanted : runner->tracks[counter].wanted;
}

void gg_source_take_wanted(struct gg_source *source,
                           void (*take)(struct gg_source *source, size_t counter))
{
    for (size_t i = 0; i < source->type->counter_count; i++) {
        if (gg_source_wants(source, i))
            take(source, i);
    }
}

void gg_source_set(struct gg_source *source, size_t counter, double number)
{
    stage(source, counter, (struct gg_cell){number, isfinite(number) ? NULL : &no_number});
}

void gg_source_set_total(struct gg_source *source, size_t counter, double total)
{
    struct gg_runner *runner = runner_of(source);
    struct gg_track *track = &runner->tracks[counter];
    if (runner->opening || !isfinite(total)) {
        gg_source_set(source, counter, total);
        return;
    }
    struct gg_cell cell = {.number = total - track->total};
    if (!track->has_total || cell.number < 0)
        cell.absence = track->has_total ? &fell : &no_base;
    stage(source, counter, cell);
    track->total = total;
    track->has_total = true;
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
          (struct gg_cell){.absence = keep(runner_of(source), status, text, fix ? fix : "")});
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
    /* What was there when the source was opened, and is no longer, has gone. */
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
    struct gg_absence *unoffered =
        (struct gg_absence *)keep(runner, GPUGAUGE_UNSUPPORTED, reason, "");
    if (unoffered != &unkept)
        unoffered->says_little = true;
    gg_runner_stage_all(runner, unoffered);

    runner->opening = true;
    type->open(source);
    runner->opening = false;

    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < type->counter_count; i++) {
        runner->tracks[i].state = runner->tracks[i].staged;
        runner->tracks[i].is_staged = false;
    }
    for (size_t i = 0; i < runner->config_count && !source->config; i++) {
        if (type->accepts_config(source, runner->configs[i]))
            source->config = runner->configs[i];
    }
    runner->opened = true;
    pthread_mutex_unlock(&runner->lock);
}

static struct gg_cell take_staged(const struct gg_runner *runner, struct gg_track *track)
{
    if (track->is_staged) {
        track->is_staged = false;
        return track->staged;
    }
    track->has_total = false;
    /* A reason that will not pass holds until there is a number. */
    const struct gg_absence *known = track->state.absence;
    bool lasts =
        known && (known->status == GPUGAUGE_UNSUPPORTED || known->status == GPUGAUGE_PERMISSION ||
                  runner->source.type->fed || known->status == GPUGAUGE_DRIVER_TOO_OLD);
    return (struct gg_cell){.absence = lasts ? known : &unset};
}

void gg_runner_commit(struct gg_runner *runner, struct gg_span span)
{
    const struct gg_source_type *type = runner->source.type;
    pthread_mutex_lock(&runner->lock);
    span.begin_ns = GG_MAX(span.begin_ns, runner->last_end_ns);
    span.end_ns = GG_MAX(span.end_ns, span.begin_ns);
    struct gg_sample *sample = gg_samples_add(&runner->history, span.begin_ns, span.end_ns);
    for (size_t i = 0; i < type->counter_count; i++) {
        struct gg_track *track = &runner->tracks[i];
        enum gg_counter_kind kind = type->counters[i].kind;
        if (kind == GG_CONSTANT && track->is_staged && !track->staged.absence)
            track->state = take_staged(runner, track);
        if (!track->wanted || kind == GG_CONSTANT) {
            track->is_staged = false;
            continue;
        }
        struct gg_cell cell = take_staged(runner, track);
        bool only_waits = cell.absence && cell.absence->status == GPUGAUGE_NOT_SAMPLED;
        track->state.absence = only_waits ? NULL : cell.absence;
        if (kind == GG_AMOUNT && !cell.absence && !runner->has_base && !type->fed)
            cell.absence = &no_base;
        if (sample)
            sample->cells[track->column] = cell;
    }
    runner->last_end_ns = span.end_ns;
    pthread_mutex_unlock(&runner->lock);
    runner->has_base = true;
    runner->committed = true;
}

void gg_source_commit(struct gg_source *source, uint64_t end_ns)
{
    struct gg_runner *runner = runner_of(source);
    uint64_t begin_ns = runner->last_end_ns ? runner->last_end_ns : end_ns;
    gg_runner_commit(runner, (struct gg_span){begin_ns, end_ns});
}

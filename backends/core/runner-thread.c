/* A runner's thread. It reads the source periodically and on a flush, but never when that would
 * wake the GPU. */
#include "backends/core/runner.h"
#include "common/base/error.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

/* How often to check the power state. A GPU stays awake for far longer than this after a read. */
#define SLEEP_CHECK_NS (20 * GG_MILLISECOND)
#define MAX_FRAMES_KEPT 65536
#define SUSPENDED_PERIOD_NS (250 * GG_MILLISECOND)
/* How often to read a stream again while a flush waits for its reports. */
#define RETRY_NS (2 * GG_MILLISECOND)
/* A flush stops waiting for a read that takes longer than this. */
#define SLOW_READ_NS (250 * GG_MILLISECOND)
#define MAX_WAIT_NS (3 * GG_SECOND)

static const struct gg_absence skipped_while_idle = {
    .status = GPUGAUGE_NOT_SAMPLED, .reason = "it is not read while no frames are drawn"};

static const struct gg_absence skipped_while_yielding = {
    .status = GPUGAUGE_IN_USE, .reason = "the game's driver has the counters, for a capture"};

/* Why the user of the sampler does not want the source read now, or NULL. */
static const struct gg_absence *pause_reason(const struct gg_runner *runner)
{
    if (!runner->source.type->wakes_gpu || !runner->source.gpu)
        return NULL;
    return runner->yielding ? &skipped_while_yielding : runner->idle ? &skipped_while_idle : NULL;
}

static void wait_until(struct gg_runner *runner, uint64_t time_ns)
{
    struct timespec time = {(time_t)(time_ns / GG_SECOND), (long)(time_ns % GG_SECOND)};
    pthread_cond_clockwait(&runner->changed, &runner->lock, CLOCK_MONOTONIC, &time);
}

void gg_runner_end_sample(struct gg_runner *runner, const struct gg_absence *skip_reason)
{
    if (skip_reason)
        gg_runner_stage_all(runner, skip_reason);
    gg_source_commit(&runner->source, gg_io_now_ns(&runner->io));
    runner->has_baseline = !skip_reason && !runner->source.type->commits_itself;
}

void gg_runner_suspend(struct gg_runner *runner)
{
    if (runner->opened && runner->source.type->suspend)
        runner->source.type->suspend(&runner->source);
}

static bool has_staged_absence(const struct gg_runner *runner)
{
    for (size_t i = 0; i < runner->source.type->counter_count; i++) {
        const struct gg_counter_state *state = &runner->counters[i];
        if (state->wanted && state->is_staged && state->staged.absence)
            return true;
    }
    return false;
}

static void read_once(struct gg_runner *runner)
{
    struct gg_source *source = &runner->source;
    if (!runner->opened)
        gg_runner_open(runner);
    if (runner->history.width == 0)
        return;
    runner->committed = false;
    source->type->read(source);
    if (!source->type->commits_itself || (!runner->committed && has_staged_absence(runner)))
        gg_runner_end_sample(runner, NULL);
}

/* True once a read has begun at or after `time_ns`. A source that timestamps its own samples must
 * also have committed one that reaches that time. */
static bool has_flushed(const struct gg_runner *runner, uint64_t time_ns)
{
    bool lags = runner->source.type->commits_itself && !runner->suspended && runner->history.width;
    return runner->last_read_ns >= time_ns && (!lags || runner->last_end_ns >= time_ns);
}

/* When the next read is due: after one period, or sooner while a flush is pending. */
static uint64_t due_ns(const struct gg_runner *runner)
{
    uint64_t last_ns = runner->last_read_ns;
    if (!last_ns)
        return 0;
    uint64_t wait_ns = runner->suspended ? SUSPENDED_PERIOD_NS : runner->source.period_ns;
    /* A flush does not shorten the period of a source that has backed off. */
    bool backed_off = runner->source.period_ns > runner->source.type->period_ns;
    uint64_t min_wait_ns = backed_off ? wait_ns : runner->source.type->min_period_ns;
    if (runner->flush_requested_ns > last_ns)
        wait_ns = GG_MIN(wait_ns, min_wait_ns);
    else if (!has_flushed(runner, runner->flush_requested_ns) &&
             last_ns < runner->flush_requested_ns + SLOW_READ_NS)
        wait_ns = GG_MIN(wait_ns, GG_MAX(min_wait_ns, RETRY_NS));
    return last_ns + wait_ns;
}

static void *run(void *context)
{
    struct gg_runner *runner = context;
    struct gg_source *source = &runner->source;
    bool wakes_gpu = source->type->wakes_gpu && source->gpu;
    uint64_t seen_awake_ns = 0;
    const struct gg_absence *last_pause = NULL;

    pthread_mutex_lock(&runner->lock);
    while (!runner->stopping) {
        uint64_t begin_ns = gpugauge_now_ns();
        if (begin_ns < due_ns(runner) && last_pause == pause_reason(runner)) {
            wait_until(runner, due_ns(runner));
            continue;
        }
        last_pause = pause_reason(runner);
        runner->reading_since_ns = begin_ns;
        pthread_mutex_unlock(&runner->lock);

        const struct gg_absence *skip_reason = last_pause;
        if (wakes_gpu && !skip_reason && begin_ns - seen_awake_ns > SLEEP_CHECK_NS) {
            if (gg_gpu_is_asleep(source->gpu, &runner->io))
                skip_reason = &gg_asleep;
            else
                seen_awake_ns = begin_ns;
        }
        if (skip_reason && !runner->suspended)
            gg_runner_suspend(runner);
        if (skip_reason)
            gg_runner_end_sample(runner, skip_reason);
        else
            read_once(runner);
        uint64_t took_ns = gpugauge_now_ns() - begin_ns;

        pthread_mutex_lock(&runner->lock);
        if (runner->suspended && !skip_reason)
            runner->active_since_ns = begin_ns;
        runner->suspended = skip_reason != NULL;
        runner->reading_since_ns = 0;
        runner->last_read_ns = begin_ns;
        runner->cost.period_ns = source->period_ns;
        if (!skip_reason) {
            runner->cost.reads++;
            runner->cost.total_ns += took_ns;
            runner->cost.longest_ns = GG_MAX(runner->cost.longest_ns, took_ns);
        }
        pthread_cond_broadcast(&runner->changed);
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

int gg_runner_start(struct gg_runner *runner, uint64_t history_ns)
{
    runner->history.keep_ns = history_ns;
    /* Frames can come at any rate, so limit their number as well as their age. */
    runner->history.max_count = runner->source.type->fed ? MAX_FRAMES_KEPT : 0;
    /* An unused source gets no thread that could suspend it later, and would keep the GPU awake. */
    if (!runner->wanted)
        gg_runner_suspend(runner);
    if (!runner->wanted || runner->source.type->fed || runner->has_thread)
        return 0;
    runner->active_since_ns = gpugauge_now_ns();

    /* Block all signals in the new thread, so that the program's own threads receive them. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(&runner->thread, NULL, run, runner);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        return gg_fail(error, "cannot start a thread: %s", strerror(error));
    runner->has_thread = true;
    char name[16];
    snprintf(name, sizeof name, "gg %s", runner->source.type->name);
    pthread_setname_np(runner->thread, name);
    return 0;
}

void gg_runner_stop(struct gg_runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    runner->stopping = true;
    pthread_cond_broadcast(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
}

void gg_runner_set_idle(struct gg_runner *runner, bool idle)
{
    pthread_mutex_lock(&runner->lock);
    if (runner->idle != idle)
        pthread_cond_broadcast(&runner->changed);
    runner->idle = idle;
    pthread_mutex_unlock(&runner->lock);
}

bool gg_runner_set_yielding(struct gg_runner *runner, bool yielding)
{
    if (!runner->source.type->yields)
        return true;
    pthread_mutex_lock(&runner->lock);
    if (runner->yielding != yielding)
        pthread_cond_broadcast(&runner->changed);
    runner->yielding = yielding;
    const bool is_free = !runner->has_thread || (runner->suspended && !runner->reading_since_ns);
    pthread_mutex_unlock(&runner->lock);
    return is_free;
}

uint64_t gg_runner_settled_ns(struct gg_runner *runner, uint64_t now_ns)
{
    pthread_mutex_lock(&runner->lock);
    uint64_t timeout_ns = GG_MIN(2 * runner->cost.period_ns + 2 * SLOW_READ_NS, MAX_WAIT_NS);
    bool overdue = GG_MAX(runner->last_end_ns, runner->active_since_ns) + timeout_ns < now_ns;
    bool awaited =
        runner->has_thread && runner->needs_closing_sample && !runner->suspended && !overdue;
    uint64_t settled_ns = runner->last_end_ns ? runner->last_end_ns : runner->active_since_ns;
    pthread_mutex_unlock(&runner->lock);
    return awaited ? settled_ns : UINT64_MAX;
}

void gg_runner_request_flush(struct gg_runner *runner, uint64_t time_ns)
{
    pthread_mutex_lock(&runner->lock);
    runner->flush_requested_ns = GG_MAX(runner->flush_requested_ns, time_ns);
    pthread_cond_broadcast(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
}

void gg_runner_wait_for_flush(struct gg_runner *runner, uint64_t time_ns, uint64_t deadline_ns)
{
    const struct gg_source_type *type = runner->source.type;
    pthread_mutex_lock(&runner->lock);
    while (runner->has_thread && !has_flushed(runner, time_ns)) {
        uint64_t now_ns = gpugauge_now_ns();
        uint64_t limit_ns = deadline_ns;
        if (runner->reading_since_ns)
            limit_ns = GG_MIN(limit_ns, runner->reading_since_ns + SLOW_READ_NS);
        /* Do not wait for a sensor within its minimum period: its last reading is held. */
        bool holds = runner->last_read_ns && !runner->needs_closing_sample &&
                     time_ns < runner->last_read_ns + type->min_period_ns;
        bool backed_off = runner->last_read_ns && runner->cost.period_ns > type->period_ns &&
                          !runner->needs_closing_sample;
        if (now_ns >= limit_ns || holds || backed_off)
            break;
        wait_until(runner, GG_MIN(limit_ns, now_ns + SLOW_READ_NS));
    }
    pthread_mutex_unlock(&runner->lock);
}

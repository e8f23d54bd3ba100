#include "counters/sampler/sampler.h"

#include "backends/backends.h"
#include "common/base/error.h"
#include "counters/sampler/internal.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

struct gpugauge_sampler *gpugauge_sampler_create(const struct gpugauge_machine *machine,
                                                 const struct gpugauge_gpu *gpu,
                                                 const struct gpugauge_catalog *catalog)
{
    /* Keep the failed create call's last error, so that callers need only check the sampler. */
    if (!machine || !catalog)
        return NULL;
    struct gpugauge_sampler *sampler = malloc(sizeof *sampler);
    if (!sampler) {
        gg_fail_memory();
        return NULL;
    }
    size_t type_count = 0;
    while (gg_source_type_at(type_count))
        type_count++;
    *sampler = (struct gpugauge_sampler){
        .machine = machine,
        .gpu = gpu,
        .catalog = catalog,
        .history_ns = GG_DEFAULT_HISTORY_NS,
        .metrics = calloc(catalog->metrics.count + 1, sizeof *sampler->metrics),
        .bindings = calloc(catalog->counters.count + 1, sizeof *sampler->bindings),
        .runners = calloc(type_count + 1, sizeof *sampler->runners),
        .type_count = type_count,
        .metric_states = calloc(catalog->metrics.count + 1, sizeof *sampler->metric_states),
        .metric_state_count = catalog->metrics.count,
        .marked = calloc(GG_MAX_WAITING_FRAMES, sizeof *sampler->marked),
    };
    pthread_mutex_init(&sampler->lock, NULL);
    if (sampler->metrics && sampler->bindings && sampler->runners && sampler->metric_states &&
        sampler->marked)
        return sampler;
    gpugauge_sampler_destroy(sampler);
    gg_fail_memory();
    return NULL;
}

/* Iterates over the runners that exist. */
#define FOR_EACH_RUNNER(runner, sampler)                                                           \
    for (struct gg_runner **slot = (sampler)->runners, *(runner) = NULL;                           \
         slot && slot < (sampler)->runners + (sampler)->type_count; slot++)                        \
        if (((runner) = *slot))

void gpugauge_sampler_destroy(struct gpugauge_sampler *sampler)
{
    if (!sampler)
        return;
    FOR_EACH_RUNNER (runner, sampler)
        gg_runner_stop(runner);
    FOR_EACH_RUNNER (runner, sampler)
        gg_runner_destroy(runner);
    gg_sampler_clear_plan(sampler);
    pthread_mutex_destroy(&sampler->lock);
    free(sampler->marked);
    free(sampler->metric_states);
    free(sampler->runners);
    free(sampler->bindings);
    free(sampler->metrics);
    free(sampler);
}

static int check_new(const struct gpugauge_sampler *sampler)
{
    if (sampler->phase != GG_SAMPLER_NEW)
        return gg_fail(EBUSY, "the sampler is prepared, and cannot be changed");
    return 0;
}

static int add(struct gpugauge_sampler *sampler, const struct gpugauge_metric *metric)
{
    if (metric->index >= sampler->metric_state_count)
        return gg_fail(EINVAL, "'%s' was defined after the sampler was created", metric->name);
    struct gg_metric_state *state = &sampler->metric_states[metric->index];
    if (!state->position) {
        if (check_new(sampler) < 0)
            return -1;
        sampler->metrics[sampler->metric_count++] = metric;
        state->position = (int)sampler->metric_count;
    }
    return state->position - 1;
}

int gpugauge_sampler_add_metric(struct gpugauge_sampler *sampler, const char *name)
{
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(sampler->catalog, name);
    return metric ? add(sampler, metric) : -1;
}

int gpugauge_sampler_demand_metric(struct gpugauge_sampler *sampler, const char *name)
{
    int index = gpugauge_sampler_add_metric(sampler, name);
    if (index >= 0)
        sampler->metric_states[sampler->metrics[index]->index].is_demanded = true;
    return index;
}

int gpugauge_sampler_add_set(struct gpugauge_sampler *sampler, const char *name)
{
    const struct gpugauge_set *set = gpugauge_catalog_find_set(sampler->catalog, name);
    for (size_t i = 0; set && i < set->metric_count; i++) {
        if (add(sampler, set->metrics[i]) < 0)
            return -1;
    }
    return set ? 0 : -1;
}

int gpugauge_sampler_set_process(struct gpugauge_sampler *sampler, int32_t pid)
{
    if (pid < 0)
        return gg_fail(EINVAL, "%d is no process id", pid);
    if (check_new(sampler) < 0)
        return -1;
    sampler->pid = pid;
    return 0;
}

int gpugauge_sampler_keep_history(struct gpugauge_sampler *sampler, uint64_t history_ns)
{
    if (check_new(sampler) < 0)
        return -1;
    sampler->history_ns = GG_MAX(sampler->history_ns, GG_MIN(history_ns, UINT64_MAX / 2));
    return 0;
}

int gpugauge_sampler_prepare(struct gpugauge_sampler *sampler)
{
    if (sampler->phase == GG_SAMPLER_NEW) {
        if (sampler->catalog->metrics.count != sampler->metric_state_count)
            return gg_fail(EINVAL, "the catalog changed after the sampler was created");
        gg_sampler_plan(sampler);
        gg_sampler_prepare_frames(sampler);
        sampler->phase = GG_SAMPLER_PREPARED;
    }
    return sampler->out_of_memory ? gg_fail_memory() : 0;
}

int gpugauge_sampler_start(struct gpugauge_sampler *sampler)
{
    if (gpugauge_sampler_prepare(sampler) < 0)
        return -1;
    if (sampler->phase == GG_SAMPLER_STARTED)
        return 0;
    FOR_EACH_RUNNER (runner, sampler) {
        if (gg_runner_start(runner, sampler->history_ns) < 0)
            return -1;
    }
    sampler->phase = GG_SAMPLER_STARTED;
    return 0;
}

int gg_sampler_start_without_threads(struct gpugauge_sampler *sampler)
{
    if (gpugauge_sampler_prepare(sampler) < 0)
        return -1;
    FOR_EACH_RUNNER (runner, sampler)
        runner->history.keep_ns = sampler->history_ns;
    sampler->phase = GG_SAMPLER_STARTED;
    return 0;
}

struct gg_sampler_setup gg_sampler_get_setup(const struct gpugauge_sampler *sampler)
{
    return (struct gg_sampler_setup){sampler->gpu, sampler->pid, sampler->history_ns};
}

struct gg_runner *gg_sampler_runner_at(const struct gpugauge_sampler *sampler, size_t index)
{
    FOR_EACH_RUNNER (runner, sampler) {
        if (index-- == 0)
            return runner;
    }
    return NULL;
}

size_t gpugauge_sampler_metric_count(const struct gpugauge_sampler *sampler)
{
    return sampler->metric_count;
}

const struct gpugauge_metric *gpugauge_sampler_metric_at(const struct gpugauge_sampler *sampler,
                                                         size_t index)
{
    return index < sampler->metric_count ? sampler->metrics[index] : NULL;
}

static void evaluate(struct gpugauge_sampler *sampler, const struct gg_span *span, size_t first,
                     size_t count, struct gpugauge_value *values)
{
    struct gg_evaluation evaluation = {.sampler = sampler, .span = span};
    pthread_mutex_lock(&sampler->lock);
    sampler->generation++;
    for (size_t i = 0; i < count; i++)
        values[i] = gg_evaluate_metric(&evaluation, sampler->metrics[first + i])->value;
    pthread_mutex_unlock(&sampler->lock);
}

int gpugauge_sampler_describe(struct gpugauge_sampler *sampler, size_t index,
                              struct gpugauge_value *value)
{
    if (sampler->phase == GG_SAMPLER_NEW)
        return gg_fail(EINVAL, "the sampler is not prepared");
    if (index >= sampler->metric_count)
        return gg_fail(EINVAL, "the sampler has no metric %zu", index);
    evaluate(sampler, NULL, index, 1, value);
    value->number = NAN;
    return 0;
}

int gpugauge_sampler_read(struct gpugauge_sampler *sampler, uint64_t begin_ns, uint64_t end_ns,
                          struct gpugauge_value *values)
{
    if (sampler->phase != GG_SAMPLER_STARTED)
        return gg_fail(EINVAL, "the sampler is not started");
    if (end_ns < begin_ns || end_ns > UINT64_MAX / 2)
        return gg_fail(EINVAL, "the span ends before it begins, or at no real time");
    evaluate(sampler, &(struct gg_span){begin_ns, end_ns}, 0, sampler->metric_count, values);
    return 0;
}

uint64_t gpugauge_sampler_settled_ns(struct gpugauge_sampler *sampler)
{
    uint64_t now_ns = gpugauge_now_ns();
    uint64_t settled_ns = now_ns;
    FOR_EACH_RUNNER (runner, sampler) {
        uint64_t own_ns = gg_runner_settled_ns(runner, now_ns);
        settled_ns = GG_MIN(settled_ns, own_ns);
    }
    return settled_ns;
}

void gpugauge_sampler_flush(struct gpugauge_sampler *sampler, uint64_t timeout_ns)
{
    uint64_t now_ns = gpugauge_now_ns();
    FOR_EACH_RUNNER (runner, sampler)
        gg_runner_request_flush(runner, now_ns);
    FOR_EACH_RUNNER (runner, sampler)
        gg_runner_wait_for_flush(runner, now_ns, now_ns + GG_MIN(timeout_ns, UINT64_MAX / 2));
}

void gpugauge_sampler_set_idle(struct gpugauge_sampler *sampler, bool idle)
{
    FOR_EACH_RUNNER (runner, sampler)
        gg_runner_set_idle(runner, idle);
}

bool gpugauge_sampler_set_yielding(struct gpugauge_sampler *sampler, bool yielding)
{
    bool has_yielded = true;
    FOR_EACH_RUNNER (runner, sampler)
        has_yielded &= gg_runner_set_yielding(runner, yielding);
    return has_yielded;
}

bool gpugauge_sampler_cost_at(struct gpugauge_sampler *sampler, size_t index,
                              struct gpugauge_cost *cost)
{
    FOR_EACH_RUNNER (runner, sampler) {
        if (!runner->has_thread || index-- > 0)
            continue;
        pthread_mutex_lock(&runner->lock);
        *cost = runner->cost;
        pthread_mutex_unlock(&runner->lock);
        return true;
    }
    return false;
}

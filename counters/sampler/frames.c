/* A sampler's frames: marked by a program that links the library, or fed by the monitor. */
#include "common/base/error.h"
#include "counters/sampler/sampler.h"

#include <errno.h>

enum {
    COUNT,
    NUMBER,
    TIME
};

void gg_sampler_prepare_frames(struct gpugauge_sampler *sampler)
{
    static const char *const names[] = {
        [COUNT] = "frame.count", [NUMBER] = "frame.number", [TIME] = "frame.time_ns"};
    for (size_t i = 0; i < GG_COUNT(names); i++)
        sampler->frame_slots[i] = gpugauge_sampler_feed_slot(sampler, names[i]);
}

/* NULL unless the slot is a fed counter that is wanted. */
static struct gg_runner *fed_runner(const struct gpugauge_sampler *sampler, int slot,
                                    size_t *counter)
{
    if (slot < 0 || (size_t)slot >= sampler->catalog->counters.count)
        return NULL;
    const struct gg_binding *binding = &sampler->bindings[slot];
    struct gg_runner *runner = binding->absence ? NULL : sampler->runners[binding->type];
    *counter = binding->counter;
    return runner && runner->source.type->fed && runner->counters[*counter].wanted ? runner : NULL;
}

int gpugauge_sampler_feed_slot(const struct gpugauge_sampler *sampler, const char *counter)
{
    const struct gg_counter_name *name = gg_index_find(&sampler->catalog->counters, counter);
    size_t index;
    return name && fed_runner(sampler, (int)name->index, &index) ? (int)name->index : -1;
}

void gpugauge_sampler_feed_number(struct gpugauge_sampler *sampler, int slot, double number)
{
    size_t counter;
    struct gg_runner *runner = fed_runner(sampler, slot, &counter);
    if (!runner)
        return;
    pthread_mutex_lock(&sampler->lock);
    gg_source_set(&runner->source, counter, number);
    pthread_mutex_unlock(&sampler->lock);
}

void gpugauge_sampler_feed_absence(struct gpugauge_sampler *sampler, int slot,
                                   enum gpugauge_status status, const char *reason)
{
    size_t counter;
    struct gg_runner *runner = fed_runner(sampler, slot, &counter);
    if (!runner)
        return;
    if (status <= GPUGAUGE_OK || status > GPUGAUGE_FAILED)
        status = GPUGAUGE_GAP;
    pthread_mutex_lock(&sampler->lock);
    gg_source_absent(&runner->source, counter, status, NULL, "%s",
                     reason ? reason : gpugauge_status_summary(status));
    pthread_mutex_unlock(&sampler->lock);
}

static void add_frame(struct gpugauge_sampler *sampler, struct gg_span span)
{
    const double numbers[] = {
        [COUNT] = 1,
        [NUMBER] = (double)sampler->frames_fed++,
        [TIME] = (double)(span.end_ns - span.begin_ns),
    };
    for (size_t i = 0; i < GG_COUNT(numbers); i++) {
        size_t counter;
        struct gg_runner *runner = fed_runner(sampler, sampler->frame_slots[i], &counter);
        if (runner && i == TIME && span.end_ns <= span.begin_ns)
            gg_source_absent(&runner->source, counter, GPUGAUGE_NOT_SAMPLED, NULL,
                             "no frame is known before this one");
        else if (runner && !runner->counters[counter].is_staged)
            gg_source_set(&runner->source, counter, numbers[i]);
    }
    for (size_t i = 0; i < sampler->type_count; i++) {
        if (sampler->runners[i] && sampler->runners[i]->source.type->fed)
            gg_runner_commit(sampler->runners[i], span);
    }
}

void gpugauge_sampler_feed_frame(struct gpugauge_sampler *sampler, uint64_t begin_ns,
                                 uint64_t end_ns)
{
    if (sampler->phase != GG_SAMPLER_STARTED)
        return;
    pthread_mutex_lock(&sampler->lock);
    add_frame(sampler, (struct gg_span){begin_ns, end_ns});
    pthread_mutex_unlock(&sampler->lock);
}

void gpugauge_sampler_mark_frame(struct gpugauge_sampler *sampler)
{
    if (sampler->phase != GG_SAMPLER_STARTED)
        return;
    pthread_mutex_lock(&sampler->lock);
    uint64_t now_ns = gpugauge_now_ns();
    struct gg_span span = {sampler->frames_marked ? sampler->last_mark_ns : now_ns, now_ns};
    add_frame(sampler, span);
    sampler->last_mark_ns = now_ns;
    sampler->marked[sampler->frames_marked++ % GG_MAX_WAITING_FRAMES] = span;
    if (sampler->frames_marked - sampler->frames_taken > GG_MAX_WAITING_FRAMES)
        sampler->frames_taken++;
    pthread_mutex_unlock(&sampler->lock);
}

int64_t gpugauge_sampler_next_frame(struct gpugauge_sampler *sampler, struct gpugauge_value *values)
{
    uint64_t settled_ns = gpugauge_sampler_settled_ns(sampler);
    pthread_mutex_lock(&sampler->lock);
    uint64_t number = sampler->frames_taken;
    struct gg_span span = sampler->marked[number % GG_MAX_WAITING_FRAMES];
    bool ready = number < sampler->frames_marked && span.end_ns <= settled_ns;
    sampler->frames_taken += ready;
    pthread_mutex_unlock(&sampler->lock);
    if (!ready)
        return gg_fail(EAGAIN, "no marked frame has all its samples yet");
    gpugauge_sampler_read(sampler, span.begin_ns, span.end_ns, values);
    return (int64_t)number;
}

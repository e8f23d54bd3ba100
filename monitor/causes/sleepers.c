#include "monitor/causes/sleepers.h"

#include <gpugauge.h>

/* A thread on a timer of 100 ms or less wakes in most waits, which says nothing. */
#define MAX_RUNS_PER_SECOND 9

void gg_sleepers_note(struct gg_sleepers *sleepers, struct gg_threads *threads)
{
    struct gg_thread_table *table = gg_threads_table(threads);
    gg_thread_table_list(table);
    sleepers->noted_ns = gpugauge_now_ns();
    sleepers->count = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct gg_thread *thread = &table->items[i];
        struct gg_task_times times;
        if (gg_thread_runs_per_second(table, thread) < MAX_RUNS_PER_SECOND &&
            gg_thread_read_times(table, thread, &times))
            sleepers->items[sleepers->count++] =
                (struct gg_sleeper){thread->id, times.ran_ns + times.runqueue_ns};
    }
}

bool gg_sleepers_cover(const struct gg_sleepers *sleepers, const struct gg_frame *frame)
{
    return sleepers->noted_ns > frame->begin_ns && sleepers->noted_ns < frame->end_ns;
}

uint32_t gg_sleepers_find_woken(const struct gg_sleepers *sleepers, struct gg_threads *threads,
                                const struct gg_frame *frame)
{
    const struct gg_thread_table *table = gg_threads_table(threads);
    for (size_t i = 0; i < sleepers->count; i++) {
        const struct gg_sleeper *sleeper = &sleepers->items[i];
        struct gg_thread *thread = gg_thread_by_id(table, sleeper->id);
        struct gg_task_times times;
        if (!thread || !gg_thread_read_times(table, thread, &times))
            return sleeper->id;
        const uint64_t busy_ns = times.ran_ns + times.runqueue_ns - sleeper->busy_ns;
        if (busy_ns && busy_ns < (frame->end_ns - sleepers->noted_ns) / 2)
            return sleeper->id;
    }
    return 0;
}

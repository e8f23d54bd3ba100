#include "monitor/causes/inquiry.h"

#include <math.h>

double gg_extra(const struct gg_own_thread *thread, enum gg_usage usage)
{
    return fmax(thread->used[usage] - thread->usual[usage], 0);
}

static double off_cpu_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    return fmax(inquiry->facts->frame_ms - thread->used[GG_RAN_MS] - thread->used[GG_RUNQUEUE_MS],
                0);
}

double gg_waited_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const bool presents =
        thread == inquiry->facts->own && gg_main_wait(thread) != GG_TASK_IS_STOPPED;
    return fmax(off_cpu_ms(inquiry, thread) - (presents ? inquiry->facts->present_ms : 0), 0);
}

double gg_extra_wait_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double lost_ms = inquiry->facts->frame_ms - inquiry->facts->usual_ms;
    return fmin(lost_ms - gg_extra(thread, GG_RAN_MS) - gg_extra(thread, GG_RUNQUEUE_MS),
                off_cpu_ms(inquiry, thread));
}

double gg_seen_share(const struct gg_own_thread *thread, enum gg_task_wait kind)
{
    uint32_t waits = 0;
    for (enum gg_task_wait wait = 0; wait < GG_TASK_WAIT_KINDS; wait++)
        waits += wait == GG_TASK_RUNS ? 0 : thread->seen[wait];
    return waits ? (double)thread->seen[kind] / waits : NAN;
}

enum gg_task_wait gg_main_wait(const struct gg_own_thread *thread)
{
    enum gg_task_wait most = GG_TASK_RUNS;
    for (enum gg_task_wait wait = 0; wait < GG_TASK_WAIT_KINDS; wait++) {
        if (wait != GG_TASK_RUNS && thread->seen[wait] > (most ? thread->seen[most] : 0))
            most = wait;
    }
    return most;
}

bool gg_may_wait_for_a_thread(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const enum gg_task_wait wait = gg_main_wait(thread);
    return gg_extra_wait_ms(inquiry, thread) >= inquiry->needed_ms &&
           (wait == GG_TASK_RUNS || wait == GG_TASK_WAITS_FOR_LOCK || wait == GG_TASK_IS_BLOCKED);
}

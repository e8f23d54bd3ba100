/* The causes of a frame in which the own threads only waited. */
#include "monitor/causes/inquiry.h"

#include <math.h>

/* /proc shows a running thread's time only to a scheduler tick. */
#define TICK_SLACK_MS 8
#define WAKE_SLACK_MS 2
#define MIN_IN_STEP_SHARE 0.1
#define MIN_IN_STEP_RUNS_PER_FRAME 0.9
#define MIN_RUNNING_SAMPLES 3

/* The share and the runs alone would also fit a thread that works in frequent bursts. */
static bool works_on_each_frame(const struct gg_thread_activity *activity)
{
    return activity->usual_share >= MIN_IN_STEP_SHARE &&
           activity->runs_per_frame >= MIN_IN_STEP_RUNS_PER_FRAME && !activity->sat_out_frames &&
           !activity->runs_freely;
}

/* Whether the thread works on each frame, and the frame ended as soon after these calls as it could
 * have, had it waited for them. A usually idle thread's calls are only coincident. */
static bool ends_the_wait(const struct gg_inquiry *inquiry, const struct gg_other_thread *other,
                          const struct gg_call_total *calls)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    double rest_ms = WAKE_SLACK_MS + facts->usual_ms;
    for (uint32_t i = 0; i < inquiry->suspects; i++)
        rest_ms += facts->own[i].used[GG_RAN_MS] + facts->own[i].used[GG_RUNQUEUE_MS];
    return works_on_each_frame(&other->activity) && calls->ended_before_ms >= 0 &&
           calls->ended_before_ms <= rest_ms;
}

/* Whether the thread was busy for just as long as the own thread waited. */
static bool fills_the_wait(const struct gg_inquiry *inquiry, const struct gg_other_thread *other,
                           const struct gg_own_thread *waiter)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    return other->activity.busy_ms - other->activity.usual_share * facts->usual_ms >=
               inquiry->needed_ms &&
           other->activity.busy_ms >= gg_extra_wait_ms(inquiry, waiter) - TICK_SLACK_MS &&
           other->activity.busy_ms <= facts->frame_ms + TICK_SLACK_MS;
}

/* Whether the thread would have been as busy without the stall. A usually idle one is also doubted
 * if it still is busy, or if another such thread can have ended the wait. */
static bool may_be_unrelated(const struct gg_inquiry *inquiry,
                             const struct gg_thread_activity *activity)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const double habit_ms = activity->usual_share * facts->frame_ms;
    const bool has_rival = !facts->sleepers_watched || *facts->woken_sleeper;
    return activity->runs_freely || activity->busy_ms - habit_ms < inquiry->needed_ms ||
           ((activity->runnable || has_rival) && !works_on_each_frame(activity));
}

/* Names a second thread that matches the wait as well as the blamed one does. */
static void mention_twin(struct gg_inquiry *inquiry, const struct gg_other_thread *blamed,
                         const struct gg_own_thread *waiter)
{
    const struct gg_other_thread *end = inquiry->facts->others + inquiry->facts->other_count;
    for (const struct gg_other_thread *other = inquiry->facts->others; other < end; other++) {
        if (other != blamed && !other->activity.in_background && !other->activity.runs_freely &&
            fills_the_wait(inquiry, other, waiter)) {
            gg_evidence_add(&inquiry->stutter, " (as was %s)", other->name);
            return;
        }
    }
}

/* Nothing shows whom a thread waits for. Another is blamed only if its work matches the wait. */
static bool blame_other_thread(struct gg_inquiry *inquiry, const struct gg_own_thread *waiter)
{
    static const enum gg_cause causes[] = {
        [GG_COMPILING] = GG_CAUSE_COMPILE, [GG_ALLOCATING] = GG_CAUSE_ALLOCATION};
    struct gg_stutter *stutter = &inquiry->stutter;
    const struct gg_other_thread *doubtful = NULL;
    for (uint32_t i = 0; i < inquiry->facts->other_count && !stutter->cause; i++) {
        const struct gg_other_thread *other = &inquiry->facts->others[i];
        const enum gg_call_group group =
            other->calls[GG_COMPILING].ms >= other->calls[GG_ALLOCATING].ms ? GG_COMPILING
                                                                            : GG_ALLOCATING;
        const struct gg_call_total *calls = &other->calls[group];
        const bool in_calls = calls->ms >= inquiry->needed_ms;
        if (other->activity.in_background || !(in_calls ? ends_the_wait(inquiry, other, calls)
                                                        : fills_the_wait(inquiry, other, waiter)))
            continue;
        if (gg_main_wait(waiter) == GG_TASK_RUNS ||
            (!in_calls && may_be_unrelated(inquiry, &other->activity))) {
            doubtful = other;
        } else if (in_calls) {
            stutter->cause = causes[group];
            gg_evidence_add_calls(stutter, calls, other->name);
        } else if (other->activity.busy_ms - other->activity.runqueue_ms <
                   GG_OWN_WORK_SHARE * inquiry->lost_ms) {
            stutter->cause = GG_CAUSE_PREEMPTED;
            gg_evidence_add(stutter, "%s had no CPU for %s ms", other->name,
                            gg_figure(other->activity.runqueue_ms).text);
        } else {
            stutter->cause = GG_CAUSE_CPU;
            gg_evidence_add(
                stutter, "%s was busy for %s ms", other->name,
                gg_figure(fmin(other->activity.busy_ms, inquiry->facts->frame_ms)).text);
            mention_twin(inquiry, other, waiter);
        }
    }
    if (stutter->cause) {
        gg_evidence_add(stutter, " while %s waited", waiter->name);
    } else if (doubtful) {
        stutter->cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(stutter, "%s waited %s ms and perhaps for %s", waiter->name,
                        gg_figure(gg_waited_ms(inquiry, waiter)).text, doubtful->name);
        if (*inquiry->facts->woken_sleeper)
            gg_evidence_add(stutter, " or %s", inquiry->facts->woken_sleeper);
    }
    return stutter->cause;
}

bool gg_blame_wait(struct gg_inquiry *inquiry)
{
    static const char *const phrases[GG_TASK_WAIT_KINDS] = {
        [GG_TASK_RUNS] = "slept or waited for",
        [GG_TASK_SLEEPS] = "slept for",
        [GG_TASK_IS_STOPPED] = "was stopped for",
        [GG_TASK_WAITS_FOR_LOCK] = "waited on a lock or another thread for",
        [GG_TASK_WAITS_FOR_DISK] = "waited in the kernel for",
        [GG_TASK_WAITS_FOR_GPU] = "waited on a fence for",
        [GG_TASK_IS_BLOCKED] = "waited for",
    };
    const struct gg_stutter_facts *facts = inquiry->facts;
    struct gg_stutter *stutter = &inquiry->stutter;
    const struct gg_own_thread *waiter = &facts->own[inquiry->suspects - 1];
    const enum gg_task_wait wait = gg_main_wait(waiter);
    /* A thread that was always found running lost its time to a hypervisor or to interrupts. */
    if (gg_extra_wait_ms(inquiry, waiter) - inquiry->rounding_ms < inquiry->needed_ms ||
        (wait == GG_TASK_RUNS && waiter->seen[GG_TASK_RUNS] >= MIN_RUNNING_SAMPLES))
        return false;
    const bool chose_to = wait == GG_TASK_SLEEPS || wait == GG_TASK_IS_STOPPED;
    stutter->driver_ms = chose_to ? 0 : gg_waited_ms(inquiry, waiter);
    if (!chose_to && !facts->gpu.known && facts->rasteriser_ms >= inquiry->needed_ms) {
        stutter->cause = GG_CAUSE_GPU;
        gg_evidence_add(stutter, "llvmpipe drew for %s ms longer than usual while %s waited",
                        gg_figure(facts->rasteriser_ms).text, waiter->name);
        return true;
    }
    if (gg_may_wait_for_a_thread(inquiry, waiter) && blame_other_thread(inquiry, waiter))
        return true;
    const bool may_be_gpu = wait == GG_TASK_RUNS && !facts->gpu.known;
    stutter->cause = may_be_gpu ? GG_CAUSE_UNKNOWN : GG_CAUSE_BLOCKED;
    gg_evidence_add(stutter, "%s %s %s ms%s", waiter->name, phrases[wait],
                    gg_figure(gg_waited_ms(inquiry, waiter)).text,
                    may_be_gpu ? " and perhaps for the GPU" : "");
    return true;
}

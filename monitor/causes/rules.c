#include "monitor/causes/rules.h"

#include "monitor/causes/evidence.h"

#include <math.h>

/* A cause must explain half of the lost time, and at least this long. */
#define MIN_EXPLAINED_MS 2
/* A cause gives way to a later one in the table only if it explains less than this share of it. */
#define PRECEDENCE_SHARE 0.75
/* A thread with this share of the lost time in extra work also owns its wait for a CPU. */
#define OWN_WORK_SHARE 0.25
/* The most kernel time, and the most waiting that is assumed unseen, that each event can take. */
#define KERNEL_MS_PER_MINOR_FAULT 0.03
#define KERNEL_MS_PER_MAJOR_FAULT 0.5
#define KERNEL_MS_PER_MIB 3
#define WAIT_MS_PER_MAJOR_FAULT 0.3
#define WAIT_MS_PER_MIB 4
#define MAX_READAHEAD_MIB 8 /* per major fault */
/* /proc shows a running thread's time only to a scheduler tick. */
#define TICK_SLACK_MS 8
#define KERNEL_TIME_STEP_MS 10
#define WAKE_SLACK_MS 2
#define MIN_IN_STEP_SHARE 0.1

struct inquiry {
    const struct gg_stutter_facts *facts;
    double lost_ms;
    double needed_ms;
    double rounding_ms; /* the wait for the next refresh, after missing one */
    uint32_t suspects;  /* the own threads that can have held up the frame: the first so many */
    struct gg_stutter stutter;
};

static double extra(const struct gg_own_thread *thread, enum gg_usage usage)
{
    return fmax(thread->used[usage] - thread->usual[usage], 0);
}

static double waited_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    return fmax(inquiry->facts->frame_ms - thread->used[GG_RAN_MS] - thread->used[GG_RUNQUEUE_MS],
                0);
}

static double extra_wait_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double lost_ms = inquiry->facts->frame_ms - inquiry->facts->usual_ms;
    return fmin(lost_ms - extra(thread, GG_RAN_MS) - extra(thread, GG_RUNQUEUE_MS),
                waited_ms(inquiry, thread));
}

/* The share of the thread's sampled waits that were of this kind; NaN if none was sampled. */
static double seen_share(const struct gg_own_thread *thread, enum gg_task_wait kind)
{
    uint32_t waits = 0;
    for (enum gg_task_wait wait = 0; wait < GG_TASK_WAIT_KINDS; wait++)
        waits += wait == GG_TASK_RUNS ? 0 : thread->seen[wait];
    return waits ? (double)thread->seen[kind] / waits : NAN;
}

/* The commonest kind of wait, or GG_TASK_RUNS if none was sampled. */
static enum gg_task_wait main_wait(const struct gg_own_thread *thread)
{
    enum gg_task_wait most = GG_TASK_RUNS;
    for (enum gg_task_wait wait = 0; wait < GG_TASK_WAIT_KINDS; wait++) {
        if (wait != GG_TASK_RUNS && thread->seen[wait] > (most ? thread->seen[most] : 0))
            most = wait;
    }
    return most;
}

static bool may_wait_for_a_thread(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    const enum gg_task_wait wait = main_wait(thread);
    return extra_wait_ms(inquiry, thread) >= inquiry->needed_ms &&
           (wait == GG_TASK_RUNS || wait == GG_TASK_WAITS_FOR_LOCK || wait == GG_TASK_IS_BLOCKED);
}

static bool has_own_work(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    return extra(thread, GG_RAN_MS) >= OWN_WORK_SHARE * inquiry->lost_ms;
}

/* Some of the thread's CPU time, with its part of the wait for a CPU. */
static double with_runqueue_ms(const struct gg_own_thread *thread, double ran_ms)
{
    return ran_ms > 0 ? ran_ms * (1 + extra(thread, GG_RUNQUEUE_MS) / extra(thread, GG_RAN_MS)) : 0;
}

/* Each of the following gives the lost time that one cause explains, through one thread. */

static double gpu_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    const struct gg_call_total *waits = &thread->calls[GG_WAITING_FOR_GPU];
    const double seen_ms =
        seen_share(thread, GG_TASK_WAITS_FOR_GPU) * extra_wait_ms(inquiry, thread);
    return fmax(waits->ms - waits->usual_ms, seen_ms);
}

static double preempted_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    return has_own_work(inquiry, thread) ? 0 : extra(thread, GG_RUNQUEUE_MS);
}

/* No compiling counts as usual, since the frames before a slow one often compile too. */
static double compile_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    (void)inquiry;
    return thread->calls[GG_COMPILING].ms;
}

static double allocation_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    (void)inquiry;
    return thread->calls[GG_ALLOCATING].ms - thread->calls[GG_ALLOCATING].usual_ms;
}

static bool reads_through_faults(const struct gg_own_thread *thread)
{
    const double major = thread->used[GG_MAJOR_FAULTS];
    return major > 0 && !(thread->used[GG_READ_MIB] > major * MAX_READAHEAD_MIB);
}

/* The kernel does not time a thread's I/O by default. So this takes its waits by the share that was
 * seen to be for a disk, and its kernel time, each as far as the counts can account for it. */
static double io_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread,
                    double max_kernel_ms, double unseen_wait_ms)
{
    const double kernel_ms =
        fmin(fmin(thread->used[GG_KERNEL_MS] + KERNEL_TIME_STEP_MS, extra(thread, GG_RAN_MS)),
             max_kernel_ms);
    const double seen_ms = seen_share(thread, GG_TASK_WAITS_FOR_DISK) * waited_ms(inquiry, thread);
    const double wait_ms = isnan(seen_ms)       ? fmin(unseen_wait_ms, waited_ms(inquiry, thread))
                           : unseen_wait_ms > 0 ? seen_ms
                                                : 0;
    return with_runqueue_ms(thread, kernel_ms) + wait_ms;
}

static double paging_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double major = reads_through_faults(thread) ? thread->used[GG_MAJOR_FAULTS] : 0;
    const double mib = major > 0 ? extra(thread, GG_READ_MIB) : 0;
    return io_ms(inquiry, thread,
                 extra(thread, GG_MINOR_FAULTS) * KERNEL_MS_PER_MINOR_FAULT +
                     major * KERNEL_MS_PER_MAJOR_FAULT + mib * KERNEL_MS_PER_MIB,
                 major * WAIT_MS_PER_MAJOR_FAULT + mib * WAIT_MS_PER_MIB);
}

static double disk_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double mib = reads_through_faults(thread) ? 0 : extra(thread, GG_READ_MIB);
    return io_ms(inquiry, thread, mib * KERNEL_MS_PER_MIB, mib * WAIT_MS_PER_MIB);
}

static double cpu_ms(const struct inquiry *inquiry, const struct gg_own_thread *thread)
{
    return has_own_work(inquiry, thread) ? with_runqueue_ms(thread, extra(thread, GG_RAN_MS)) : 0;
}

/* A cause, and how much it explains. */
struct finding {
    enum gg_cause cause;
    double ms;
    const struct gg_own_thread *thread; /* NULL if the evidence is not a thread's */
};

static struct finding find_in_threads(const struct inquiry *inquiry, enum gg_cause cause,
                                      double (*explained_ms)(const struct inquiry *,
                                                             const struct gg_own_thread *))
{
    struct finding best = {.cause = cause};
    for (uint32_t i = 0; i < inquiry->suspects; i++) {
        const struct gg_own_thread *thread = &inquiry->facts->own[i];
        const double ms = explained_ms(inquiry, thread);
        if (ms > best.ms)
            best = (struct finding){cause, ms, thread};
    }
    return best;
}

/* Some OpenGL drivers wait for the window system before they submit the frame, which makes its span
 * as long as heavy work would. Returns the kind of that wait, or GG_TASK_RUNS if there was none. */
static enum gg_task_wait wait_before_submit(const struct gg_stutter_facts *facts)
{
    const enum gg_task_wait wait = main_wait(&facts->own[0]);
    const bool spans_the_swap = facts->gpu.is_span && facts->gpu.frames_earlier == 1 &&
                                facts->present_ms >= PRECEDENCE_SHARE * facts->gpu.ms &&
                                facts->gpu.ms >= PRECEDENCE_SHARE * facts->present_ms;
    return spans_the_swap && (wait == GG_TASK_SLEEPS || wait == GG_TASK_IS_BLOCKED) ? wait
                                                                                    : GG_TASK_RUNS;
}

/* GPU work holds a frame up only if the frame ends soon after it. */
static struct finding find_gpu_work(const struct inquiry *inquiry, double cpu_ms)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const double idle_ms =
        ((double)facts->end_ns - (double)facts->gpu.end_ns) / (double)GG_MILLISECOND;
    const double ms = facts->gpu.ms - facts->gpu.usual_ms;
    const bool held_up = wait_before_submit(facts) == GG_TASK_RUNS &&
                         idle_ms <= facts->usual_ms + (1 - PRECEDENCE_SHARE) * inquiry->lost_ms &&
                         ms >= PRECEDENCE_SHARE * fmin(cpu_ms, inquiry->lost_ms);
    return (struct finding){GG_CAUSE_GPU, held_up ? ms : 0, NULL};
}

static void conclude(struct inquiry *inquiry, struct finding finding)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const struct gg_own_thread *thread = finding.thread;
    struct gg_stutter *stutter = &inquiry->stutter;
    stutter->cause = finding.cause;
    if (finding.cause == GG_CAUSE_PRESENT && wait_before_submit(facts) == GG_TASK_IS_BLOCKED) {
        stutter->cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(stutter, "the swap waited %s ms for the window system or the GPU",
                        gg_figure(facts->present_ms).text);
    } else if (finding.cause == GG_CAUSE_PRESENT) {
        stutter->driver_ms = finding.ms;
        gg_evidence_add(stutter, "acquire and present took %s ms (usually %s)",
                        gg_figure(facts->present_ms).text, gg_figure(facts->usual_present_ms).text);
    } else if (!thread) {
        stutter->driver_ms = facts->gpu.ms;
        stutter->gpu_begin_ns = facts->gpu.begin_ns;
        stutter->gpu_end_ns = facts->gpu.end_ns;
        gg_evidence_add_gpu(stutter, &facts->gpu);
    } else if (finding.cause == GG_CAUSE_GPU) {
        stutter->driver_ms = finding.ms;
        gg_evidence_add(stutter, "%s waited %s ms longer than usual for the GPU", thread->name,
                        gg_figure(finding.ms).text);
    } else if (finding.cause == GG_CAUSE_COMPILE) {
        gg_evidence_add_calls(stutter, &thread->calls[GG_COMPILING], thread->name);
    } else if (finding.cause == GG_CAUSE_ALLOCATION) {
        stutter->driver_ms = finding.ms;
        gg_evidence_add_calls(stutter, &thread->calls[GG_ALLOCATING], thread->name);
    } else if (finding.cause == GG_CAUSE_PAGING) {
        gg_evidence_add_faults(stutter, thread, finding.ms);
    } else if (finding.cause == GG_CAUSE_DISK) {
        gg_evidence_add(stutter, "reading %s MiB took %s ms on %s",
                        gg_figure(thread->used[GG_READ_MIB]).text, gg_figure(finding.ms).text,
                        thread->name);
    } else if (finding.cause == GG_CAUSE_PREEMPTED) {
        gg_evidence_add(stutter, "%s waited %s ms for a CPU", thread->name,
                        gg_figure(thread->used[GG_RUNQUEUE_MS]).text);
    } else {
        gg_evidence_add(stutter, "%s ran for %s ms (usually %s)", thread->name,
                        gg_figure(thread->used[GG_RAN_MS]).text,
                        gg_figure(thread->usual[GG_RAN_MS]).text);
        if (extra(thread, GG_RUNQUEUE_MS) >= OWN_WORK_SHARE * inquiry->lost_ms)
            gg_evidence_add(stutter, " and waited %s ms for a CPU",
                            gg_figure(thread->used[GG_RUNQUEUE_MS]).text);
    }
}

/* The causes overlap: a thread may spin while it waits for the GPU, be preempted in a compile, or
 * fault in an allocation. So the outer cause comes first, and plain `cpu` last. */
static bool blame_own_work(struct inquiry *inquiry)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const struct finding cpu = find_in_threads(inquiry, GG_CAUSE_CPU, cpu_ms);
    const struct finding findings[] = {
        find_gpu_work(inquiry, cpu.ms),
        find_in_threads(inquiry, GG_CAUSE_PREEMPTED, preempted_ms),
        find_in_threads(inquiry, GG_CAUSE_COMPILE, compile_ms),
        find_in_threads(inquiry, GG_CAUSE_ALLOCATION, allocation_ms),
        find_in_threads(inquiry, GG_CAUSE_PAGING, paging_ms),
        find_in_threads(inquiry, GG_CAUSE_DISK, disk_ms),
        /* A wait for the GPU is only the evidence where its work is not timed. */
        facts->gpu.known ? (struct finding){0} : find_in_threads(inquiry, GG_CAUSE_GPU, gpu_ms),
        {GG_CAUSE_PRESENT, facts->present_ms - facts->usual_present_ms - inquiry->rounding_ms,
         NULL},
    };
    double most_ms = 0;
    for (size_t i = 0; i < GG_COUNT(findings); i++)
        most_ms = fmax(most_ms, fmin(findings[i].ms, inquiry->lost_ms));
    for (size_t i = 0; i < GG_COUNT(findings); i++) {
        if (findings[i].ms >= fmax(inquiry->needed_ms, PRECEDENCE_SHARE * most_ms)) {
            conclude(inquiry, findings[i]);
            return true;
        }
    }
    if (cpu.ms >= inquiry->needed_ms)
        conclude(inquiry, cpu);
    return cpu.ms >= inquiry->needed_ms;
}

/* Whether the frame ended as soon after these calls as it could have, had it waited for them. */
static bool ends_the_wait(const struct inquiry *inquiry, const struct gg_other_thread *other,
                          const struct gg_call_total *calls)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const bool in_step = other->usual_share >= MIN_IN_STEP_SHARE && !other->runs_freely;
    double rest_ms = WAKE_SLACK_MS + (in_step ? facts->usual_ms : 0);
    for (uint32_t i = 0; i < inquiry->suspects; i++)
        rest_ms += facts->own[i].used[GG_RAN_MS] + facts->own[i].used[GG_RUNQUEUE_MS];
    return calls->ms >= inquiry->needed_ms && calls->ended_before_ms >= 0 &&
           calls->ended_before_ms <= rest_ms;
}

/* Whether the thread was busy for just as long as the own thread waited. */
static bool fills_the_wait(const struct inquiry *inquiry, const struct gg_other_thread *other,
                           const struct gg_own_thread *waiter)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    return other->busy_ms - other->usual_share * facts->usual_ms >= inquiry->needed_ms &&
           other->busy_ms >= extra_wait_ms(inquiry, waiter) - TICK_SLACK_MS &&
           other->busy_ms <= facts->frame_ms + TICK_SLACK_MS;
}

/* Nothing shows whom a thread waits for. Another is blamed only if its work matches the wait. */
static bool blame_other_thread(struct inquiry *inquiry, const struct gg_own_thread *waiter)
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
        if (other->in_background || !(in_calls ? ends_the_wait(inquiry, other, calls)
                                               : fills_the_wait(inquiry, other, waiter)))
            continue;
        if (main_wait(waiter) == GG_TASK_RUNS || (other->runs_freely && !in_calls)) {
            doubtful = other;
        } else if (in_calls) {
            stutter->cause = causes[group];
            gg_evidence_add_calls(stutter, calls, other->name);
        } else {
            stutter->cause = GG_CAUSE_CPU;
            gg_evidence_add(stutter, "%s was busy for %s ms", other->name,
                            gg_figure(fmin(other->busy_ms, inquiry->facts->frame_ms)).text);
        }
    }
    if (stutter->cause) {
        gg_evidence_add(stutter, " while %s waited", waiter->name);
    } else if (doubtful) {
        stutter->cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(stutter, "%s waited %s ms and perhaps for %s", waiter->name,
                        gg_figure(waited_ms(inquiry, waiter)).text, doubtful->name);
    }
    return stutter->cause;
}

static bool blame_wait(struct inquiry *inquiry)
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
    const enum gg_task_wait wait = main_wait(waiter);
    if (extra_wait_ms(inquiry, waiter) - inquiry->rounding_ms < inquiry->needed_ms)
        return false;
    const bool chose_to = wait == GG_TASK_SLEEPS || wait == GG_TASK_IS_STOPPED;
    stutter->driver_ms = chose_to ? 0 : waited_ms(inquiry, waiter);
    if (!chose_to && !facts->gpu.known && facts->rasteriser_ms >= inquiry->needed_ms) {
        stutter->cause = GG_CAUSE_GPU;
        gg_evidence_add(stutter, "llvmpipe drew for %s ms longer than usual while %s waited",
                        gg_figure(facts->rasteriser_ms).text, waiter->name);
        return true;
    }
    if (may_wait_for_a_thread(inquiry, waiter) && blame_other_thread(inquiry, waiter))
        return true;
    const bool may_be_gpu = wait == GG_TASK_RUNS && !facts->gpu.known;
    stutter->cause = may_be_gpu ? GG_CAUSE_UNKNOWN : GG_CAUSE_BLOCKED;
    gg_evidence_add(stutter, "%s %s %s ms%s", waiter->name, phrases[wait],
                    gg_figure(waited_ms(inquiry, waiter)).text,
                    may_be_gpu ? " and perhaps for the GPU" : "");
    return true;
}

static void mention_background_compile(struct inquiry *inquiry)
{
    const struct gg_other_thread *most = NULL;
    for (uint32_t i = 0; i < inquiry->facts->other_count; i++) {
        const struct gg_other_thread *other = &inquiry->facts->others[i];
        if (other->calls[GG_COMPILING].ms >
            (most ? most->calls[GG_COMPILING].ms : OWN_WORK_SHARE * inquiry->lost_ms))
            most = other;
    }
    if (!most || inquiry->stutter.cause == GG_CAUSE_COMPILE)
        return;
    struct gg_stutter phrase = {0};
    gg_evidence_add_calls(&phrase, &most->calls[GG_COMPILING], most->name);
    gg_evidence_add(&inquiry->stutter, " (coincident: %s)", phrase.evidence);
}

/* A frame whose work misses a refresh then waits for the next one. The work is the cause of that
 * wait too, so it need not be explained. */
static double find_rounding_ms(const struct gg_stutter_facts *facts)
{
    const bool missed = fmax(facts->frame_ms - facts->present_ms, facts->gpu.ms) > facts->usual_ms;
    const double extra_ms = facts->present_ms - facts->usual_present_ms;
    return missed && facts->usual_present_ms > 0 ? fmin(fmax(extra_ms, 0), facts->usual_ms) : 0;
}

struct gg_stutter gg_explain_stutter(const struct gg_stutter_facts *facts)
{
    const double lost_ms = facts->frame_ms - facts->usual_ms;
    struct inquiry inquiry = {.facts = facts,
                              .suspects = 1,
                              .rounding_ms = find_rounding_ms(facts),
                              .stutter.lost_ms = lost_ms};
    inquiry.lost_ms = lost_ms - inquiry.rounding_ms;
    inquiry.needed_ms = fmax(inquiry.lost_ms / 2, MIN_EXPLAINED_MS);
    /* A thread matters only while the one that it feeds is waiting for it. */
    while (inquiry.suspects < facts->own_count &&
           may_wait_for_a_thread(&inquiry, &facts->own[inquiry.suspects - 1]))
        inquiry.suspects++;

    /* A stopped process stands still in whatever call it was making. */
    const bool stopped = main_wait(&facts->own[0]) == GG_TASK_IS_STOPPED;
    if ((stopped || !blame_own_work(&inquiry)) &&
        !(facts->threads_measured && blame_wait(&inquiry))) {
        inquiry.stutter.cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(&inquiry.stutter, "nothing explains half of the %s ms lost%s",
                        gg_figure(lost_ms).text,
                        facts->threads_measured ? "" : " (its threads were not measured)");
    }
    mention_background_compile(&inquiry);
    return inquiry.stutter;
}

/* The causes that lie in work of the GPU, the driver or the frame's own threads. */
#include "monitor/causes/inquiry.h"

#include <math.h>

/* A cause gives way to a later one in the table only if it explains less than this share of it. */
#define PRECEDENCE_SHARE 0.75
/* What each event typically costs in kernel time, and in waiting where none was sampled. */
#define KERNEL_MS_PER_MINOR_FAULT 0.004
#define KERNEL_MS_PER_MAJOR_FAULT 0.1
#define KERNEL_MS_PER_MIB 2
#define WAIT_MS_PER_MAJOR_FAULT 0.3
#define WAIT_MS_PER_MIB 4
/* Huge pages and virtual machines can cost this many times more, if kernel time shows it. */
#define MAX_KERNEL_COST_RATIO 10
#define KERNEL_TIME_STEP_MS 10
#define MAX_READAHEAD_MIB 8 /* per major fault */
#define NEVER_IDLE_SHARE 0.95

static bool has_own_work(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    return gg_extra(thread, GG_RAN_MS) >= GG_OWN_WORK_SHARE * inquiry->lost_ms;
}

/* Some of the thread's CPU time, with its part of the wait for a CPU. */
static double with_runqueue_ms(const struct gg_own_thread *thread, double ran_ms)
{
    return ran_ms > 0
               ? ran_ms * (1 + gg_extra(thread, GG_RUNQUEUE_MS) / gg_extra(thread, GG_RAN_MS))
               : 0;
}

/* Each of the following gives the lost time that one cause explains, through one thread. */

static double gpu_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const struct gg_call_total *waits = &thread->calls[GG_WAITING_FOR_GPU];
    const double seen_ms =
        gg_seen_share(thread, GG_TASK_WAITS_FOR_GPU) * gg_extra_wait_ms(inquiry, thread);
    return fmax(waits->ms - waits->usual_ms, seen_ms);
}

static double preempted_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    /* Run-queue time is sampled, and is a neighbour's if the thread was only ever seen waiting. */
    const bool only_waited = gg_main_wait(thread) != GG_TASK_RUNS && !thread->seen[GG_TASK_RUNS];
    return only_waited || has_own_work(inquiry, thread) ? 0 : gg_extra(thread, GG_RUNQUEUE_MS);
}

/* No compiling counts as usual, since the frames before a slow one often compile too. */
static double compile_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    (void)inquiry;
    return thread->calls[GG_COMPILING].ms;
}

static double allocation_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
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
static double io_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread,
                    double typical_kernel_ms, double unseen_wait_ms)
{
    const double measured_ms = thread->used[GG_KERNEL_MS];
    const double plausible_ms =
        fmax(fmin(measured_ms + KERNEL_TIME_STEP_MS, typical_kernel_ms),
             fmin(measured_ms - KERNEL_TIME_STEP_MS, MAX_KERNEL_COST_RATIO * typical_kernel_ms));
    const double kernel_ms = fmin(plausible_ms, gg_extra(thread, GG_RAN_MS));
    const double seen_ms =
        gg_seen_share(thread, GG_TASK_WAITS_FOR_DISK) * gg_waited_ms(inquiry, thread);
    const double wait_ms = isnan(seen_ms) ? fmin(unseen_wait_ms, gg_waited_ms(inquiry, thread))
                           : unseen_wait_ms > 0 ? seen_ms
                                                : 0;
    return with_runqueue_ms(thread, kernel_ms) + wait_ms;
}

static double paging_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double major = reads_through_faults(thread) ? thread->used[GG_MAJOR_FAULTS] : 0;
    const double mib = major > 0 ? gg_extra(thread, GG_READ_MIB) : 0;
    return io_ms(inquiry, thread,
                 gg_extra(thread, GG_MINOR_FAULTS) * KERNEL_MS_PER_MINOR_FAULT +
                     major * KERNEL_MS_PER_MAJOR_FAULT + mib * KERNEL_MS_PER_MIB,
                 major * WAIT_MS_PER_MAJOR_FAULT + mib * WAIT_MS_PER_MIB);
}

static double disk_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    const double mib = reads_through_faults(thread) ? 0 : gg_extra(thread, GG_READ_MIB);
    return io_ms(inquiry, thread, mib * KERNEL_MS_PER_MIB, mib * WAIT_MS_PER_MIB);
}

static double cpu_ms(const struct gg_inquiry *inquiry, const struct gg_own_thread *thread)
{
    return has_own_work(inquiry, thread) ? with_runqueue_ms(thread, gg_extra(thread, GG_RAN_MS))
                                         : 0;
}

/* A cause, and how much it explains. */
struct finding {
    enum gg_cause cause;
    double ms;
    const struct gg_own_thread *thread; /* NULL if the evidence is not a thread's */
};

static struct finding find_in_threads(const struct gg_inquiry *inquiry, enum gg_cause cause,
                                      double (*explained_ms)(const struct gg_inquiry *,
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
 * as long as heavy work would. Returns the kind of that wait, or GG_TASK_RUNS if there was none.
 * A wait that was not sampled may have been one. */
static enum gg_task_wait wait_before_submit(const struct gg_stutter_facts *facts)
{
    const enum gg_task_wait wait = gg_main_wait(&facts->own[0]);
    const bool spans_the_swap = facts->gpu.is_span && facts->gpu.frames_earlier == 1 &&
                                facts->present_ms >= PRECEDENCE_SHARE * facts->gpu.ms &&
                                facts->gpu.ms >= PRECEDENCE_SHARE * facts->present_ms;
    const bool unsampled = wait == GG_TASK_RUNS && !facts->own[0].seen[GG_TASK_RUNS];
    if (spans_the_swap && unsampled && facts->rasteriser_ms < facts->gpu.ms / 2)
        return GG_TASK_IS_BLOCKED;
    return spans_the_swap && (wait == GG_TASK_SLEEPS || wait == GG_TASK_IS_BLOCKED) ? wait
                                                                                    : GG_TASK_RUNS;
}

/* GPU work holds a frame up only if the frame ends soon after it. */
static struct finding find_gpu_work(const struct gg_inquiry *inquiry, double cpu_ms)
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

static double usual_busy_ms(const struct gg_own_thread *thread)
{
    return thread->usual[GG_RAN_MS] + thread->usual[GG_RUNQUEUE_MS];
}

/* A thread that is never idle runs through any stall. That counts against it only if it usually
 * sets the frame rate, and not a cap, the GPU, the display or the presenting thread. */
static bool may_just_spin(const struct gg_stutter_facts *facts, const struct gg_own_thread *thread)
{
    const double full_ms = NEVER_IDLE_SHARE * facts->usual_ms;
    /* On a busy machine the usual times fall short, as medians miss the longer waits for a CPU. */
    const bool is_never_idle = thread->runs_freely || usual_busy_ms(thread) >= full_ms;
    return thread != facts->own && is_never_idle &&
           (facts->has_frame_cap || facts->gpu.usual_ms >= full_ms ||
            usual_busy_ms(facts->own) + facts->usual_present_ms >= full_ms);
}

static void conclude(struct gg_inquiry *inquiry, struct finding finding)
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
    } else if (may_just_spin(facts, thread)) {
        stutter->cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(stutter, "%s waited %s ms and perhaps for %s (which is always busy)",
                        facts->own[0].name, gg_figure(gg_waited_ms(inquiry, facts->own)).text,
                        thread->name);
    } else {
        gg_evidence_add(stutter, "%s ran for %s ms (usually %s)", thread->name,
                        gg_figure(thread->used[GG_RAN_MS]).text,
                        gg_figure(thread->usual[GG_RAN_MS]).text);
        if (gg_extra(thread, GG_RUNQUEUE_MS) >= GG_OWN_WORK_SHARE * inquiry->lost_ms)
            gg_evidence_add(stutter, " and waited %s ms for a CPU",
                            gg_figure(thread->used[GG_RUNQUEUE_MS]).text);
    }
}

/* The causes overlap: a thread may spin while it waits for the GPU, be preempted in a compile, or
 * fault in an allocation. So the outer cause comes first, and plain `cpu` last. */
bool gg_blame_own_work(struct gg_inquiry *inquiry)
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

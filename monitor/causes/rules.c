#include "monitor/causes/rules.h"

#include "monitor/causes/inquiry.h"

#include <math.h>

/* A cause must explain half of the lost time, and at least this long. */
#define MIN_EXPLAINED_MS 2
#define IDLE_THREAD_MS 0.1
/* A stutter at least doubles the frame time, so a thread in step with the frames halves its share.
 */
#define STEADY_SHARE_TOLERANCE 0.35
#define ALWAYS_BUSY_SHARE 0.85
#define LONG_NEIGHBOUR_RATIO 1.5
#define MIN_MENTIONED_SHARE 0.2

/* A frame whose work misses a refresh then waits for the next one. The work is the cause of that
 * wait too, so it need not be explained. */
static double find_rounding_ms(const struct gg_stutter_facts *facts)
{
    const bool missed = fmax(facts->frame_ms - facts->present_ms, facts->gpu.ms) > facts->usual_ms;
    const double extra_ms = facts->present_ms - facts->usual_present_ms;
    return missed && facts->usual_present_ms > 0 ? fmin(fmax(extra_ms, 0), facts->usual_ms) : 0;
}

/* Whether the presenting thread can be waiting for this one. A main thread may be a mere message
 * loop, or keep its own time. */
static bool may_feed(const struct gg_stutter_facts *facts, const struct gg_own_thread *thread)
{
    const double ran_ms = thread->used[GG_RAN_MS], usual_ms = thread->usual[GG_RAN_MS];
    const double usual_share = usual_ms / facts->usual_ms,
                 steady_ms = usual_share * facts->frame_ms;
    const enum gg_task_wait wait = gg_main_wait(thread);
    const bool is_idle = usual_ms < IDLE_THREAD_MS && ran_ms < MIN_EXPLAINED_MS;
    const bool is_steady = fabs(ran_ms - steady_ms) <= STEADY_SHARE_TOLERANCE * steady_ms;
    if ((wait == GG_TASK_SLEEPS && (is_idle || is_steady)) ||
        (wait == GG_TASK_IS_BLOCKED && is_idle))
        return false;
    return usual_share < ALWAYS_BUSY_SHARE || gg_main_wait(&facts->own[0]) != GG_TASK_RUNS;
}

/* Adds the compile that took most of those that were not blamed, if it took a fair part. */
static void mention_compile(struct gg_inquiry *inquiry)
{
    const struct gg_stutter_facts *facts = inquiry->facts;
    const struct gg_call_total *most = NULL;
    const char *name = NULL, *label = NULL;
    for (uint32_t i = 0; i < facts->own_count + facts->other_count; i++) {
        const bool is_own = i < facts->own_count;
        const struct gg_call_total *calls =
            is_own ? &facts->own[i].calls[GG_COMPILING]
                   : &facts->others[i - facts->own_count].calls[GG_COMPILING];
        if (calls->ms > (most ? most->ms : MIN_MENTIONED_SHARE * inquiry->lost_ms)) {
            most = calls;
            name = is_own ? facts->own[i].name : facts->others[i - facts->own_count].name;
            label = i < inquiry->suspects ? "also" : "coincident";
        }
    }
    if (!most || inquiry->stutter.cause == GG_CAUSE_COMPILE)
        return;
    struct gg_stutter phrase = {0};
    gg_evidence_add_calls(&phrase, most, name);
    gg_evidence_add(&inquiry->stutter, " (%s: %s)", label, phrase.evidence);
}

static struct gg_stutter judge(const struct gg_stutter_facts *facts)
{
    const double lost_ms = facts->frame_ms - facts->usual_ms;
    struct gg_inquiry inquiry = {.facts = facts,
                                 .suspects = 1,
                                 .rounding_ms = find_rounding_ms(facts),
                                 .stutter.lost_ms = lost_ms};
    inquiry.lost_ms = lost_ms - inquiry.rounding_ms;
    inquiry.needed_ms = fmax(inquiry.lost_ms / 2, MIN_EXPLAINED_MS);
    /* A thread matters only while the one that it feeds is waiting for it. */
    while (inquiry.suspects < facts->own_count &&
           gg_may_wait_for_a_thread(&inquiry, &facts->own[inquiry.suspects - 1]))
        inquiry.suspects++;

    /* A stopped process stands still in whatever call it was making. */
    const bool stopped = gg_main_wait(&facts->own[0]) == GG_TASK_IS_STOPPED;
    if ((stopped || !gg_blame_own_work(&inquiry)) &&
        !(facts->threads_measured && gg_blame_wait(&inquiry))) {
        inquiry.stutter.cause = GG_CAUSE_UNKNOWN;
        gg_evidence_add(&inquiry.stutter, "nothing explains half of the %s ms lost%s",
                        gg_figure(lost_ms).text,
                        facts->threads_measured ? "" : " (its threads were not measured)");
    }
    mention_compile(&inquiry);
    return inquiry.stutter;
}

/* The cause, had the own threads had the fewest or the most faults and reads that they can have. */
static enum gg_cause judge_at_bound(struct gg_stutter_facts facts, bool most)
{
    for (uint32_t i = 0; i < facts.own_count; i++) {
        struct gg_own_thread *thread = &facts.own[i];
        for (enum gg_usage usage = GG_KERNEL_MS; usage < GG_USAGE_COUNT; usage++)
            thread->used[usage] = most ? thread->most[usage] : thread->least[usage];
    }
    return judge(&facts).cause;
}

struct gg_stutter gg_explain_stutter(const struct gg_stutter_facts *facts)
{
    struct gg_stutter_facts relevant = *facts;
    relevant.own_count = 1;
    for (uint32_t i = 1; i < facts->own_count; i++) {
        if (may_feed(facts, &facts->own[i]))
            relevant.own[relevant.own_count++] = facts->own[i];
    }
    struct gg_stutter stutter = judge(&relevant);
    for (int most = 0; most < 2 && relevant.threads_measured; most++) {
        const enum gg_cause cause = judge_at_bound(relevant, most);
        if (cause != stutter.cause && !stutter.rival)
            stutter.rival = cause;
    }
    return stutter;
}

void gg_consider_neighbour(struct gg_frame *frame, double neighbour_ms)
{
    struct gg_stutter *stutter = &frame->stutter;
    if (!stutter->rival ||
        !(neighbour_ms > LONG_NEIGHBOUR_RATIO * (frame->frame_ms - stutter->lost_ms)))
        return;
    struct gg_stutter doubted = {GG_CAUSE_UNKNOWN, .lost_ms = stutter->lost_ms};
    const bool leads = stutter->cause != GG_CAUSE_UNKNOWN;
    gg_evidence_add(&doubted,
                    "perhaps %s but its faults and reads are mixed with a slow neighbour's",
                    gg_cause_name(leads ? stutter->cause : stutter->rival));
    *stutter = doubted;
}

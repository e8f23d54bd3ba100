#include "monitor/causes/causes.h"

#include "common/stats/stutter.h"
#include "monitor/causes/rules.h"
#include "monitor/causes/sleepers.h"
#include "monitor/causes/watch.h"
#include "monitor/causes/work.h"

#include <gpugauge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A frame is overdue at this many usual frame times, before it is known to be a stutter. */
#define OVERDUE_RATIO 1.25
#define MIN_OVERDUE_MS 2
/* An overdue frame is sampled at every early tick for this long, and then at ordinary ticks. */
#define CLOSE_WATCH_MS 200
#define MIN_SAMPLE_PERIOD_NS (3 * GG_MILLISECOND)
#define SAMPLE_PERIOD_NS (25 * GG_MILLISECOND)
#define MIN_OTHER_BUSY_SHARE 0.1
/* Noting the sleepers reads most threads, which a mere jitter is not worth. */
#define MIN_NOTED_AGE_MS 20

struct gg_causes {
    struct gg_recent_frames frames, presents, allocations; /* of their fields in ms */
    uint32_t device_flags;
    uint64_t presented_ns, sampled_ns;
    double previous_ms; /* the last frame's time */
    struct gg_watch watches[GG_OWN_THREADS];
    struct gg_work work;
    struct gg_sleepers sleepers;
};

struct gg_causes *gg_causes_create(void)
{
    return calloc(1, sizeof(struct gg_causes));
}

void gg_causes_destroy(struct gg_causes *causes)
{
    for (size_t i = 0; causes && i < GG_OWN_THREADS; i++)
        gg_watch_stop(&causes->watches[i]);
    free(causes);
}

void gg_causes_add_event(struct gg_causes *causes, const struct gg_event *event,
                         uint32_t device_flags)
{
    causes->device_flags = device_flags;
    if (event->type == GG_EVENT_PRESENT)
        causes->presented_ns = event->present.time_ns;
    gg_work_add(&causes->work, event, device_flags);
}

static void choose_threads(struct gg_causes *causes, const struct gg_threads *threads)
{
    const struct gg_thread *own[GG_OWN_THREADS] = {
        gg_threads_presenting(threads), gg_threads_translating(threads), gg_threads_main(threads)};
    for (size_t i = 0; i < GG_OWN_THREADS; i++) {
        const struct gg_thread *thread = i && own[i] == own[0] ? NULL : own[i];
        struct gg_watch *watch = &causes->watches[i];
        if (watch->id == (thread ? thread->id : 0))
            continue;
        gg_watch_stop(watch);
        if (thread) {
            watch->id = thread->id;
            watch->task = thread->task;
        }
    }
}

static void sample(struct gg_causes *causes, bool overdue)
{
    causes->sampled_ns = gpugauge_now_ns();
    for (size_t i = 0; i < GG_OWN_THREADS; i++)
        gg_watch_sample(&causes->watches[i], overdue);
}

/* Whether the last sample found the presenting thread waiting, perhaps for another thread. */
static bool waits_for_others(const struct gg_causes *causes)
{
    const enum gg_task_wait first = gg_watch_latest_wait(&causes->watches[0]);
    return first == GG_TASK_WAITS_FOR_LOCK || first == GG_TASK_IS_BLOCKED;
}

bool gg_causes_sample(struct gg_causes *causes, struct gg_threads *threads, uint64_t now_ns)
{
    const double age_ms = ((double)now_ns - (double)causes->presented_ns) / (double)GG_MILLISECOND;
    const bool overdue =
        gg_recent_median_is_below(&causes->frames, (age_ms - MIN_OVERDUE_MS) / OVERDUE_RATIO);
    const bool closely =
        overdue && age_ms < gg_recent_frames_median(&causes->frames) + CLOSE_WATCH_MS;
    choose_threads(causes, threads);
    if (now_ns >= causes->sampled_ns + (closely ? MIN_SAMPLE_PERIOD_NS : SAMPLE_PERIOD_NS))
        sample(causes, overdue);
    if (overdue && age_ms >= MIN_NOTED_AGE_MS && causes->sleepers.noted_ns < causes->presented_ns &&
        waits_for_others(causes))
        gg_sleepers_note(&causes->sleepers, threads);
    if (!overdue)
        gg_threads_sample_pacing(threads);
    return closely && causes->watches[0].id;
}

static void set_fields(const struct gg_stutter_facts *facts, struct gg_frame *frame)
{
    frame->runqueue_ms = frame->major_faults = frame->minor_faults = frame->disk_read_mib = 0;
    for (uint32_t i = 0; i < facts->own_count; i++) {
        const double *used = facts->own[i].used;
        frame->runqueue_ms = fmax(frame->runqueue_ms, used[GG_RUNQUEUE_MS]);
        frame->major_faults += used[GG_MAJOR_FAULTS];
        frame->minor_faults += used[GG_MINOR_FAULTS];
        frame->disk_read_mib += used[GG_READ_MIB];
    }
    const double *used = facts->own[0].used;
    frame->blocked_ms = fmax(frame->frame_ms - used[GG_RAN_MS] - used[GG_RUNQUEUE_MS], 0);
}

/* What one stutter's facts are gathered from. */
struct scene {
    const struct gg_causes *causes;
    struct gg_threads *threads;
    const struct gg_frame_load *load;
    const struct gg_frame *frame;
    struct gg_stutter_facts *facts;
};

static void add_name(const struct scene *scene, uint32_t id, char name[GG_THREAD_NAME_SIZE])
{
    const char *known = gg_threads_name(scene->threads, id);
    snprintf(name, GG_THREAD_NAME_SIZE, "%s", *known ? known : "a thread");
}

static void add_name_and_calls(const struct scene *scene, uint32_t id,
                               char name[GG_THREAD_NAME_SIZE],
                               struct gg_call_total calls[GG_CALL_GROUPS])
{
    add_name(scene, id, name);
    for (enum gg_call_group group = 0; group < GG_CALL_GROUPS; group++)
        calls[group] =
            gg_work_in_calls(&scene->causes->work, scene->frame, scene->facts->usual_ms, id, group);
}

static bool is_own_thread(const struct gg_causes *causes, uint32_t id)
{
    for (size_t i = 0; i < GG_OWN_THREADS; i++) {
        if (causes->watches[i].id == id)
            return true;
    }
    return false;
}

static bool is_listed(const uint32_t *ids, uint32_t count, uint32_t id)
{
    while (count && ids[count - 1] != id)
        count--;
    return count;
}

static void add_other_thread(const struct scene *scene, uint32_t *ids, uint32_t id)
{
    struct gg_stutter_facts *facts = scene->facts;
    if (facts->other_count == GG_OTHER_THREADS || is_own_thread(scene->causes, id) ||
        is_listed(ids, facts->other_count, id))
        return;
    struct gg_other_thread *other = &facts->others[facts->other_count];
    *other = (struct gg_other_thread){0};
    add_name_and_calls(scene, id, other->name, other->calls);
    struct gg_thread_activity *activity = &other->activity;
    *activity = gg_threads_activity(scene->threads, id, scene->frame);
    /* The busier a thread usually is, the less /proc says about one frame. */
    const double ran_ms = gg_frame_load_ran_ms(scene->load, id);
    if (activity->usual_share >= MIN_OTHER_BUSY_SHARE && !isnan(ran_ms))
        activity->busy_ms = fmin(ran_ms + activity->runqueue_ms, facts->frame_ms);

    if (scene->causes->device_flags & GG_DEVICE_SOFTWARE && gg_is_rasteriser_thread(other->name))
        facts->rasteriser_ms =
            fmax(facts->rasteriser_ms, fmin(activity->busy_ms, facts->frame_ms) -
                                           activity->usual_share * facts->usual_ms);
    else
        ids[facts->other_count++] = id;
}

/* The thread of the frame's longest call comes first, since it may have exited by now. */
static void add_other_threads(const struct scene *scene)
{
    uint32_t ids[GG_OTHER_THREADS], busiest[GG_OTHER_THREADS];
    const size_t count = gg_threads_find_busiest(scene->threads, scene->frame, MIN_OTHER_BUSY_SHARE,
                                                 busiest, GG_COUNT(busiest));
    const uint32_t caller = gg_work_longest_caller(&scene->causes->work, scene->frame);
    if (caller)
        add_other_thread(scene, ids, caller);
    for (size_t i = 0; i < count; i++)
        add_other_thread(scene, ids, busiest[i]);
}

static void add_woken_sleeper(const struct scene *scene)
{
    const struct gg_sleepers *sleepers = &scene->causes->sleepers;
    struct gg_stutter_facts *facts = scene->facts;
    facts->sleepers_watched = gg_sleepers_cover(sleepers, scene->frame);
    const uint32_t id = facts->sleepers_watched && facts->other_count
                            ? gg_sleepers_find_woken(sleepers, scene->threads, scene->frame)
                            : 0;
    facts->woken_sleeper[0] = 0;
    if (id)
        add_name(scene, id, facts->woken_sleeper);
}

/* Calls too brief for an event of their own can still add up. They go to the presenting thread if
 * no other thread is seen to make such calls. */
static void add_brief_calls(const struct scene *scene)
{
    const struct gg_frame *frame = scene->frame;
    const struct {
        double ms, count, mib;
    } totals[] = {[GG_COMPILING] = {frame->compile_ms, frame->compiles, 0},
                  [GG_ALLOCATING] = {frame->allocation_ms, NAN, frame->allocated_mib}};
    for (enum gg_call_group group = 0; group < GG_COUNT(totals); group++) {
        struct gg_call_total *calls = &scene->facts->own[0].calls[group];
        if (!gg_work_is_sole_caller(&scene->causes->work, frame, scene->load->presenting_thread,
                                    group) ||
            !(totals[group].ms > calls->ms + 1))
            continue;
        calls->ms = fmin(totals[group].ms, frame->frame_ms);
        calls->count = totals[group].count < UINT32_MAX ? (uint64_t)totals[group].count : 0;
        calls->bytes = totals[group].mib < UINT32_MAX ? (uint64_t)(totals[group].mib * 1048576) : 0;
        if (group == GG_ALLOCATING)
            calls->usual_ms = gg_recent_frames_median(&scene->causes->allocations);
    }
}

static struct gg_stutter explain(const struct scene *scene, const uint32_t *own_ids)
{
    const struct gg_causes *causes = scene->causes;
    const struct gg_frame *frame = scene->frame;
    struct gg_stutter_facts *facts = scene->facts;
    facts->end_ns = frame->end_ns;
    facts->frame_ms = frame->frame_ms;
    facts->usual_ms = gg_recent_frames_median(&causes->frames);
    facts->present_ms = fmin(fmax(frame->present_ms, 0), frame->frame_ms);
    facts->usual_present_ms = gg_recent_frames_median(&causes->presents);
    facts->gpu = gg_work_on_gpu(&causes->work, frame, facts->usual_ms);
    facts->gpu.is_span = causes->device_flags & GG_DEVICE_SPANS_ONLY;
    for (uint32_t i = 0; i < facts->own_count; i++) {
        struct gg_own_thread *own = &facts->own[i];
        add_name_and_calls(scene, own_ids[i], own->name, own->calls);
        own->runs_freely = gg_threads_activity(scene->threads, own_ids[i], frame).runs_freely;
    }
    add_brief_calls(scene);
    if (facts->threads_measured)
        add_other_threads(scene);
    add_woken_sleeper(scene);
    facts->has_frame_cap = gg_threads_show_frame_cap(scene->threads);
    return gg_explain_stutter(facts);
}

void gg_causes_measure(struct gg_causes *causes, struct gg_threads *threads,
                       const struct gg_frame_load *load, struct gg_frame *frame)
{
    const bool counts = frame->frame_ms > 0 && !(frame->flags & GG_FRAME_SLOWED);
    const bool is_long = gg_is_stutter(&causes->frames, frame->frame_ms);
    if (causes->sampled_ns <= frame->end_ns && frame->end_ns < gpugauge_now_ns())
        sample(causes, false);

    struct gg_stutter_facts facts;
    uint32_t own_ids[GG_OWN_THREADS];
    bool all_measured = causes->watches[0].id && causes->watches[0].id == load->presenting_thread;
    facts.own_count = facts.other_count = 0;
    facts.rasteriser_ms = 0;
    for (size_t i = 0; i < GG_OWN_THREADS; i++) {
        struct gg_watch *watch = &causes->watches[i];
        if (gg_watch_measure(watch, frame, is_long, gg_frame_load_ran_ms(load, watch->id),
                             &facts.own[facts.own_count]))
            own_ids[facts.own_count++] = watch->id;
        else
            all_measured &= !watch->id;
    }
    facts.threads_measured = all_measured;
    if (all_measured) {
        set_fields(&facts, frame);
    } else {
        facts.own[0] = (struct gg_own_thread){0};
        facts.own_count = 1;
        own_ids[0] = load->presenting_thread;
    }
    if (!counts)
        return;
    if (is_long) {
        frame->stutter = explain(&(struct scene){causes, threads, load, frame, &facts}, own_ids);
        frame->stutter.sampled_until_ns =
            gg_watch_next_sample_ns(&causes->watches[0], frame->end_ns);
        gg_consider_neighbour(frame, causes->previous_ms);
    }
    causes->previous_ms = frame->frame_ms;
    gg_recent_frames_add(&causes->frames, frame->frame_ms);
    gg_recent_frames_add(&causes->presents, fmax(frame->present_ms, 0));
    gg_recent_frames_add(&causes->allocations, fmax(frame->allocation_ms, 0));
}

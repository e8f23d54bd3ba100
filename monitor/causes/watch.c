#include "monitor/causes/watch.h"

#include "monitor/frames/intervals.h"

#include <gpugauge.h>
#include <math.h>
#include <string.h>

#define USUAL_FRAMES 16

void gg_watch_stop(struct gg_watch *watch)
{
    gg_task_file_close(&watch->schedstat);
    gg_task_file_close(&watch->stat);
    gg_task_file_close(&watch->io);
    memset(watch, 0, offsetof(struct gg_watch, samples));
}

/* 0 is the latest sample. */
static const struct gg_watch_sample *sample_at(const struct gg_watch *watch, uint64_t age)
{
    return &watch->samples[(watch->count - 1 - age) % GG_WATCH_SAMPLES];
}

void gg_watch_sample(struct gg_watch *watch, bool overdue)
{
    struct gg_task_times times;
    struct gg_task_faults faults;
    const uint64_t time_ns = gpugauge_now_ns();
    if (!watch->id || !gg_task_read_times(watch->task, &watch->schedstat, &times) ||
        !gg_task_read_faults(watch->task, &watch->stat, &faults))
        return;
    const enum gg_task_wait wait =
        overdue && !faults.runnable ? gg_task_read_wait(watch->task) : GG_TASK_RUNS;
    watch->samples[watch->count++ % GG_WATCH_SAMPLES] = (struct gg_watch_sample){
        .time_ns = time_ns,
        .totals = {[GG_RAN_MS] = gg_milliseconds(times.ran_ns),
                   [GG_RUNQUEUE_MS] = gg_milliseconds(times.runqueue_ns),
                   [GG_KERNEL_MS] = gg_milliseconds(faults.kernel_ns),
                   [GG_MAJOR_FAULTS] = (double)faults.major,
                   [GG_MINOR_FAULTS] = (double)faults.minor,
                   [GG_READ_MIB] = gg_task_read_disk_bytes(watch->task, &watch->io) / 1048576},
        .has_wait = overdue && (faults.runnable || wait != GG_TASK_RUNS),
        .wait = wait,
    };
}

enum gg_task_wait gg_watch_latest_wait(const struct gg_watch *watch)
{
    return watch->count ? sample_at(watch, 0)->wait : GG_TASK_RUNS;
}

/* The age of the latest sample that is no later than `time_ns`. False if none is kept. */
static bool find_sample(const struct gg_watch *watch, uint64_t time_ns, uint64_t *age)
{
    for (*age = 0; *age < GG_MIN(watch->count, GG_WATCH_SAMPLES); ++*age) {
        if (sample_at(watch, *age)->time_ns <= time_ns)
            return true;
    }
    return false;
}

uint64_t gg_watch_next_sample_ns(const struct gg_watch *watch, uint64_t time_ns)
{
    uint64_t age;
    return find_sample(watch, time_ns, &age) && age ? sample_at(watch, age - 1)->time_ns : 0;
}

/* A frame ends between two samples, which bound each total at that moment. An ordinary frame takes
 * its usual share, and leaves any excess to the frame that reaches the next sample. A stutter takes
 * the excess. So nothing is lost or counted twice, and a stall's cost is not spread over the frames
 * around it. */
static double total_at_end(const struct gg_watch *watch, const struct gg_frame *frame,
                           bool is_stutter, uint64_t age, enum gg_usage usage)
{
    const struct gg_watch_sample *before = sample_at(watch, age),
                                 *after = sample_at(watch, age - 1);
    const double rate = watch->rates[usage];
    double estimate =
        is_stutter ? after->totals[usage] - rate * gg_milliseconds(after->time_ns - frame->end_ns)
                   : watch->shared[usage] + rate * frame->frame_ms;
    if (usage == GG_MAJOR_FAULTS || usage == GG_MINOR_FAULTS)
        estimate = round(estimate);
    const double least = fmax(before->totals[usage], watch->shared[usage]);
    return isnan(after->totals[usage]) ? NAN : fmin(fmax(estimate, least), after->totals[usage]);
}

/* `end_age` is that of the last sample before the frame's end. */
static void describe_stutter(const struct gg_watch *watch, const struct gg_frame *frame,
                             uint64_t end_age, struct gg_own_thread *thread)
{
    const uint64_t oldest_age = GG_MIN(watch->count, GG_WATCH_SAMPLES) - 1;
    memset(thread->seen, 0, sizeof thread->seen);
    uint64_t age = end_age;
    for (; age < oldest_age && sample_at(watch, age)->time_ns > frame->begin_ns; age++)
        thread->seen[sample_at(watch, age)->wait] += sample_at(watch, age)->has_wait;

    const double usual_ms = gg_recent_frames_median(&watch->frame_ms);
    for (enum gg_usage usage = 0; usage < GG_USAGE_COUNT; usage++) {
        thread->usual[usage] = watch->rates[usage] * usual_ms;
        thread->least[usage] = sample_at(watch, end_age)->totals[usage] -
                               sample_at(watch, age > end_age ? age - 1 : age)->totals[usage];
        thread->most[usage] =
            sample_at(watch, end_age - 1)->totals[usage] - sample_at(watch, age)->totals[usage];
    }
    /* These two are known frame by frame, and a median forgets a loading screen at once. */
    thread->usual[GG_RAN_MS] = gg_recent_frames_median(&watch->ran_ms);
    thread->usual[GG_RUNQUEUE_MS] = gg_recent_frames_median(&watch->runqueue_ms);
}

static void learn_rates(struct gg_watch *watch, const double *used, double frame_ms)
{
    for (enum gg_usage usage = 0; usage < GG_USAGE_COUNT; usage++) {
        if (!isnan(used[usage]))
            watch->rates[usage] += (used[usage] / frame_ms - watch->rates[usage]) / USUAL_FRAMES;
    }
}

bool gg_watch_measure(struct gg_watch *watch, const struct gg_frame *frame, bool is_stutter,
                      double ran_ms, struct gg_own_thread *thread)
{
    uint64_t age;
    if (!find_sample(watch, frame->end_ns, &age) || age == 0)
        return false;
    const bool has_start = watch->shared_until_ns == frame->begin_ns && frame->frame_ms > 0;
    double *used = thread->used;
    for (enum gg_usage usage = 0; usage < GG_USAGE_COUNT; usage++) {
        const double total = total_at_end(watch, frame, is_stutter || !has_start, age, usage);
        used[usage] = total - watch->shared[usage];
        watch->shared[usage] = total;
    }
    watch->shared_until_ns = frame->end_ns;
    if (!has_start)
        return false;

    used[GG_RAN_MS] = fmin(isnan(ran_ms) ? used[GG_RAN_MS] : ran_ms, frame->frame_ms);
    used[GG_RUNQUEUE_MS] = fmin(used[GG_RUNQUEUE_MS], frame->frame_ms - used[GG_RAN_MS]);
    if (is_stutter)
        describe_stutter(watch, frame, age, thread);
    else
        learn_rates(watch, used, frame->frame_ms);
    gg_recent_frames_add(&watch->frame_ms, frame->frame_ms);
    gg_recent_frames_add(&watch->ran_ms, used[GG_RAN_MS]);
    gg_recent_frames_add(&watch->runqueue_ms, used[GG_RUNQUEUE_MS]);
    /* A stutter is judged against earlier frames, so the thread's first one cannot be. */
    return !is_stutter || watch->frame_ms.count > 1;
}

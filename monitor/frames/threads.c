#include "monitor/frames/threads.h"

#include "monitor/system/processes.h"

#include <fnmatch.h>
#include <gpugauge.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define SCAN_PERIOD_NS (250 * GG_MILLISECOND)
/* The scan period at a game's first frame and after a pause; it then grows to SCAN_PERIOD_NS. It
 * must span several scheduler ticks. */
#define MIN_SCAN_PERIOD_NS (60 * GG_MILLISECOND)
/* A spike may come from a thread that is not nominated. An extra scan can show that only for a
 * frame of at least this length. */
#define MIN_RESCANNED_FRAME_NS (20 * GG_MILLISECOND)
#define MIN_BURST_SHARE 0.25
/* A thread is nominated while its score is at least this fraction of the busiest thread's share. */
#define NOMINATION_RATIO 0.4
#define IDLE_SHARE 0.05
/* Shares from /proc are coarse, so an unread thread with a share below this is ignored. */
#define MIN_SHARE 0.1
#define MIN_CLASSIFIED_SHARE 0.02
#define UNREAD_MARGIN 1.5
#define BACKGROUND_NICE 10
/* A frame cap is one long sleep in each frame; a thread that polls takes many short ones. */
#define MIN_CAP_SLEEP_NS (2 * GG_MILLISECOND)
/* A main thread that runs less than this per frame is only a message loop, not a frame limiter. */
#define MIN_PACER_WORK_NS (100 * GG_MICROSECOND)
#define CAP_SCANS 2          /* a detected frame cap holds for this many scans, to ride out noise */
#define CAP_SAMPLES_NEEDED 5 /* timed sleeps among the last 8 sampled waits */
#define ALWAYS_BUSY_SHARE 0.85
/* A free-running thread may block now and then, so the sampled waits outlast it by some scans. */
#define SAMPLING_SCANS 4

/* Threads that do the GPU's work in software, compile shaders in the background, or mix sound. */
static const char *const background_names[] = {
    "llvmpipe-*",  "SwiftShader*", "dxvk-shader*", "dxvk-pcompiler",  "dxvk-cache*",
    "dxvk-writer", "vkd3d-disk*",  "*:sh[0-9]*",   "*:shlo[0-9]*",    "*:sh_opt[0-9]*",
    "*:disk$*",    "*:zcq[0-9]*",  "*:zcfq[0-9]*", "*shader*compil*", "PSOPrecomp*",
    "*audio*",     "*sound*",      "alsoft*",      "FMOD*",           "threaded-ml",
    "data-loop*",
};

struct gg_threads {
    struct gg_thread_table table;
    bool under_wine;
    bool visible;
    bool has_presented;
    bool wined3d_presents;
    uint64_t period_ns;
    uint32_t presenting_thread, translating_id;
    uint32_t nominees[GG_NOMINATED_THREADS];
    /* A bit for each of the pacing thread's last sampled waits: 1 for a timed sleep. */
    uint16_t sleep_samples;
    bool mostly_sleeps;
    unsigned cap_scans_left, sampling_scans_left;
    struct gg_rasteriser rasteriser;
};

struct gg_thread *gg_threads_main(const struct gg_threads *threads)
{
    return gg_thread_by_tid(&threads->table, threads->table.pid);
}

struct gg_thread *gg_threads_presenting(const struct gg_threads *threads)
{
    return gg_thread_by_id(&threads->table, threads->presenting_thread);
}

struct gg_thread *gg_threads_translating(const struct gg_threads *threads)
{
    return threads->translating_id ? gg_thread_by_id(&threads->table, threads->translating_id)
                                   : NULL;
}

/* The thread that would sleep to cap the frame rate. Under Wine that is the main thread, because
 * presents come from a thread of the translation layer. */
static struct gg_thread *pacing_thread(const struct gg_threads *threads)
{
    return threads->under_wine ? gg_threads_main(threads) : gg_threads_presenting(threads);
}

static bool is_background(const struct gg_task_info *info, const struct gg_task_info *main)
{
    for (size_t i = 0; i < GG_COUNT(background_names); i++) {
        if (fnmatch(background_names[i], info->name, FNM_CASEFOLD) == 0)
            return true;
    }
    const bool low_priority = info->policy == SCHED_IDLE || info->policy == SCHED_BATCH;
    return (low_priority && info->policy != main->policy) ||
           info->nice >= GG_MAX(main->nice, 0) + BACKGROUND_NICE;
}

/* Rereads the thread's name and priority at each scan, because they can change at any time. */
static void classify(const struct gg_threads *threads, struct gg_thread *thread,
                     const struct gg_task_info *main)
{
    gg_task_read_info(thread->task,
                      gg_thread_is_lasting(&threads->table, thread) ? &thread->stat : NULL,
                      &thread->info);
    thread->in_background = thread->task.tid != threads->table.pid &&
                            thread->id != threads->presenting_thread &&
                            is_background(&thread->info, main);
}

/* Chromium's sandbox kills a process that reads another thread's clock. Proton's filter, which only
 * catches Windows system calls, allows it. */
static bool may_read_other_clocks(const struct gg_threads *threads)
{
    const struct gg_thread *presenter = gg_threads_presenting(threads);
    return presenter && (threads->under_wine || !gg_task_sandboxed_itself(presenter->task));
}

static void nominate(struct gg_threads *threads)
{
    struct gg_thread *first = gg_threads_main(threads);
    struct gg_task_info main = {0};
    if (first) {
        classify(threads, first, &main);
        main = first->info;
    }
    double top_share = 0;
    for (size_t i = 0; i < threads->table.count; i++) {
        struct gg_thread *thread = &threads->table.items[i];
        /* A thread may name itself just after the scan that finds it. */
        const bool is_new = threads->table.scan_count <= thread->first_scan + 2;
        if (thread != first &&
            (is_new || thread->score > fmin(top_share * NOMINATION_RATIO, MIN_CLASSIFIED_SHARE) ||
             thread->id == threads->presenting_thread))
            classify(threads, thread, &main);
        if (!thread->in_background && !thread->runs_freely)
            top_share = fmax(top_share, thread->ran_share);
    }

    memset(threads->nominees, 0, sizeof threads->nominees);
    if (!may_read_other_clocks(threads))
        return;
    /* Each nominee costs the game one system call per frame, so if all threads are nearly idle,
     * nominate only the busiest. */
    const double min_score = fmax(top_share * NOMINATION_RATIO, fmin(top_share, IDLE_SHARE));
    size_t count = 0;
    /* The main thread is always nominated, since most engines run the game's logic there. */
    if (first)
        threads->nominees[count++] = first->id;
    for (size_t i = 0; i < threads->table.count && count < GG_NOMINATED_THREADS; i++) {
        const struct gg_thread *thread = &threads->table.items[i];
        if (thread != first && !thread->in_background && thread->score > 0 &&
            thread->score >= min_score)
            threads->nominees[count++] = thread->id;
    }
}

static uint64_t count_new_waits(struct gg_thread *thread)
{
    const uint64_t before = thread->waits;
    thread->waits = gg_task_count_waits(thread->task);
    return thread->waits - before;
}

static bool could_sleep_to_cap(const struct gg_threads *threads, struct gg_thread *pacer)
{
    const double window_ns = (double)threads->table.window_ns;
    const double slept_ns = (1 - pacer->ran_share - pacer->runqueue_share) * window_ns;
    const bool sleeps_long = slept_ns >= (double)(count_new_waits(pacer) * MIN_CAP_SLEEP_NS);
    const bool works = pacer->ran_share * window_ns >=
                       (double)(gg_thread_table_window_frames(&threads->table) * MIN_PACER_WORK_NS);
    return sleeps_long && (works || pacer == gg_threads_presenting(threads));
}

/* A thread that works in step with the frames blocks in most of them; a free-running one does not.
 * On a busy machine a scan can show too low a share, so it runs freely at least until it blocks. */
static bool runs_freely(const struct gg_threads *threads, struct gg_thread *thread)
{
    if (thread->ran_share + thread->runqueue_share >= ALWAYS_BUSY_SHARE)
        return 2 * count_new_waits(thread) <= gg_thread_table_window_frames(&threads->table);
    return thread->runs_freely && count_new_waits(thread) == 0;
}

/* Finds frame caps and free-running threads. */
static void classify_waits(struct gg_threads *threads)
{
    struct gg_thread *pacer = pacing_thread(threads);
    threads->cap_scans_left -= threads->cap_scans_left > 0;
    threads->sampling_scans_left -= threads->sampling_scans_left > 0;
    for (size_t i = 0; i < threads->table.count; i++) {
        struct gg_thread *thread = &threads->table.items[i];
        thread->runs_freely =
            thread != pacer && !thread->in_background && runs_freely(threads, thread);
        thread->scans[(threads->table.scan_count - 1) % GG_KEPT_SCANS].ran_freely =
            thread->runs_freely;
        if (thread->runs_freely)
            threads->sampling_scans_left = SAMPLING_SCANS;
        if (thread == pacer && could_sleep_to_cap(threads, thread))
            threads->cap_scans_left = CAP_SCANS;
    }
}

static bool has_rasteriser_thread(const struct gg_threads *threads)
{
    for (size_t i = 0; i < threads->table.count; i++) {
        if (gg_is_rasteriser_thread(threads->table.items[i].info.name))
            return true;
    }
    return false;
}

static void find_rasteriser(struct gg_threads *threads)
{
    /* The last frames of a game are judged after its threads have exited, by their last load. */
    if (!has_rasteriser_thread(threads))
        return;
    struct gg_rasteriser *rasteriser = &threads->rasteriser;
    rasteriser->count = 0;
    rasteriser->total_share = 0;
    for (size_t i = 0; i < threads->table.count && rasteriser->count < GG_MAX_RASTERISER_THREADS;
         i++) {
        const struct gg_thread *thread = &threads->table.items[i];
        if (gg_is_rasteriser_thread(thread->info.name) && thread->ran_share > 0) {
            rasteriser->tasks[rasteriser->count++] = thread->task;
            rasteriser->total_share += thread->ran_share + thread->runqueue_share;
        }
    }
}

/* Each Direct3D device has such a thread. The busiest belongs to the one that draws. */
static void find_translating_thread(struct gg_threads *threads)
{
    threads->translating_id = 0;
    for (size_t i = 0; i < threads->table.count && !threads->translating_id; i++) {
        if (strcmp(threads->table.items[i].info.name, "dxvk-cs") == 0)
            threads->translating_id = threads->table.items[i].id;
    }
}

static void scan(struct gg_threads *threads, uint64_t now_ns)
{
    gg_thread_table_scan(&threads->table, now_ns);
    threads->period_ns = threads->table.window_ns > 2 * SCAN_PERIOD_NS
                             ? MIN_SCAN_PERIOD_NS
                             : GG_MIN(threads->period_ns + threads->period_ns / 2, SCAN_PERIOD_NS);
    nominate(threads);
    classify_waits(threads);
    find_rasteriser(threads);
    find_translating_thread(threads);
    const struct gg_thread *presenter = gg_threads_presenting(threads);
    if (presenter)
        threads->wined3d_presents = strcmp(presenter->info.name, "wined3d_cs") == 0;
}

struct gg_threads *gg_threads_create(pid_t pid)
{
    struct gg_threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        return NULL;
    threads->table.pid = pid;
    threads->under_wine = gg_process_is_wine(pid);
    const pid_t wineserver = threads->under_wine ? gg_find_wineserver(pid) : 0;
    if (wineserver)
        gg_thread_table_add(&threads->table, (struct gg_task){wineserver, wineserver});
    scan(threads, gpugauge_now_ns());
    threads->visible = gg_threads_main(threads);
    return threads;
}

void gg_threads_destroy(struct gg_threads *threads)
{
    if (threads)
        gg_thread_table_finish(&threads->table);
    free(threads);
}

bool gg_threads_are_visible(const struct gg_threads *threads)
{
    return threads->visible;
}

bool gg_threads_show_wined3d(const struct gg_threads *threads)
{
    return threads->wined3d_presents;
}

bool gg_threads_show_frame_cap(const struct gg_threads *threads)
{
    return threads->cap_scans_left && threads->mostly_sleeps;
}

struct gg_thread_table *gg_threads_table(struct gg_threads *threads)
{
    return &threads->table;
}

/* It samples only while a free-running thread could be mistaken for the limit. */
void gg_threads_sample_pacing(struct gg_threads *threads)
{
    const struct gg_thread *pacer = pacing_thread(threads);
    if (!pacer || !threads->sampling_scans_left) {
        threads->sleep_samples = 0;
        threads->mostly_sleeps = false;
        return;
    }
    const enum gg_task_wait wait = gg_task_read_wait(pacer->task);
    if (wait != GG_TASK_RUNS)
        threads->sleep_samples = (uint16_t)(threads->sleep_samples << 1 | (wait == GG_TASK_SLEEPS));
    /* Ticks can fall in step with the frames and keep hitting a brief wait in the driver. So a cap
     * ends only once no sample shows a sleep. */
    if (__builtin_popcount(threads->sleep_samples & 0xff) >= CAP_SAMPLES_NEEDED)
        threads->mostly_sleeps = true;
    else if (!threads->sleep_samples)
        threads->mostly_sleeps = false;
}

void gg_threads_update(struct gg_threads *threads, uint32_t presenting_id, uint64_t now_ns)
{
    threads->presenting_thread = presenting_id;
    if (!threads->has_presented) {
        threads->has_presented = true;
        threads->period_ns = MIN_SCAN_PERIOD_NS * 2 / 3;
        scan(threads, now_ns);
    } else if (now_ns >= threads->table.scanned_ns + threads->period_ns) {
        scan(threads, now_ns);
    }
}

struct gg_rasteriser *gg_threads_rasteriser(struct gg_threads *threads)
{
    return &threads->rasteriser;
}

const uint32_t *gg_threads_nominees(const struct gg_threads *threads)
{
    return threads->nominees;
}

/* A game that sleeps to cap its frame rate is not waiting for a free-running thread. */
static bool can_delay_frames(const struct gg_threads *threads, const struct gg_thread *thread)
{
    return !thread->in_background && !(gg_threads_show_frame_cap(threads) && thread->runs_freely);
}

/* True if the hooks missed the main thread, or a thread that /proc shows to be clearly busier than
 * those they read. */
static bool missed_busiest(const struct gg_threads *threads, const struct gg_frame_load *load,
                           double measured_share)
{
    const struct gg_thread *first = gg_threads_main(threads);
    if (first && isnan(gg_frame_load_ran_ms(load, first->id)))
        return true;
    double read_share = measured_share, unread_share = 0;
    for (size_t i = 0; i < threads->table.count; i++) {
        const struct gg_thread *thread = &threads->table.items[i];
        double *share = isnan(gg_frame_load_ran_ms(load, thread->id)) ? &unread_share : &read_share;
        if (thread->ran_share > *share && can_delay_frames(threads, thread))
            *share = thread->ran_share;
    }
    return unread_share > fmax(read_share * UNREAD_MARGIN, MIN_SHARE);
}

/* True if a thread that the hooks did not read just had a burst that could explain this frame. */
static bool missed_burst(const struct gg_threads *threads, const struct gg_frame_load *load,
                         double measured_ms, double frame_ms)
{
    const double threshold_ns =
        fmax(measured_ms, MIN_BURST_SHARE * frame_ms) * (double)GG_MILLISECOND;
    for (size_t i = 0; i < threads->table.count; i++) {
        const struct gg_thread *thread = &threads->table.items[i];
        if (thread->bursts_ns[0] + thread->bursts_ns[1] > threshold_ns &&
            isnan(gg_frame_load_ran_ms(load, thread->id)) && can_delay_frames(threads, thread))
            return true;
    }
    return false;
}

double gg_threads_measure(struct gg_threads *threads, const struct gg_frame_load *load,
                          struct gg_frame *frame, uint64_t now_ns)
{
    if (!threads->visible || !load->thread_count)
        return NAN;
    threads->table.frame_count++;
    const bool is_long = load->ratio_to_recent > GG_LONG_FRAME_RATIO &&
                         frame->end_ns - frame->begin_ns >= MIN_RESCANNED_FRAME_NS;
    if (is_long && threads->table.scanned_ns < frame->end_ns &&
        now_ns >= threads->table.scanned_ns + MIN_RESCANNED_FRAME_NS)
        scan(threads, now_ns);

    const struct gg_thread_time *busiest = NULL;
    double demand = 0;
    for (uint32_t i = 0; i < load->thread_count; i++) {
        const struct gg_thread_time *time = &load->threads[i];
        const struct gg_thread *thread = gg_thread_by_id(&threads->table, time->id);
        if (thread && time->id != load->presenting_thread && !can_delay_frames(threads, thread))
            continue;
        if (!busiest || time->ran_ms > busiest->ran_ms)
            busiest = time;
        demand = fmax(
            demand,
            time->ran_ms / frame->frame_ms +
                (thread ? gg_thread_runqueue_share(&threads->table, thread, frame->begin_ns) : 0));
    }
    if (!busiest)
        return NAN;
    if (gg_thread_by_id(&threads->table, load->presenting_thread) &&
        (missed_busiest(threads, load, busiest->ran_ms / frame->frame_ms) ||
         (is_long && missed_burst(threads, load, busiest->ran_ms, frame->frame_ms))))
        return NAN;
    frame->cpu_busy_ms = busiest->ran_ms;
    const struct gg_thread *thread = gg_thread_by_id(&threads->table, busiest->id);
    if (thread)
        memcpy(frame->cpu_thread, thread->info.name, sizeof frame->cpu_thread);
    return demand;
}

const char *gg_threads_name(struct gg_threads *threads, uint32_t id)
{
    if (!gg_thread_by_id(&threads->table, id))
        gg_thread_table_list(&threads->table);
    struct gg_thread *thread = gg_thread_by_id(&threads->table, id);
    if (thread)
        gg_task_read_info(thread->task, NULL, &thread->info);
    return thread ? thread->info.name : "";
}

size_t gg_threads_find_busiest(const struct gg_threads *threads, const struct gg_frame *frame,
                               double min_share, uint32_t *ids, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < threads->table.count && count < most; i++) {
        const struct gg_thread *thread = &threads->table.items[i];
        const struct gg_thread_activity activity =
            gg_thread_activity(&threads->table, thread, frame);
        if (activity.busy_ms >= min_share * frame->frame_ms || activity.usual_share >= min_share)
            ids[count++] = thread->id;
    }
    return count;
}

struct gg_thread_activity gg_threads_activity(const struct gg_threads *threads, uint32_t id,
                                              const struct gg_frame *frame)
{
    const struct gg_thread *thread = gg_thread_by_id(&threads->table, id);
    const bool was_scanned = thread && thread->first_scan < threads->table.scan_count;
    return was_scanned ? gg_thread_activity(&threads->table, thread, frame)
                       : (struct gg_thread_activity){0};
}

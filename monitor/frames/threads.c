#include "monitor/frames/threads.h"

#include "counters/util.h"
#include "monitor/frames/rasteriser.h"
#include "monitor/processes.h"

#include <dirent.h>
#include <fnmatch.h>
#include <gpugauge.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 4096
#define SCAN_PERIOD_NS (250 * GG_MILLISECOND)
/* At a game's first frame and after a pause, scans start at this period and slow down. It spans
 * several scheduler ticks. */
#define MIN_SCAN_PERIOD_NS (60 * GG_MILLISECOND)
/* A frame this much longer than the recent ones may be another thread's doing. */
#define LONG_FRAME_RATIO 1.5
/* A thread is nominated while its score is at least this part of the busiest thread's share. */
#define NOMINATION_RATIO 0.4
#define SCORE_DECAY 0.9
/* Shares from /proc are coarse, so smaller ones prove nothing. */
#define MIN_SHARE 0.1
#define UNREAD_MARGIN 1.5
#define BACKGROUND_NICE 10
/* A frame cap is one long sleep in each frame; a thread that polls takes many short ones. */
#define MIN_CAP_SLEEP_NS (2 * GG_MILLISECOND)
#define CAP_SAMPLES_NEEDED 5 /* of the last 8 */
#define ALWAYS_BUSY_SHARE 0.85

/* Threads that do the GPU's work, or compile shaders beside the frames. */
static const char *const background_names[] = {
    "llvmpipe-*",  "SwiftShader*", "dxvk-shader*", "dxvk-pcompiler",  "dxvk-cache*",
    "dxvk-writer", "vkd3d-disk*",  "*:sh[0-9]*",   "*:shlo[0-9]*",    "*:sh_opt[0-9]*",
    "*:disk$*",    "*:zcq[0-9]*",  "*:zcfq[0-9]*", "*shader*compil*", "PSOPrecomp*",
};

struct thread {
    struct gg_task task;
    uint32_t id; /* as the hooks know it */
    struct gg_task_times times;
    struct gg_task_facts facts;
    bool in_background;
    /* Between the last two scans. */
    double ran_share, runqueue_share;
    uint64_t mean_sleep_ns;
    bool runs_freely; /* always busy, and not in step with the frames */
    uint64_t waits;   /* as of the last scan that found it always busy */
    /* Its run-queue time at the two scans in gg_threads.marks_ns, and its share since the first. */
    uint64_t runqueue_marks_ns[2];
    double frame_runqueue_share;
    double score; /* ran_share, which fades slowly so that a thread with bursts stays nominated */
};

struct gg_threads {
    pid_t pid;
    bool under_wine;
    bool visible;
    bool has_presented;
    bool wined3d_presents;
    struct thread *items; /* by falling score */
    size_t count;
    uint64_t scanned_ns, period_ns;
    /* Two earlier scans. The first is no later than the start of the next frame to be measured,
     * however long that frame is. */
    uint64_t marks_ns[2];
    uint64_t measured_until_ns;
    uint32_t presenting_thread;
    uint32_t nominees[GG_NOMINATED_THREADS];
    uint8_t sleep_samples; /* a bit for each of the pacing thread's last waits: 1 if a sleep */
    uint64_t frames_since_scan;
    struct gg_rasteriser rasteriser;
};

static struct thread *find_by_id(const struct gg_threads *threads, uint32_t id)
{
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].id == id)
            return &threads->items[i];
    }
    return NULL;
}

static struct thread *find_by_tid(const struct gg_threads *threads, pid_t tid)
{
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].task.tid == tid)
            return &threads->items[i];
    }
    return NULL;
}

static struct thread *find_or_add(struct gg_threads *threads, struct gg_task task)
{
    struct thread *thread = find_by_tid(threads, task.tid);
    if (thread || threads->count == MAX_THREADS)
        return thread;
    struct thread *items = gg_grow(threads->items, threads->count, sizeof *items);
    if (!items)
        return NULL;
    threads->items = items;
    thread = &items[threads->count++];
    *thread = (struct thread){.task = task, .id = gg_task_inner_id(task)};
    if (task.pid != threads->pid)
        thread->id |= GG_WHOLE_PROCESS;
    return thread;
}

/* Adds the threads that are new. Their times so far fall into the next scan's window. */
static void list_threads(struct gg_threads *threads)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/task", threads->pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid)
            find_or_add(threads, (struct gg_task){threads->pid, tid});
    }
    closedir(folder);
}

static bool read_times(struct thread *thread, uint64_t window_ns)
{
    const struct gg_task_times before = thread->times, *now = &thread->times;
    if (!gg_task_read_times(thread->task, &thread->times) || now->ran_ns < before.ran_ns)
        return false;
    if (!window_ns)
        return true;
    const uint64_t ran_ns = GG_MIN(now->ran_ns - before.ran_ns, window_ns);
    const uint64_t runqueue_ns = GG_MIN(now->runqueue_ns - before.runqueue_ns, window_ns - ran_ns);
    thread->ran_share = (double)ran_ns / (double)window_ns;
    thread->runqueue_share = (double)runqueue_ns / (double)window_ns;
    thread->mean_sleep_ns =
        (window_ns - ran_ns - runqueue_ns) / GG_MAX(now->timeslices - before.timeslices, 1);
    thread->score = fmax(thread->ran_share, thread->score * SCORE_DECAY);
    return true;
}

static int compare_scores(const void *one, const void *other)
{
    const struct thread *a = one, *b = other;
    return (a->score < b->score) - (a->score > b->score);
}

static bool is_background(const struct gg_task_facts *facts, const struct gg_task_facts *main)
{
    for (size_t i = 0; i < GG_COUNT(background_names); i++) {
        if (fnmatch(background_names[i], facts->name, FNM_CASEFOLD) == 0)
            return true;
    }
    const bool yields = facts->policy == SCHED_IDLE || facts->policy == SCHED_BATCH;
    return (yields && facts->policy != main->policy) || facts->nice >= main->nice + BACKGROUND_NICE;
}

/* Reads each time, because a thread may be named or reprioritised after it starts. */
static void classify(const struct gg_threads *threads, struct thread *thread,
                     const struct gg_task_facts *main)
{
    gg_task_read_facts(thread->task, &thread->facts);
    thread->in_background = thread->task.tid != threads->pid &&
                            thread->id != threads->presenting_thread &&
                            is_background(&thread->facts, main);
}

/* Chromium's sandbox kills a process that reads another thread's clock. Proton's filter, which only
 * catches Windows system calls, allows it. */
static bool may_read_other_clocks(const struct gg_threads *threads)
{
    const struct thread *presenter = find_by_id(threads, threads->presenting_thread);
    return presenter && (threads->under_wine || !gg_task_sandboxed_itself(presenter->task));
}

static void nominate(struct gg_threads *threads)
{
    struct gg_task_facts main = {0};
    gg_task_read_facts((struct gg_task){threads->pid, threads->pid}, &main);
    double top_share = 0;
    for (size_t i = 0; i < threads->count; i++) {
        struct thread *thread = &threads->items[i];
        if (thread->score > top_share * NOMINATION_RATIO || thread->task.tid == threads->pid ||
            thread->id == threads->presenting_thread)
            classify(threads, thread, &main);
        if (!thread->in_background && !thread->runs_freely)
            top_share = fmax(top_share, thread->ran_share);
    }

    memset(threads->nominees, 0, sizeof threads->nominees);
    if (!may_read_other_clocks(threads))
        return;
    /* The main thread always is, since most engines run the game's logic there. */
    const struct thread *first = find_by_tid(threads, threads->pid);
    size_t count = 0;
    if (first)
        threads->nominees[count++] = first->id;
    for (size_t i = 0; i < threads->count && count < GG_NOMINATED_THREADS; i++) {
        const struct thread *thread = &threads->items[i];
        if (thread != first && !thread->in_background &&
            thread->score > top_share * NOMINATION_RATIO)
            threads->nominees[count++] = thread->id;
    }
}

/* A thread that takes part in each frame also waits in most of them. */
static void check_runs_freely(const struct gg_threads *threads, struct thread *thread)
{
    thread->runs_freely = false;
    if (thread->in_background || thread->ran_share + thread->runqueue_share < ALWAYS_BUSY_SHARE)
        return;
    const uint64_t waits = gg_task_count_waits(thread->task);
    thread->runs_freely = 2 * (waits - thread->waits) <= threads->frames_since_scan;
    thread->waits = waits;
}

static void measure_runqueues(struct gg_threads *threads, uint64_t now_ns)
{
    const bool advances = threads->marks_ns[1] <= threads->measured_until_ns;
    if (advances) {
        threads->marks_ns[0] = threads->marks_ns[1];
        threads->marks_ns[1] = now_ns;
    }
    for (size_t i = 0; i < threads->count; i++) {
        struct thread *thread = &threads->items[i];
        uint64_t *marks_ns = thread->runqueue_marks_ns;
        if (advances) {
            marks_ns[0] = marks_ns[1];
            marks_ns[1] = thread->times.runqueue_ns;
        }
        thread->frame_runqueue_share = (double)(thread->times.runqueue_ns - marks_ns[0]) /
                                       (double)(now_ns - threads->marks_ns[0]);
    }
}

static void find_rasteriser(struct gg_threads *threads)
{
    struct gg_rasteriser *rasteriser = &threads->rasteriser;
    rasteriser->count = 0;
    rasteriser->total_share = 0;
    for (size_t i = 0; i < threads->count && rasteriser->count < GG_MAX_RASTERISER_THREADS; i++) {
        const struct thread *thread = &threads->items[i];
        if (gg_starts_with(thread->facts.name, "llvmpipe-") && thread->ran_share > 0) {
            rasteriser->tasks[rasteriser->count++] = thread->task;
            rasteriser->total_share += thread->ran_share + thread->runqueue_share;
        }
    }
}

static void scan(struct gg_threads *threads, uint64_t now_ns)
{
    const uint64_t window_ns = threads->scanned_ns ? now_ns - threads->scanned_ns : 0;
    threads->scanned_ns = now_ns;
    threads->period_ns = window_ns > 2 * SCAN_PERIOD_NS
                             ? MIN_SCAN_PERIOD_NS
                             : GG_MIN(threads->period_ns + threads->period_ns / 2, SCAN_PERIOD_NS);
    list_threads(threads);
    size_t kept = 0;
    for (size_t i = 0; i < threads->count; i++) {
        if (read_times(&threads->items[i], window_ns))
            threads->items[kept++] = threads->items[i];
    }
    threads->count = kept;
    if (kept)
        qsort(threads->items, kept, sizeof *threads->items, compare_scores);
    nominate(threads);
    for (size_t i = 0; i < kept; i++)
        check_runs_freely(threads, &threads->items[i]);
    threads->frames_since_scan = 0;
    measure_runqueues(threads, now_ns);
    find_rasteriser(threads);
    const struct thread *presenter = find_by_id(threads, threads->presenting_thread);
    if (presenter)
        threads->wined3d_presents = strcmp(presenter->facts.name, "wined3d_cs") == 0;
}

struct gg_threads *gg_threads_create(pid_t pid)
{
    struct gg_threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        return NULL;
    threads->pid = pid;
    threads->under_wine = gg_process_is_wine(pid);
    const pid_t wineserver = threads->under_wine ? gg_find_wineserver(pid) : 0;
    if (wineserver)
        find_or_add(threads, (struct gg_task){wineserver, wineserver});
    scan(threads, gpugauge_now_ns());
    threads->visible = find_by_tid(threads, pid);
    return threads;
}

void gg_threads_destroy(struct gg_threads *threads)
{
    if (threads)
        free(threads->items);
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

/* The thread that would sleep to cap the frame rate. Under Wine a library's thread presents. */
static const struct thread *pacing_thread(const struct gg_threads *threads)
{
    return threads->under_wine ? find_by_tid(threads, threads->pid)
                               : find_by_id(threads, threads->presenting_thread);
}

/* Only matters while a thread that runs freely could be taken for the limit. */
static void sample_pacing_thread(struct gg_threads *threads)
{
    const struct thread *pacer = pacing_thread(threads);
    bool has_rival = false;
    for (size_t i = 0; i < threads->count; i++)
        has_rival |= &threads->items[i] != pacer && threads->items[i].runs_freely;
    if (!pacer || !has_rival) {
        threads->sleep_samples = 0;
        return;
    }
    const enum gg_task_wait wait = gg_task_read_wait(pacer->task);
    if (wait != GG_TASK_RUNS)
        threads->sleep_samples = (uint8_t)(threads->sleep_samples << 1 | (wait == GG_TASK_SLEEPS));
}

void gg_threads_update(struct gg_threads *threads, uint32_t presenting_thread, uint64_t now_ns)
{
    threads->presenting_thread = presenting_thread;
    if (!threads->has_presented) {
        threads->has_presented = true;
        threads->period_ns = MIN_SCAN_PERIOD_NS * 2 / 3;
        scan(threads, now_ns);
    } else if (now_ns >= threads->scanned_ns + threads->period_ns) {
        scan(threads, now_ns);
    }
    sample_pacing_thread(threads);
}

struct gg_rasteriser *gg_threads_rasteriser(struct gg_threads *threads)
{
    return &threads->rasteriser;
}

const uint32_t *gg_threads_nominees(const struct gg_threads *threads)
{
    return threads->nominees;
}

/* A game that sleeps to a cap is not waiting for a thread that runs freely. */
static bool can_hold_up_frames(const struct gg_threads *threads, const struct thread *thread)
{
    if (thread->in_background || !thread->runs_freely)
        return !thread->in_background;
    const struct thread *pacer = pacing_thread(threads);
    return !pacer || pacer->mean_sleep_ns < MIN_CAP_SLEEP_NS ||
           __builtin_popcount(threads->sleep_samples) < CAP_SAMPLES_NEEDED;
}

static bool was_read(const struct gg_frame_load *load, uint32_t id)
{
    for (uint32_t i = 0; i < load->thread_count; i++) {
        if (load->threads[i].id == id)
            return true;
    }
    return false;
}

/* Whether the hooks did not read the main thread, or one that /proc shows to be clearly busier. */
static bool missed_busiest(const struct gg_threads *threads, const struct gg_frame_load *load,
                           double measured_share)
{
    const struct thread *first = find_by_tid(threads, threads->pid);
    if (first && !was_read(load, first->id))
        return true;
    double read_share = measured_share, unread_share = 0;
    for (size_t i = 0; i < threads->count; i++) {
        const struct thread *thread = &threads->items[i];
        double *share = was_read(load, thread->id) ? &read_share : &unread_share;
        if (thread->ran_share > *share && can_hold_up_frames(threads, thread))
            *share = thread->ran_share;
    }
    return unread_share > fmax(read_share * UNREAD_MARGIN, MIN_SHARE);
}

static void rescan_after_long_frame(struct gg_threads *threads, const struct gg_frame_load *load,
                                    double frame_ms, uint64_t now_ns)
{
    if (frame_ms > load->usual_frame_ms * LONG_FRAME_RATIO &&
        frame_ms * (double)GG_MILLISECOND > MIN_SHARE * (double)SCAN_PERIOD_NS &&
        now_ns >= threads->scanned_ns + MIN_SCAN_PERIOD_NS)
        scan(threads, now_ns);
}

double gg_threads_measure(struct gg_threads *threads, const struct gg_frame_load *load,
                          struct gg_frame *frame, uint64_t now_ns)
{
    if (!threads->visible || !load->thread_count)
        return NAN;
    threads->frames_since_scan++;
    rescan_after_long_frame(threads, load, frame->frame_ms, now_ns);
    threads->measured_until_ns = frame->end_ns;

    const struct gg_thread_time *busiest = NULL;
    double demand = 0;
    for (uint32_t i = 0; i < load->thread_count; i++) {
        const struct gg_thread_time *time = &load->threads[i];
        const struct thread *thread = find_by_id(threads, time->id);
        if (thread && time->id != load->presenting_thread && !can_hold_up_frames(threads, thread))
            continue;
        if (!busiest || time->ran_ms > busiest->ran_ms)
            busiest = time;
        demand = fmax(demand,
                      time->ran_ms / frame->frame_ms + (thread ? thread->frame_runqueue_share : 0));
    }
    if (!busiest || (find_by_id(threads, load->presenting_thread) &&
                     missed_busiest(threads, load, busiest->ran_ms / frame->frame_ms)))
        return NAN;
    frame->cpu_busy_ms = busiest->ran_ms;
    const struct thread *thread = find_by_id(threads, busiest->id);
    if (thread)
        memcpy(frame->cpu_thread, thread->facts.name, sizeof frame->cpu_thread);
    return demand;
}

const char *gg_threads_name(struct gg_threads *threads, uint32_t id)
{
    if (!find_by_id(threads, id))
        list_threads(threads);
    struct thread *thread = find_by_id(threads, id);
    if (thread)
        gg_task_read_facts(thread->task, &thread->facts);
    return thread ? thread->facts.name : "";
}

#include "monitor/frames/thread-table.h"

#include "common/base/array.h"
#include "common/protocol/protocol.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SCORE_DECAY 0.9
#define RECENT_SCANS 4
#define LASTING_SCANS 4
#define DORMANT_SCANS 4
#define MIN_SAT_OUT_FRAMES 4 /* frames are counted a little late, so fewer prove nothing */
#define MAX_UNACCOUNTED_NS 4e6

struct gg_thread *gg_thread_by_id(const struct gg_thread_table *table, uint32_t id)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].id == id)
            return &table->items[i];
    }
    return NULL;
}

struct gg_thread *gg_thread_by_tid(const struct gg_thread_table *table, pid_t tid)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].task.tid == tid)
            return &table->items[i];
    }
    return NULL;
}

void gg_thread_table_add(struct gg_thread_table *table, struct gg_task task)
{
    if (gg_thread_by_tid(table, task.tid) || table->count == GG_MAX_THREADS)
        return;
    struct gg_thread *items = gg_grow(table->items, table->count, sizeof *items);
    if (!items)
        return;
    const uint32_t id =
        gg_task_namespace_id(task) | (task.pid == table->pid ? 0 : GG_WHOLE_PROCESS);
    items[table->count++] = (struct gg_thread){.task = task,
                                               .id = id,
                                               .first_scan = table->scan_count,
                                               .last_active_scan = table->scan_count};
    table->items = items;
}

void gg_thread_table_list(struct gg_thread_table *table)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/task", table->pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid)
            gg_thread_table_add(table, (struct gg_task){table->pid, tid});
    }
    closedir(folder);
}

bool gg_thread_is_lasting(const struct gg_thread_table *table, const struct gg_thread *thread)
{
    return table->scan_count >= thread->first_scan + LASTING_SCANS;
}

bool gg_thread_read_times(const struct gg_thread_table *table, struct gg_thread *thread,
                          struct gg_task_times *times)
{
    struct gg_task_file *file = gg_thread_is_lasting(table, thread) ? &thread->schedstat : NULL;
    return gg_task_read_times(thread->task, file, times);
}

/* False if the thread has exited. */
static bool read_times(const struct gg_thread_table *table, struct gg_thread *thread)
{
    const uint64_t before_ns = thread->latest.ran_ns;
    if (!gg_thread_read_times(table, thread, &thread->latest) || thread->latest.ran_ns < before_ns)
        return false;
    thread->next_scan = table->scan_count + 1;
    /* The process's clock does not speak for wineserver. */
    if (thread->latest.ran_ns > before_ns || thread->task.pid != table->pid)
        thread->last_active_scan = table->scan_count;
    return true;
}

/* A new thread's whole run time counts towards this window. */
static void update_shares(const struct gg_thread_table *table, struct gg_thread *thread)
{
    const uint64_t scan = table->scan_count, window_ns = table->window_ns;
    const struct gg_task_times before =
        thread->scans[(scan + GG_KEPT_SCANS - 1) % GG_KEPT_SCANS].times;
    const struct gg_task_times *now = &thread->latest;
    thread->scans[scan % GG_KEPT_SCANS].times = *now;
    if (!window_ns)
        return;
    const uint64_t ran_ns = GG_MIN(now->ran_ns - before.ran_ns, window_ns);
    const uint64_t runqueue_ns = GG_MIN(now->runqueue_ns - before.runqueue_ns, window_ns - ran_ns);
    thread->recent_share += (thread->ran_share - thread->recent_share) / RECENT_SCANS;
    thread->bursts_ns[1] = thread->bursts_ns[0];
    thread->bursts_ns[0] = fmax((double)ran_ns - thread->recent_share * (double)window_ns, 0);
    thread->ran_share = (double)ran_ns / (double)window_ns;
    thread->runqueue_share = (double)runqueue_ns / (double)window_ns;
    thread->score = fmax(thread->ran_share, thread->score * SCORE_DECAY);
}

static int compare_scores(const void *one, const void *other)
{
    const struct gg_thread *a = one, *b = other;
    return (a->score < b->score) - (a->score > b->score);
}

static void close_files(struct gg_thread *thread)
{
    gg_task_file_close(&thread->schedstat);
    gg_task_file_close(&thread->stat);
}

static bool is_dormant(const struct gg_thread_table *table, const struct gg_thread *thread)
{
    return table->scan_count >= thread->last_active_scan + DORMANT_SCANS;
}

/* Reads those threads that are not read yet in this scan, and drops any that have exited. */
static void read_threads(struct gg_thread_table *table, bool with_dormant)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct gg_thread *thread = &table->items[i];
        if (thread->next_scan <= table->scan_count &&
            (with_dormant || !is_dormant(table, thread)) && !read_times(table, thread))
            close_files(thread);
        else if (kept++ != i)
            table->items[kept - 1] = *thread;
    }
    table->count = kept;
}

/* The process's CPU time beyond that of its threads in the table; NaN if it cannot be read. */
static double unaccounted_ns(const struct gg_thread_table *table, double process_ns)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].task.pid == table->pid)
            process_ns -= (double)table->items[i].latest.ran_ns;
    }
    return process_ns;
}

static bool has_all_threads(const struct gg_thread_table *table)
{
    size_t known = 0;
    for (size_t i = 0; i < table->count; i++)
        known += table->items[i].task.pid == table->pid;
    return known == gg_task_count_threads(table->pid);
}

/* Most of a game's threads sleep for minutes. They are read, and new threads looked for, only when
 * the process's own totals show that the others do not account for everything. */
void gg_thread_table_scan(struct gg_thread_table *table, uint64_t now_ns)
{
    table->window_ns = table->scanned_ns ? now_ns - table->scanned_ns : 0;
    table->scanned_ns = now_ns;
    const double process_ns = gg_task_read_process_cpu_ns(table->pid);
    read_threads(table, false);
    if (!(unaccounted_ns(table, process_ns) - table->unaccounted_ns < MAX_UNACCOUNTED_NS) ||
        !has_all_threads(table)) {
        gg_thread_table_list(table);
        read_threads(table, true);
        table->unaccounted_ns = unaccounted_ns(table, process_ns);
    }
    for (size_t i = 0; i < table->count; i++)
        update_shares(table, &table->items[i]);
    table->scans_frame_count[table->scan_count % GG_KEPT_SCANS] = table->frame_count;
    table->scans_ns[table->scan_count++ % GG_KEPT_SCANS] = now_ns;
    if (table->count)
        qsort(table->items, table->count, sizeof *table->items, compare_scores);
}

uint64_t gg_thread_table_window_frames(const struct gg_thread_table *table)
{
    const uint64_t last = table->scan_count + GG_KEPT_SCANS - 1;
    return table->scans_frame_count[last % GG_KEPT_SCANS] -
           table->scans_frame_count[(last - 1) % GG_KEPT_SCANS];
}

void gg_thread_table_finish(struct gg_thread_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        close_files(&table->items[i]);
    free(table->items);
}

static uint64_t oldest_scan(const struct gg_thread_table *table)
{
    return table->scan_count - GG_MIN(table->scan_count, GG_KEPT_SCANS);
}

static uint64_t time_of(const struct gg_thread_table *table, uint64_t scan)
{
    return table->scans_ns[scan % GG_KEPT_SCANS];
}

/* The number of the latest scan that is no later than `time_ns`, or else of the oldest. */
static uint64_t scan_before(const struct gg_thread_table *table, uint64_t time_ns)
{
    uint64_t scan = table->scan_count - 1;
    while (scan > oldest_scan(table) && time_of(table, scan) > time_ns)
        scan--;
    return scan;
}

/* The times between two scans. */
struct stretch {
    double ns, busy_ns, runqueue_ns;
};

static struct stretch stretch_between(const struct gg_thread_table *table,
                                      const struct gg_thread *thread, uint64_t first, uint64_t last)
{
    const struct gg_task_times *from = &thread->scans[first % GG_KEPT_SCANS].times;
    const struct gg_task_times *to = &thread->scans[last % GG_KEPT_SCANS].times;
    const double runqueue_ns = (double)to->runqueue_ns - (double)from->runqueue_ns;
    return (struct stretch){(double)(time_of(table, last) - time_of(table, first)),
                            (double)to->ran_ns - (double)from->ran_ns + runqueue_ns, runqueue_ns};
}

double gg_thread_runqueue_share(const struct gg_thread_table *table, const struct gg_thread *thread,
                                uint64_t since_ns)
{
    const uint64_t last = table->scan_count - 1, first = scan_before(table, since_ns);
    const struct stretch stretch =
        stretch_between(table, thread, first - (first == last && first > oldest_scan(table)), last);
    return stretch.ns > 0 ? fmax(stretch.runqueue_ns, 0) / stretch.ns : 0;
}

/* The quieter of the last two windows before a scan, since one may hold an earlier stutter. */
static struct stretch usual_stretch(const struct gg_thread_table *table,
                                    const struct gg_thread *thread, uint64_t scan)
{
    struct stretch usual = {1, 0, 0};
    for (uint64_t last = scan; last > oldest_scan(table) && last + 2 > scan; last--) {
        const struct stretch window = stretch_between(table, thread, last - 1, last);
        if (window.ns > 0 &&
            (last == scan || window.busy_ns * usual.ns < usual.busy_ns * window.ns))
            usual = window;
    }
    return usual;
}

/* The thread's runs in the kept scans, for each step of a total that is kept by scan number too. */
static double runs_per(const struct gg_thread_table *table, const struct gg_thread *thread,
                       const uint64_t totals[GG_KEPT_SCANS])
{
    const uint64_t first = oldest_scan(table) % GG_KEPT_SCANS,
                   last = (table->scan_count - 1) % GG_KEPT_SCANS;
    const double runs =
        (double)thread->scans[last].times.runs - (double)thread->scans[first].times.runs;
    return runs / (double)GG_MAX(totals[last] - totals[first], 1);
}

double gg_thread_runs_per_second(const struct gg_thread_table *table,
                                 const struct gg_thread *thread)
{
    return runs_per(table, thread, table->scans_ns) * (double)GG_SECOND;
}

/* Whether several frames passed between two scans without the thread running once. */
static bool sat_out_frames(const struct gg_thread_table *table, const struct gg_thread *thread)
{
    for (uint64_t scan = oldest_scan(table); scan + 1 < table->scan_count; scan++) {
        const size_t from = scan % GG_KEPT_SCANS, to = (scan + 1) % GG_KEPT_SCANS;
        if (thread->scans[to].times.ran_ns == thread->scans[from].times.ran_ns &&
            table->scans_frame_count[to] - table->scans_frame_count[from] >= MIN_SAT_OUT_FRAMES)
            return true;
    }
    return false;
}

struct gg_thread_activity gg_thread_activity(const struct gg_thread_table *table,
                                             const struct gg_thread *thread,
                                             const struct gg_frame *frame)
{
    /* A scan early in the frame is the better start, since the one before may lie in another stall.
     */
    const uint64_t first =
        scan_before(table, frame->begin_ns + (frame->end_ns - frame->begin_ns) / 4);
    const uint64_t last = GG_MIN(scan_before(table, frame->end_ns) + 1, table->scan_count - 1);
    const struct stretch all = stretch_between(table, thread, first, last);
    const struct stretch usual = usual_stretch(table, thread, first);
    const double inside_ns = (double)GG_MIN(time_of(table, last), frame->end_ns) -
                             (double)GG_MAX(time_of(table, first), frame->begin_ns);
    const double outside = (all.ns - inside_ns) / usual.ns;
    /* Scans that cover less than half of the frame say too little about it. */
    const double scale =
        2 * inside_ns > (double)(frame->end_ns - frame->begin_ns) ? frame->frame_ms / inside_ns : 0;
    return (struct gg_thread_activity){
        .busy_ms = scale * fmax(all.busy_ns - outside * usual.busy_ns, 0),
        .runqueue_ms = scale * fmax(all.runqueue_ns - outside * usual.runqueue_ns, 0),
        .usual_share = usual.busy_ns / usual.ns,
        .runs_per_frame = runs_per(table, thread, table->scans_frame_count),
        .sat_out_frames = sat_out_frames(table, thread),
        .runs_freely = thread->scans[first % GG_KEPT_SCANS].ran_freely,
        .in_background = thread->in_background,
        .runnable = thread->info.runnable,
    };
}

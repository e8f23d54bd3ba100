#include "monitor/frames/thread-table.h"

#include "common/base/array.h"
#include "common/protocol/protocol.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SCORE_DECAY 0.9
#define RECENT_SCANS 4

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
    items[table->count++] = (struct gg_thread){.task = task, .id = id};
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

/* False if the thread has exited. A new thread's whole run time counts towards this window. */
static bool read_times(struct gg_thread *thread, uint64_t window_ns)
{
    const struct gg_task_times before = thread->times, *now = &thread->times;
    if (!gg_task_read_times(thread->task, &thread->times) || now->ran_ns < before.ran_ns)
        return false;
    if (!window_ns)
        return true;
    const uint64_t ran_ns = GG_MIN(now->ran_ns - before.ran_ns, window_ns);
    const uint64_t runqueue_ns = GG_MIN(now->runqueue_ns - before.runqueue_ns, window_ns - ran_ns);
    thread->recent_share += (thread->ran_share - thread->recent_share) / RECENT_SCANS;
    thread->bursts_ns[1] = thread->bursts_ns[0];
    thread->bursts_ns[0] = fmax((double)ran_ns - thread->recent_share * (double)window_ns, 0);
    thread->ran_share = (double)ran_ns / (double)window_ns;
    thread->runqueue_share = (double)runqueue_ns / (double)window_ns;
    thread->score = fmax(thread->ran_share, thread->score * SCORE_DECAY);
    return true;
}

static void measure_runqueues(struct gg_thread_table *table, uint64_t measured_until_ns)
{
    const bool advances = table->checkpoints_ns[1] <= measured_until_ns;
    if (advances) {
        table->checkpoints_ns[0] = table->checkpoints_ns[1];
        table->checkpoints_ns[1] = table->scanned_ns;
    }
    for (size_t i = 0; i < table->count; i++) {
        struct gg_thread *thread = &table->items[i];
        uint64_t *checkpoints_ns = thread->runqueue_checkpoints_ns;
        if (advances) {
            checkpoints_ns[0] = checkpoints_ns[1];
            checkpoints_ns[1] = thread->times.runqueue_ns;
        }
        thread->frame_runqueue_share = (double)(thread->times.runqueue_ns - checkpoints_ns[0]) /
                                       (double)(table->scanned_ns - table->checkpoints_ns[0]);
    }
}

static int compare_scores(const void *one, const void *other)
{
    const struct gg_thread *a = one, *b = other;
    return (a->score < b->score) - (a->score > b->score);
}

void gg_thread_table_scan(struct gg_thread_table *table, uint64_t measured_until_ns,
                          uint64_t now_ns)
{
    table->window_ns = table->scanned_ns ? now_ns - table->scanned_ns : 0;
    table->scanned_ns = now_ns;
    gg_thread_table_list(table);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (read_times(&table->items[i], table->window_ns))
            table->items[kept++] = table->items[i];
    }
    table->count = kept;
    if (kept)
        qsort(table->items, kept, sizeof *table->items, compare_scores);
    measure_runqueues(table, measured_until_ns);
}

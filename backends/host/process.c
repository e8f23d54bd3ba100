/* The game's CPU time, memory and page faults. Reading /proc/PID/stat and status does not take the
 * game's mmap lock. */
#include "backends/host/sources.h"
#include "common/base/proc-stat.h"

#include <errno.h>
#include <math.h>

/* USER_HZ, which is 100 on every architecture that runs games. */
#define TICK_NS 1e7

enum {
    CPU_TIME,
    MAJOR_FAULTS,
    THREADS,
    RESIDENT,
    CPU_COUNT,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [CPU_TIME] = {.name = "process.cpu_ns", .kind = GG_AMOUNT},
    [MAJOR_FAULTS] = {.name = "process.major_faults", .kind = GG_AMOUNT},
    [THREADS] = {.name = "process.threads"},
    [RESIDENT] = {.name = "process.resident_bytes"},
    [CPU_COUNT] = {.name = "process.cpu_count", .kind = GG_CONSTANT},
};

struct process_state {
    double start_ticks; /* tells the game from a later process that reuses its pid */
};

struct process_totals {
    double cpu_ticks, major_faults, threads, start_ticks;
};

/* False if the text is malformed, or the process has exited. */
static bool parse_totals(const char *text, struct process_totals *totals)
{
    struct gg_proc_stat stat;
    if (!gg_proc_stat_parse(text, &stat))
        return false;
    *totals = (struct process_totals){
        .cpu_ticks = (double)gg_proc_stat_number(&stat, GG_PROC_STAT_USER_TICKS) +
                     (double)gg_proc_stat_number(&stat, GG_PROC_STAT_SYSTEM_TICKS),
        .major_faults = (double)gg_proc_stat_number(&stat, GG_PROC_STAT_MAJOR_FAULTS),
        .threads = (double)gg_proc_stat_number(&stat, GG_PROC_STAT_THREADS),
        .start_ticks = (double)gg_proc_stat_number(&stat, GG_PROC_STAT_START_TICKS),
    };
    /* A process whose main thread has exited shows as a zombie while its other threads run. */
    return stat.state != 'Z' || totals->threads > 1;
}

static bool read_totals(struct gg_source *source, struct process_totals *totals)
{
    const struct process_state *state = source->state;
    char text[1024];
    ssize_t length = gg_io_read(source->io, text, sizeof text, "/proc/%d/stat", source->pid);
    if (length < 0 && errno != ENOENT && errno != ESRCH)
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "the game's entry in /proc");
    else if (length < 0 || !parse_totals(text, totals) ||
             (state->start_ticks != 0 && state->start_ticks != totals->start_ticks))
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_NEEDS_GAME, NULL,
                         "the game's process is not running");
    else
        return true;
    return false;
}

static void open_process(struct gg_source *source)
{
    struct process_totals totals;
    if (!read_totals(source, &totals))
        return;
    ((struct process_state *)source->state)->start_ticks = totals.start_ticks;
    for (size_t i = 0; i < CPU_COUNT; i++)
        gg_source_offer(source, i);
    size_t cpus = gg_count_cpus(source->io);
    if (cpus > 0)
        gg_source_set(source, CPU_COUNT, (double)cpus);
}

static void read_process(struct gg_source *source)
{
    struct process_totals totals;
    if (!read_totals(source, &totals))
        return;
    gg_source_set_total(source, CPU_TIME, totals.cpu_ticks * TICK_NS);
    gg_source_set_total(source, MAJOR_FAULTS, totals.major_faults);
    gg_source_set(source, THREADS, totals.threads);

    /* stat has the resident size too, but in pages, and a snapshot does not give the page size. */
    char text[4096] = "";
    if (gg_source_wants(source, RESIDENT))
        gg_io_read(source->io, text, sizeof text, "/proc/%d/status", source->pid);
    double resident = gg_find_bytes(text, "VmRSS");
    if (!isnan(resident))
        gg_source_set(source, RESIDENT, resident);
}

const struct gg_source_type gg_process_source = {
    .name = "process",
    .verified = GG_HOST_VERIFIED,
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 250 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_process = true,
    .state_size = sizeof(struct process_state),
    .open = open_process,
    .read = read_process,
};

/* The game's CPU time, memory and page faults. Neither file takes the lock on its address space. */
#include "backends/host/sources.h"
#include "common/base/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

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

/* As proc(5) numbers them. */
enum {
    STATE = 3,
    FAULTS = 12,
    USER_TIME = 14,
    SYSTEM_TIME = 15,
    THREAD_COUNT = 20,
    START = 22
};

struct state {
    double start; /* tells the game from a later process with its number */
};

static bool parse_stat(char *text, double fields[START + 1])
{
    /* The program's name, in brackets, may hold anything. */
    char *rest = strrchr(text, ')');
    if (!rest || rest[1] != ' ')
        return false;
    rest += 2;
    bool is_zombie = *rest == 'Z';
    for (size_t i = STATE; i <= START; i++) {
        const char *field = strsep(&rest, " ");
        if (!field)
            return false;
        fields[i] = gg_parse_number(field, NULL);
    }
    /* A main thread may end before the others. */
    return !is_zombie || fields[THREAD_COUNT] > 1;
}

static bool read_stat(struct gg_source *source, double fields[START + 1])
{
    const struct state *state = source->state;
    char text[1024];
    ssize_t length = gg_io_read(source->io, text, sizeof text, "/proc/%d/stat", source->pid);
    if (length < 0 && errno != ENOENT && errno != ESRCH)
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "the game's entry in /proc");
    else if (length < 0 || !parse_stat(text, fields) ||
             (state->start && state->start != fields[START]))
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_NEEDS_GAME, NULL,
                         "the game's process is not running");
    else
        return true;
    return false;
}

static void open_process(struct gg_source *source)
{
    double fields[START + 1];
    if (!read_stat(source, fields))
        return;
    ((struct state *)source->state)->start = fields[START];
    for (size_t i = 0; i < CPU_COUNT; i++)
        gg_source_offer(source, i);
    size_t cpus = gg_count_cpus(source->io);
    if (cpus > 0)
        gg_source_set(source, CPU_COUNT, (double)cpus);
}

static void read_process(struct gg_source *source)
{
    double fields[START + 1];
    if (!read_stat(source, fields))
        return;
    gg_source_set_total(source, CPU_TIME, (fields[USER_TIME] + fields[SYSTEM_TIME]) * TICK_NS);
    gg_source_set_total(source, MAJOR_FAULTS, fields[FAULTS]);
    gg_source_set(source, THREADS, fields[THREAD_COUNT]);

    /* stat has it too, but in pages, whose size a snapshot does not tell. */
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
    .state_size = sizeof(struct state),
    .open = open_process,
    .read = read_process,
};

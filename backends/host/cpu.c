/* CPU load from /proc/stat, which counts in ticks of 10 ms. */
#include "backends/host/sources.h"
#include "common/base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_CPUS 2048
#define TEXT_SIZE ((size_t)MAX_CPUS * 128)
/* With fewer ticks than this, one CPU's load would be mostly rounding. */
#define MIN_TICKS 4

enum {
    BUSY,
    ALL,
    BUSIEST,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [BUSY] = {.name = "cpu.busy_ticks", .kind = GG_AMOUNT},
    [ALL] = {.name = "cpu.all_ticks", .kind = GG_AMOUNT},
    [BUSIEST] = {.name = "cpu.busiest_pct"},
};

struct cpu_ticks {
    uint64_t busy;
    uint64_t all;
};

struct cpu_state {
    char text[TEXT_SIZE];
    struct cpu_ticks cpus[MAX_CPUS];
};

/* Parses the next "cpuN" line. The guest columns are skipped, since user and nice include them. */
static bool parse_next_cpu(char **text, size_t *cpu, struct cpu_ticks *ticks)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IOWAIT,
        IRQ,
        SOFTIRQ,
        STEAL,
        COLUMN_COUNT
    };
    for (char *line; (line = strsep(text, "\n")) && gg_starts_with(line, "cpu");) {
        if (!isdigit((unsigned char)line[3]))
            continue;
        *cpu = strtoul(line + 3, &line, 10);
        *ticks = (struct cpu_ticks){0};
        for (int column = 0; column < COLUMN_COUNT; column++) {
            uint64_t count = strtoull(line, &line, 10);
            ticks->all += count;
            ticks->busy += column == IDLE || column == IOWAIT || column == STEAL ? 0 : count;
        }
        return *cpu < MAX_CPUS;
    }
    return false;
}

size_t gg_count_cpus(struct gg_io *io)
{
    size_t count = 0;
    char *text = malloc(TEXT_SIZE);
    if (text && gg_io_read(io, text, TEXT_SIZE, "/proc/stat") > 0) {
        size_t cpu;
        struct cpu_ticks ticks;
        for (char *remaining = text; parse_next_cpu(&remaining, &cpu, &ticks);)
            count++;
    }
    free(text);
    return count;
}

static bool read_stat(struct gg_source *source)
{
    struct cpu_state *state = source->state;
    if (gg_io_read(source->io, state->text, sizeof state->text, "/proc/stat") >= 0)
        return true;
    gg_source_absent_errno(source, GG_ALL_COUNTERS, "/proc/stat");
    return false;
}

static void open_cpu(struct gg_source *source)
{
    if (!read_stat(source))
        return;
    char *text = ((struct cpu_state *)source->state)->text;
    size_t cpu;
    struct cpu_ticks ticks;
    if (parse_next_cpu(&text, &cpu, &ticks) && ticks.all > 0)
        gg_source_offer(source, GG_ALL_COUNTERS);
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "/proc/stat counts no CPU time, as in some sandboxes");
}

static void read_cpu(struct gg_source *source)
{
    struct cpu_state *state = source->state;
    if (!read_stat(source))
        return;
    struct cpu_ticks sum = {0};
    double busiest = -1;
    size_t cpu;
    struct cpu_ticks now;
    for (char *remaining = state->text; parse_next_cpu(&remaining, &cpu, &now);
         state->cpus[cpu] = now) {
        struct cpu_ticks before = state->cpus[cpu];
        if (before.all == 0 || now.all < before.all || now.busy < before.busy)
            continue;
        /* iowait can decrease, which could leave the total below the busy time. */
        uint64_t busy = now.busy - before.busy;
        uint64_t all = GG_MAX(now.all - before.all, busy);
        sum = (struct cpu_ticks){sum.busy + busy, sum.all + all};
        if (all >= MIN_TICKS)
            busiest = GG_MAX(busiest, 100 * (double)busy / (double)all);
    }
    if (sum.all == 0) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL, "/proc/stat stands still");
        return;
    }
    gg_source_set(source, BUSY, (double)sum.busy);
    gg_source_set(source, ALL, (double)sum.all);
    if (busiest >= 0)
        gg_source_set(source, BUSIEST, busiest);
}

const struct gg_source_type gg_cpu_source = {
    .name = "cpu",
    .verified = GG_HOST_VERIFIED,
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 250 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .state_size = sizeof(struct cpu_state),
    .open = open_cpu,
    .read = read_cpu,
};

#include "backends/intel/sensors/perf.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

bool gg_pmu_find(struct gg_pmu *pmu, struct gg_io *io, const char *name)
{
    int64_t type;
    char cpus[64];
    if (!gg_io_read_integer(io, &type, GG_PERF_DEVICES "%s/type", name))
        return false;
    *pmu = (struct gg_pmu){.io = io, .type = (uint32_t)type};
    snprintf(pmu->name, sizeof pmu->name, "%s", name);
    if (gg_io_read_line(io, cpus, sizeof cpus, GG_PERF_DEVICES "%s/cpumask", name))
        pmu->cpu = (int)strtol(cpus, NULL, 10);
    return true;
}

bool gg_pmu_read_number(const struct gg_pmu *pmu, const char *file, char mark, uint64_t *number)
{
    char line[64];
    if (!gg_io_read_line(pmu->io, line, sizeof line, GG_PERF_DEVICES "%s/%s", pmu->name, file))
        return false;
    const char *at = strchr(line, mark);
    *number = at ? strtoull(at + 1, NULL, 0) : 0;
    return at;
}

struct event_request {
    struct perf_event_attr event;
    int cpu;
};

static ssize_t run_perf_event_open(void *context, void *reply, size_t size)
{
    struct event_request *request = context;
    long file =
        syscall(SYS_perf_event_open, &request->event, -1, request->cpu, -1, PERF_FLAG_FD_CLOEXEC);
    *(int *)reply = (int)file;
    return file < 0 ? -1 : (ssize_t)size;
}

/* In a recording's keys, which tells RAPL's events from the GPU's of the same number. */
static const char *key_prefix(const struct gg_pmu *pmu)
{
    return strcmp(pmu->name, "power") == 0 ? "power " : "";
}

int gg_pmu_open_event(const struct gg_pmu *pmu, uint64_t event)
{
    struct event_request request = {
        .event = {.type = pmu->type,
                  .size = sizeof request.event,
                  .config = event,
                  .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED},
        .cpu = pmu->cpu,
    };
    int file = -1;
    gg_io_query(pmu->io, run_perf_event_open, &request, &file, sizeof file, "open %sevent %llx",
                key_prefix(pmu), (unsigned long long)event);
    return file;
}

static ssize_t query_count(void *context, void *reply, size_t size)
{
    return read(*(const int *)context, reply, size);
}

bool gg_pmu_read_event(const struct gg_pmu *pmu, uint64_t event, int file,
                       struct gg_perf_count *count)
{
    return gg_io_query(pmu->io, query_count, &file, count, sizeof *count, "read %sevent %llx",
                       key_prefix(pmu), (unsigned long long)event) == (ssize_t)sizeof *count;
}

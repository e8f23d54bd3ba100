/* System-wide perf events of one PMU. Failure is false or -1, with errno. */
#pragma once

#include "backends/core/io.h"

#define GG_PERF_DEVICES "/sys/bus/event_source/devices/"
#define GG_PERF_FIX "sudo sysctl kernel.perf_event_paranoid=0"
#define GG_PERF_REASON "it covers all programs, and such perf events need CAP_PERFMON"

struct gg_pmu {
    struct gg_io *io;
    char name[48];
    uint32_t type;
    int cpu;
};

struct gg_perf_count {
    uint64_t count;
    uint64_t enabled_ns;
};

bool gg_pmu_find(struct gg_pmu *pmu, struct gg_io *io, const char *name);
/* The number after the first `mark` in one of the PMU's files: "config=0x1000", "config:20-27". */
bool gg_pmu_read_number(const struct gg_pmu *pmu, const char *file, char mark, uint64_t *number);
/* Returns a descriptor for gg_io_close. */
int gg_pmu_open_event(const struct gg_pmu *pmu, uint64_t event);
bool gg_pmu_read_event(const struct gg_pmu *pmu, uint64_t event, int file,
                       struct gg_perf_count *count);

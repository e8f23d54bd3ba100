/* NVML's calls about processes, for sources whose state begins with struct gg_nvml_process_calls.
 */
#pragma once

#include "backends/nvidia/nvml.h"

#define GG_NVML_MAX_PROCESSES 1024
/* Graphics and compute. A process may be in both, each time with all its memory. */
#define GG_NVML_PROCESS_LISTS 2

struct gg_nvml_process_calls {
    struct gg_nvml nvml; /* must be first: see nvml.h */
    bool uses_newer_call;
    uint64_t base_us;  /* the samples in the reply are those after this time */
    uint64_t since_us; /* the newest sample seen; 0 for none */
    size_t count;      /* in the reply, which each fetch replaces */
    union {
        struct gg_nvml_process processes[GG_NVML_MAX_PROCESSES];
        struct gg_nvml_process_sample samples[GG_NVML_MAX_PROCESSES];
        struct gg_nvml_process_usage usages[GG_NVML_MAX_PROCESSES];
    } reply;
};

/* NaN when unknown. NVML omits idle processes, so the 0% of a process without samples holds only
 * if NVML lists that process. */
struct gg_nvml_load {
    double load_pct;
    double video_pct;
    bool has_samples;
};

/* Like gg_nvml_attach, but also fails where NVML's process ids are not ours. */
bool gg_nvml_attach_for_processes(struct gg_source *source);
void gg_nvml_detach_from_processes(struct gg_source *source);

/* Fills in reply.processes, and returns NVML's status. */
int gg_nvml_fetch_processes(struct gg_nvml_process_calls *calls, size_t list);
/* NaN when unknown. */
double gg_nvml_process_bytes(const struct gg_nvml_process *process);

/* Fetches the samples since the last such call, and returns NVML's status. Having none is no
 * failure. */
int gg_nvml_fetch_loads(struct gg_nvml_process_calls *calls);
/* Valid until the next fetch. */
struct gg_nvml_load gg_nvml_load_of(const struct gg_nvml_process_calls *calls, uint32_t pid);

/* The game's own load and memory. These are NVML's slowest calls, at about 5 ms. */
#include "backends/nvidia/process-calls.h"

#include <math.h>

enum {
    LOAD,
    VIDEO,
    MEMORY,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [LOAD] = {"nvml.game_load_pct", GG_LEVEL, GG_SECOND},
    [VIDEO] = {"nvml.game_video_pct", GG_LEVEL, GG_SECOND},
    [MEMORY] = {"nvml.game_vram_bytes", GG_LEVEL, 0},
};

struct nvml_process_state {
    struct gg_nvml_process_calls calls; /* must be first: see nvml.h */
    bool was_listed;
};

static void mark_unlisted(struct gg_source *source, size_t counter)
{
    gg_source_absent(source, counter, GPUGAUGE_GAP, NULL,
                     "NVML does not list the game among this GPU's processes");
}

static void read_memory(struct gg_source *source)
{
    struct nvml_process_state *state = source->state;
    for (size_t list = 0; list < GG_NVML_PROCESS_LISTS; list++) {
        int status = gg_nvml_fetch_processes(&state->calls, list);
        if (status != GG_NVML_SUCCESS) {
            gg_nvml_report_failure(source, MEMORY, status, "memory per process");
            return;
        }
        for (size_t i = 0; i < state->calls.count; i++) {
            const struct gg_nvml_process *process = &state->calls.reply.processes[i];
            if (process->pid != (uint32_t)source->pid)
                continue;
            state->was_listed = true;
            if (isnan(gg_nvml_process_bytes(process)))
                gg_nvml_report_failure(source, MEMORY, GG_NVML_NOT_SUPPORTED, "memory per process");
            else
                gg_source_set(source, MEMORY, gg_nvml_process_bytes(process));
            return;
        }
    }
    state->was_listed = false;
    mark_unlisted(source, MEMORY);
}

static void read_load(struct gg_source *source)
{
    struct nvml_process_state *state = source->state;
    int status = gg_nvml_fetch_loads(&state->calls);
    struct gg_nvml_load load = gg_nvml_load_of(&state->calls, (uint32_t)source->pid);
    for (size_t counter = LOAD; counter <= VIDEO; counter++) {
        if (status != GG_NVML_SUCCESS)
            gg_nvml_report_failure(source, counter, status, "load per process");
        else if (!load.has_samples && !state->was_listed)
            mark_unlisted(source, counter);
        else if (isnan(load.load_pct))
            gg_source_absent(source, counter, GPUGAUGE_NOT_SAMPLED, NULL, "NVML has no new sample");
        else
            gg_source_set(source, counter, counter == LOAD ? load.load_pct : load.video_pct);
        /* In open, offer the counter even if there is no sample yet. */
        if (state->was_listed && status == GG_NVML_SUCCESS)
            gg_source_offer(source, counter);
    }
}

static void open_process(struct gg_source *source)
{
    if (!gg_nvml_attach_for_processes(source))
        return;
    read_memory(source);
    read_load(source);
    ((struct nvml_process_state *)source->state)->calls.nvml.spent_ns = 0;
}

static void read_process(struct gg_source *source)
{
    const struct nvml_process_state *state = source->state;
    if (!gg_nvml_attach_for_processes(source))
        return;
    if (gg_source_wants(source, MEMORY) || !state->was_listed)
        read_memory(source);
    if (gg_source_wants(source, LOAD) || gg_source_wants(source, VIDEO))
        read_load(source);
    gg_nvml_adjust_period(source);
}

const struct gg_source_type gg_nvml_process_source = {
    .name = "nvml-process",
    .verified = GG_NVML_VERIFIED,
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = GG_SECOND,
    .min_period_ns = 500 * GG_MILLISECOND,
    .needs_gpu = true,
    .needs_process = true,
    .wakes_gpu = true,
    .applies = gg_nvml_applies,
    .state_size = sizeof(struct nvml_process_state),
    .open = open_process,
    .read = read_process,
    .suspend = gg_nvml_detach_from_processes,
    .close = gg_nvml_detach_from_processes,
};

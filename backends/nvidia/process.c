/* The game's own load and memory. These are NVML's slowest calls, at about 5 ms. */
#include "backends/nvidia/nvml.h"

#define MOST_PROCESSES 1024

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

struct state {
    struct gg_nvml nvml; /* first */
    bool was_listed;
    bool uses_newer_call;
    uint64_t since_us; /* the newest sample seen; 0 for none */
    union {
        struct gg_nvml_process processes[MOST_PROCESSES];
        struct gg_nvml_process_sample samples[MOST_PROCESSES];
        struct gg_nvml_process_usage usages[MOST_PROCESSES];
    } reply;
};

static int invoke_list(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    uint32_t count = MOST_PROCESSES;
    int status = ((gg_nvml_get_two *)function)(device, &count, call->reply);
    call->size = GG_MIN(count, MOST_PROCESSES) * sizeof(struct gg_nvml_process);
    return status;
}

static int invoke_samples(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct state *state = call->context;
    uint32_t count = MOST_PROCESSES;
    int status = ((gg_nvml_get_since *)function)(device, call->reply, &count, state->since_us);
    call->size = GG_MIN(count, MOST_PROCESSES) * sizeof(struct gg_nvml_process_sample);
    return status;
}

static int invoke_usages(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct state *state = call->context;
    struct gg_nvml_processes_usage request = {GG_NVML_VERSIONED(struct gg_nvml_processes_usage, 1),
                                              MOST_PROCESSES, state->since_us, call->reply};
    int status = ((gg_nvml_get *)function)(device, &request);
    call->size = GG_MIN(request.count, MOST_PROCESSES) * sizeof(struct gg_nvml_process_usage);
    return status;
}

static int ask(struct state *state, struct gg_nvml_call *call)
{
    memset(&state->reply, 0, sizeof state->reply);
    call->context = state;
    call->reply = &state->reply;
    call->size = sizeof state->reply;
    return gg_nvml_call(&state->nvml, call);
}

/* NVML gives the host's process numbers, which a container's do not match. */
static void say_unlisted(struct gg_source *source, size_t counter)
{
    gg_source_absent(source, counter, GPUGAUGE_GAP, "in a container, use --pid=host",
                     "NVML does not list the game among this GPU's processes");
}

/* The _v3 calls changed their layout in some 535 drivers. */
static void read_memory(struct gg_source *source)
{
    static const char *const lists[] = {"nvmlDeviceGetGraphicsRunningProcesses_v2",
                                        "nvmlDeviceGetComputeRunningProcesses_v2"};
    struct state *state = source->state;
    for (size_t i = 0; i < GG_COUNT(lists); i++) {
        struct gg_nvml_call call = {lists[i], .invoke = invoke_list};
        int status = ask(state, &call);
        if (status != GG_NVML_SUCCESS) {
            gg_nvml_explain(source, MEMORY, status, "memory per process");
            return;
        }
        for (size_t j = 0; j < GG_MIN(call.size / sizeof *state->reply.processes, MOST_PROCESSES);
             j++) {
            const struct gg_nvml_process *process = &state->reply.processes[j];
            if (process->pid != (uint32_t)source->pid)
                continue;
            state->was_listed = true;
            if (process->bytes == UINT64_MAX)
                gg_nvml_explain(source, MEMORY, GG_NVML_NOT_SUPPORTED, "memory per process");
            else
                gg_source_set(source, MEMORY, (double)process->bytes);
            return;
        }
    }
    state->was_listed = false;
    say_unlisted(source, MEMORY);
}

static int ask_for_samples(struct state *state, size_t *count)
{
    struct gg_nvml_call call = {"nvmlDeviceGetProcessUtilization", .invoke = invoke_samples};
    int status = state->uses_newer_call ? GG_NVML_NOT_SUPPORTED : ask(state, &call);
    *count = GG_MIN(call.size / sizeof *state->reply.samples, MOST_PROCESSES);
    if (!gg_nvml_lacks(status))
        return status;
    /* Blackwell answers only this one. */
    call = (struct gg_nvml_call){"nvmlDeviceGetProcessesUtilizationInfo", .invoke = invoke_usages};
    int newer_status = ask(state, &call);
    *count = call.size / sizeof *state->reply.usages;
    state->uses_newer_call = !gg_nvml_lacks(newer_status);
    return state->uses_newer_call ? newer_status : status;
}

static struct gg_nvml_process_sample sample_at(const struct state *state, size_t index)
{
    if (!state->uses_newer_call)
        return state->reply.samples[index];
    const struct gg_nvml_process_usage *usage = &state->reply.usages[index];
    return (struct gg_nvml_process_sample){usage->pid,    usage->time_us, usage->sm,
                                           usage->memory, usage->encoder, usage->decoder};
}

static void read_load(struct gg_source *source)
{
    struct state *state = source->state;
    size_t count;
    int status = ask_for_samples(state, &count);
    /* The first answer reaches back for as long as the driver remembers. */
    bool has_base = state->since_us != 0;
    double sums[MEMORY] = {0};
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        struct gg_nvml_process_sample sample = sample_at(state, i);
        state->since_us = GG_MAX(state->since_us, sample.time_us);
        if (sample.pid == (uint32_t)source->pid) {
            sums[LOAD] += sample.sm;
            sums[VIDEO] += GG_MAX(sample.encoder, sample.decoder);
            own++;
        }
    }
    for (size_t counter = LOAD; counter <= VIDEO; counter++) {
        /* An idle process is left out, so only one that NVML knows may be called idle. */
        double mean = own ? sums[counter] / (double)own : 0;
        if (status != GG_NVML_SUCCESS && status != GG_NVML_NOT_FOUND)
            gg_nvml_explain(source, counter, status, "load per process");
        else if (!own && !state->was_listed)
            say_unlisted(source, counter);
        else if (count == 0 || !has_base || mean > 100)
            gg_source_absent(source, counter, GPUGAUGE_NOT_SAMPLED, NULL, "NVML has no new sample");
        else
            gg_source_set(source, counter, mean);
        /* In open, having no sample yet is no reason against it. */
        if (state->was_listed && (status == GG_NVML_SUCCESS || status == GG_NVML_NOT_FOUND))
            gg_source_offer(source, counter);
    }
}

static void open_process(struct gg_source *source)
{
    if (!gg_nvml_attach(source))
        return;
    read_memory(source);
    read_load(source);
    ((struct state *)source->state)->nvml.spent_ns = 0;
}

static void read_process(struct gg_source *source)
{
    const struct state *state = source->state;
    if (!gg_nvml_attach(source))
        return;
    if (gg_source_wants(source, MEMORY) || !state->was_listed)
        read_memory(source);
    if (gg_source_wants(source, LOAD) || gg_source_wants(source, VIDEO))
        read_load(source);
    gg_nvml_pace(source);
}

static void rest_process(struct gg_source *source)
{
    ((struct state *)source->state)->since_us = 0;
    gg_nvml_detach(source);
}

const struct gg_source_type gg_nvml_process_source = {
    .name = "nvml-process",
    .verified = GG_NVML_VERIFIED,
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = GG_SECOND,
    .shortest_period_ns = 500 * GG_MILLISECOND,
    .needs_gpu = true,
    .needs_process = true,
    .wakes_gpu = true,
    .applies = gg_nvml_applies,
    .state_size = sizeof(struct state),
    .open = open_process,
    .read = read_process,
    .rest = rest_process,
    .close = rest_process,
};

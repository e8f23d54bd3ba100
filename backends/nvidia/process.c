/* The game's own load and memory. These are NVML's slowest calls, at about 5 ms. */
#include "backends/nvidia/nvml.h"

#define MAX_PROCESSES 1024
/* The kernel's PROC_PID_INIT_INO. */
#define HOST_NAMESPACE "pid:[4026531836]"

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
    struct gg_nvml nvml; /* must be first: see nvml.h */
    bool was_listed;
    bool uses_newer_call;
    uint64_t since_us; /* the newest sample seen; 0 for none */
    union {
        struct gg_nvml_process processes[MAX_PROCESSES];
        struct gg_nvml_process_sample samples[MAX_PROCESSES];
        struct gg_nvml_process_usage usages[MAX_PROCESSES];
    } reply;
};

static int invoke_list(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    uint32_t count = MAX_PROCESSES;
    int status = ((gg_nvml_get_two *)function)(device, &count, call->reply);
    call->size = GG_MIN(count, MAX_PROCESSES) * sizeof(struct gg_nvml_process);
    return status;
}

static int invoke_samples(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct nvml_process_state *state = call->context;
    uint32_t count = MAX_PROCESSES;
    int status = ((gg_nvml_get_since *)function)(device, call->reply, &count, state->since_us);
    call->size = GG_MIN(count, MAX_PROCESSES) * sizeof(struct gg_nvml_process_sample);
    return status;
}

static int invoke_usages(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct nvml_process_state *state = call->context;
    struct gg_nvml_processes_usage request = {GG_NVML_VERSIONED(struct gg_nvml_processes_usage, 1),
                                              MAX_PROCESSES, state->since_us, call->reply};
    int status = ((gg_nvml_get *)function)(device, &request);
    call->size = GG_MIN(request.count, MAX_PROCESSES) * sizeof(struct gg_nvml_process_usage);
    return status;
}

static int call_with_reply(struct nvml_process_state *state, struct gg_nvml_call *call)
{
    memset(&state->reply, 0, sizeof state->reply);
    call->context = state;
    call->reply = &state->reply;
    call->size = sizeof state->reply;
    return gg_nvml_call(&state->nvml, call);
}

static void mark_unlisted(struct gg_source *source, size_t counter)
{
    gg_source_absent(source, counter, GPUGAUGE_GAP, NULL,
                     "NVML does not list the game among this GPU's processes");
}

/* The _v3 calls changed their layout in some 535 drivers. */
static void read_memory(struct gg_source *source)
{
    static const char *const lists[] = {"nvmlDeviceGetGraphicsRunningProcesses_v2",
                                        "nvmlDeviceGetComputeRunningProcesses_v2"};
    struct nvml_process_state *state = source->state;
    for (size_t i = 0; i < GG_COUNT(lists); i++) {
        struct gg_nvml_call call = {lists[i], .invoke = invoke_list};
        int status = call_with_reply(state, &call);
        if (status != GG_NVML_SUCCESS) {
            gg_nvml_report_failure(source, MEMORY, status, "memory per process");
            return;
        }
        for (size_t j = 0; j < GG_MIN(call.size / sizeof *state->reply.processes, MAX_PROCESSES);
             j++) {
            const struct gg_nvml_process *process = &state->reply.processes[j];
            if (process->pid != (uint32_t)source->pid)
                continue;
            state->was_listed = true;
            if (process->bytes == UINT64_MAX || process->bytes == 0)
                gg_nvml_report_failure(source, MEMORY, GG_NVML_NOT_SUPPORTED, "memory per process");
            else
                gg_source_set(source, MEMORY, (double)process->bytes);
            return;
        }
    }
    state->was_listed = false;
    mark_unlisted(source, MEMORY);
}

static int fetch_samples(struct nvml_process_state *state, size_t *count)
{
    struct gg_nvml_call call = {"nvmlDeviceGetProcessUtilization", .invoke = invoke_samples};
    int status = state->uses_newer_call ? GG_NVML_NOT_SUPPORTED : call_with_reply(state, &call);
    *count = GG_MIN(call.size / sizeof *state->reply.samples, MAX_PROCESSES);
    if (!gg_nvml_is_unsupported(status))
        return status;
    /* Blackwell supports only this newer call. */
    call = (struct gg_nvml_call){"nvmlDeviceGetProcessesUtilizationInfo", .invoke = invoke_usages};
    int newer_status = call_with_reply(state, &call);
    *count = call.size / sizeof *state->reply.usages;
    state->uses_newer_call = !gg_nvml_is_unsupported(newer_status);
    return state->uses_newer_call ? newer_status : status;
}

static struct gg_nvml_process_sample sample_at(const struct nvml_process_state *state, size_t index)
{
    if (!state->uses_newer_call)
        return state->reply.samples[index];
    const struct gg_nvml_process_usage *usage = &state->reply.usages[index];
    return (struct gg_nvml_process_sample){usage->pid,    usage->time_us, usage->sm,
                                           usage->memory, usage->encoder, usage->decoder};
}

/* Some drivers pad their reply with stale entries. */
static bool is_valid(const struct gg_nvml_process_sample *sample, uint64_t since_us)
{
    return sample->pid != 0 && sample->time_us > since_us && sample->sm <= 100 &&
           sample->encoder <= 100 && sample->decoder <= 100;
}

static void read_load(struct gg_source *source)
{
    struct nvml_process_state *state = source->state;
    size_t count;
    int status = fetch_samples(state, &count);
    /* Without an earlier timestamp the reply includes old samples, so it is only a baseline. */
    uint64_t base_us = state->since_us;
    state->since_us = 0;
    double sums[MEMORY] = {0};
    size_t own = 0;
    bool own_is_invalid = false;
    for (size_t i = 0; i < count; i++) {
        struct gg_nvml_process_sample sample = sample_at(state, i);
        if (!is_valid(&sample, base_us)) {
            own_is_invalid |= sample.pid == (uint32_t)source->pid;
            continue;
        }
        state->since_us = GG_MAX(state->since_us, sample.time_us);
        if (sample.pid == (uint32_t)source->pid) {
            sums[LOAD] += sample.sm;
            sums[VIDEO] += GG_MAX(sample.encoder, sample.decoder);
            own++;
        }
    }
    for (size_t counter = LOAD; counter <= VIDEO; counter++) {
        /* NVML omits idle processes, so no sample means 0% only if NVML lists the game. */
        double mean = own ? sums[counter] / (double)own : 0;
        if (status != GG_NVML_SUCCESS && status != GG_NVML_NOT_FOUND)
            gg_nvml_report_failure(source, counter, status, "load per process");
        else if (!own && !state->was_listed)
            mark_unlisted(source, counter);
        else if (!state->since_us || !base_us || (!own && own_is_invalid))
            gg_source_absent(source, counter, GPUGAUGE_NOT_SAMPLED, NULL, "NVML has no new sample");
        else
            gg_source_set(source, counter, mean);
        /* In open, offer the counter even if there is no sample yet. */
        if (state->was_listed && (status == GG_NVML_SUCCESS || status == GG_NVML_NOT_FOUND))
            gg_source_offer(source, counter);
    }
}

/* NVML reports load by the host's pids, and memory by the host's or the container's, depending on
 * the driver's version. In a container, a busy game would thus look idle, or be confused with one
 * of the host's processes. */
static bool check_namespace(struct gg_source *source)
{
    char name[64];
    if (source->io->root || !gg_io_read_link(source->io, name, sizeof name, "/proc/self/ns/pid") ||
        strcmp(name, HOST_NAMESPACE) == 0)
        return true;
    gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED,
                     "start the container with --pid=host",
                     "NVML knows processes by their numbers on the host, which a container hides");
    return false;
}

static void open_process(struct gg_source *source)
{
    if (!check_namespace(source) || !gg_nvml_attach(source))
        return;
    read_memory(source);
    read_load(source);
    ((struct nvml_process_state *)source->state)->nvml.spent_ns = 0;
}

static void read_process(struct gg_source *source)
{
    const struct nvml_process_state *state = source->state;
    if (!check_namespace(source) || !gg_nvml_attach(source))
        return;
    if (gg_source_wants(source, MEMORY) || !state->was_listed)
        read_memory(source);
    if (gg_source_wants(source, LOAD) || gg_source_wants(source, VIDEO))
        read_load(source);
    gg_nvml_adjust_period(source);
}

static void suspend_process(struct gg_source *source)
{
    ((struct nvml_process_state *)source->state)->since_us = 0;
    gg_nvml_detach(source);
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
    .suspend = suspend_process,
    .close = suspend_process,
};

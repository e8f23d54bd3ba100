#include "backends/nvidia/process-calls.h"

#include <math.h>

/* The kernel's PROC_PID_INIT_INO. */
#define HOST_NAMESPACE "pid:[4026531836]"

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

bool gg_nvml_attach_for_processes(struct gg_source *source)
{
    return check_namespace(source) && gg_nvml_attach(source);
}

void gg_nvml_detach_from_processes(struct gg_source *source)
{
    ((struct gg_nvml_process_calls *)source->state)->since_us = 0;
    gg_nvml_detach(source);
}

static int invoke_list(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    uint32_t count = GG_NVML_MAX_PROCESSES;
    int status = ((gg_nvml_get_two *)function)(device, &count, call->reply);
    call->size = GG_MIN(count, GG_NVML_MAX_PROCESSES) * sizeof(struct gg_nvml_process);
    return status;
}

static int invoke_samples(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct gg_nvml_process_calls *calls = call->context;
    uint32_t count = GG_NVML_MAX_PROCESSES;
    int status = ((gg_nvml_get_since *)function)(device, call->reply, &count, calls->since_us);
    call->size = GG_MIN(count, GG_NVML_MAX_PROCESSES) * sizeof(struct gg_nvml_process_sample);
    return status;
}

static int invoke_usages(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    const struct gg_nvml_process_calls *calls = call->context;
    struct gg_nvml_processes_usage request = {GG_NVML_VERSIONED(struct gg_nvml_processes_usage, 1),
                                              GG_NVML_MAX_PROCESSES, calls->since_us, call->reply};
    int status = ((gg_nvml_get *)function)(device, &request);
    call->size =
        GG_MIN(request.count, GG_NVML_MAX_PROCESSES) * sizeof(struct gg_nvml_process_usage);
    return status;
}

static int call_with_reply(struct gg_nvml_process_calls *calls, struct gg_nvml_call *call)
{
    memset(&calls->reply, 0, sizeof calls->reply);
    call->context = calls;
    call->reply = &calls->reply;
    call->size = sizeof calls->reply;
    return gg_nvml_call(&calls->nvml, call);
}

int gg_nvml_fetch_processes(struct gg_nvml_process_calls *calls, size_t list)
{
    /* The _v3 calls changed their layout in some 535 drivers. */
    static const char *const symbols[GG_NVML_PROCESS_LISTS] = {
        "nvmlDeviceGetGraphicsRunningProcesses_v2", "nvmlDeviceGetComputeRunningProcesses_v2"};
    struct gg_nvml_call call = {symbols[list], .invoke = invoke_list};
    int status = call_with_reply(calls, &call);
    calls->count = GG_MIN(call.size / sizeof *calls->reply.processes, GG_NVML_MAX_PROCESSES);
    return status;
}

double gg_nvml_process_bytes(const struct gg_nvml_process *process)
{
    return process->bytes == UINT64_MAX || process->bytes == 0 ? NAN : (double)process->bytes;
}

static int fetch_samples(struct gg_nvml_process_calls *calls)
{
    struct gg_nvml_call call = {"nvmlDeviceGetProcessUtilization", .invoke = invoke_samples};
    int status = calls->uses_newer_call ? GG_NVML_NOT_SUPPORTED : call_with_reply(calls, &call);
    calls->count = GG_MIN(call.size / sizeof *calls->reply.samples, GG_NVML_MAX_PROCESSES);
    if (!gg_nvml_is_unsupported(status))
        return status;
    /* Blackwell supports only this newer call. */
    call = (struct gg_nvml_call){"nvmlDeviceGetProcessesUtilizationInfo", .invoke = invoke_usages};
    int newer_status = call_with_reply(calls, &call);
    calls->count = call.size / sizeof *calls->reply.usages;
    calls->uses_newer_call = !gg_nvml_is_unsupported(newer_status);
    return calls->uses_newer_call ? newer_status : status;
}

static struct gg_nvml_process_sample sample_at(const struct gg_nvml_process_calls *calls,
                                               size_t index)
{
    if (!calls->uses_newer_call)
        return calls->reply.samples[index];
    const struct gg_nvml_process_usage *usage = &calls->reply.usages[index];
    return (struct gg_nvml_process_sample){usage->pid,    usage->time_us, usage->sm,
                                           usage->memory, usage->encoder, usage->decoder};
}

/* Some drivers pad their reply with stale entries. */
static bool is_valid(const struct gg_nvml_process_sample *sample, uint64_t since_us)
{
    return sample->pid != 0 && sample->time_us > since_us && sample->sm <= 100 &&
           sample->encoder <= 100 && sample->decoder <= 100;
}

int gg_nvml_fetch_loads(struct gg_nvml_process_calls *calls)
{
    int status = fetch_samples(calls);
    calls->base_us = calls->since_us;
    calls->since_us = 0;
    for (size_t i = 0; i < calls->count; i++) {
        struct gg_nvml_process_sample sample = sample_at(calls, i);
        if (is_valid(&sample, calls->base_us))
            calls->since_us = GG_MAX(calls->since_us, sample.time_us);
    }
    return status == GG_NVML_NOT_FOUND ? GG_NVML_SUCCESS : status;
}

struct gg_nvml_load gg_nvml_load_of(const struct gg_nvml_process_calls *calls, uint32_t pid)
{
    double load = 0, video = 0;
    size_t valid = 0, invalid = 0;
    for (size_t i = 0; i < calls->count; i++) {
        struct gg_nvml_process_sample sample = sample_at(calls, i);
        if (sample.pid != pid)
            continue;
        if (!is_valid(&sample, calls->base_us)) {
            invalid++;
            continue;
        }
        load += sample.sm;
        video += GG_MAX(sample.encoder, sample.decoder);
        valid++;
    }
    /* Without an earlier timestamp the reply includes old samples, so it is only a baseline. */
    bool is_known = calls->base_us && calls->since_us && (valid || !invalid);
    double divisor = is_known ? (double)GG_MAX(valid, 1) : NAN;
    return (struct gg_nvml_load){load / divisor, video / divisor, valid > 0};
}

#include "backends/nvidia/nvml.h"

#include "common/base/text.h"

#include <dlfcn.h>
#include <errno.h>

/* An NVML status passes through gg_io as errno, offset by this. */
#define ERRNO_BASE 10000
/* NVML calls take locks that the game needs, so they may use at most 1/50 of a source's time. */
#define PERIOD_PER_CALL_TIME 50
#define MAX_PERIOD_NS (10 * GG_SECOND)

typedef void any_function(void);

static any_function *find(const struct gg_nvml *nvml, const char *symbol)
{
    return nvml->library ? (any_function *)dlsym(nvml->library, symbol) : NULL;
}

static ssize_t to_io_result(int status, size_t length)
{
    errno = ERRNO_BASE + (status > 0 && status < 2 * GG_NVML_UNKNOWN ? status : GG_NVML_UNKNOWN);
    return status == GG_NVML_SUCCESS ? (ssize_t)length : -1;
}

static int status_of(ssize_t io_result)
{
    if (io_result >= 0)
        return GG_NVML_SUCCESS;
    if (errno > ERRNO_BASE)
        return errno - ERRNO_BASE;
    return errno == ENODEV ? GG_NVML_IS_ROOTED : GG_NVML_NO_DATA;
}

static int load_and_init(struct gg_nvml *nvml)
{
    /* NVML may leave threads and exit handlers behind, so it is never unloaded. */
    nvml->library = dlopen(GG_NVML_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!nvml->library) {
        bool is_missing = gg_starts_with(dlerror(), GG_NVML_LIBRARY ": cannot open");
        return is_missing ? GG_NVML_LIBRARY_NOT_FOUND : GG_NVML_IS_UNLOADABLE;
    }
    /* Detect the CUDA toolkit's stub by this call: any other makes it print to standard output. */
    gg_nvml_error_string *describe = (gg_nvml_error_string *)find(nvml, "nvmlErrorString");
    const char *success = describe ? describe(GG_NVML_SUCCESS) : NULL;
    if (success && strstr(success, "stub"))
        return GG_NVML_IS_STUB;
    gg_nvml_plain *init = (gg_nvml_plain *)find(nvml, "nvmlInit_v2");
    return init && find(nvml, "nvmlShutdown") ? init() : GG_NVML_IS_UNLOADABLE;
}

static ssize_t run_start(void *context, void *reply, size_t size)
{
    (void)reply, (void)size;
    struct gg_nvml *nvml = context;
    int status = load_and_init(nvml);
    if (status != GG_NVML_SUCCESS && nvml->library) {
        dlclose(nvml->library);
        nvml->library = NULL;
    }
    return to_io_result(status, 0);
}

int gg_nvml_start(struct gg_nvml *nvml)
{
    int status = status_of(gg_io_query(nvml->io, run_start, nvml, NULL, 0, "nvmlInit_v2"));
    nvml->is_started = status == GG_NVML_SUCCESS;
    return status;
}

void gg_nvml_stop(struct gg_nvml *nvml)
{
    /* A replay has no library. */
    if (nvml->library) {
        ((gg_nvml_plain *)find(nvml, "nvmlShutdown"))();
        dlclose(nvml->library);
    }
    nvml->library = NULL;
    nvml->is_started = false;
}

struct pending_call {
    struct gg_nvml *nvml;
    struct gg_nvml_call *call;
};

static ssize_t run_call(void *context, void *reply, size_t size)
{
    (void)reply, (void)size;
    const struct pending_call *pending = context;
    struct gg_nvml_call *call = pending->call;
    any_function *function = find(pending->nvml, call->symbol);
    int status =
        function ? call->invoke(call, function, pending->nvml->device) : GG_NVML_FUNCTION_NOT_FOUND;
    return to_io_result(status, call->size);
}

int gg_nvml_call(struct gg_nvml *nvml, struct gg_nvml_call *call)
{
    if (nvml->fatal_status)
        return nvml->fatal_status;
    uint64_t begin_ns = gg_io_now_ns(nvml->io);
    ssize_t length =
        gg_io_query(nvml->io, run_call, &(struct pending_call){nvml, call}, call->reply, call->size,
                    "%s %llu", call->symbol, (unsigned long long)call->number);
    int status = status_of(length);
    nvml->spent_ns += gg_io_now_ns(nvml->io) - begin_ns;
    call->size = length < 0 ? 0 : (size_t)length;
    if (status == GG_NVML_GPU_IS_LOST || status == GG_NVML_RESET_REQUIRED)
        nvml->fatal_status = status;
    return status;
}

int gg_nvml_invoke_reply(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get *)function)(device, call->reply);
}

int gg_nvml_invoke_number(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get_by_number *)function)(device, (uint32_t)call->number, call->reply);
}

bool gg_nvml_is_unsupported(int status)
{
    return status == GG_NVML_NOT_SUPPORTED || status == GG_NVML_FUNCTION_NOT_FOUND ||
           status == GG_NVML_ARGUMENT_VERSION_MISMATCH || status == GG_NVML_DEPRECATED ||
           status == GG_NVML_INVALID_ARGUMENT;
}

bool gg_nvml_is_denied(int status)
{
    return status == GG_NVML_NO_PERMISSION || status == GG_NVML_OPERATING_SYSTEM;
}

bool gg_nvml_applies(const struct gpugauge_gpu *gpu)
{
    return gpu->vendor_id == GG_VENDOR_NVIDIA;
}

static int invoke_handle(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    const struct gg_source *source = call->context;
    struct gg_nvml *nvml = source->state;
    return ((gg_nvml_get *)function)((void *)source->gpu->pci_address, &nvml->device);
}

static int start_on_gpu(struct gg_source *source)
{
    struct gg_nvml *nvml = source->state;
    nvml->io = source->io;
    int status = gg_nvml_start(nvml);
    if (status != GG_NVML_SUCCESS)
        return status;
    status = gg_nvml_call(nvml, &(struct gg_nvml_call){"nvmlDeviceGetHandleByPciBusId_v2",
                                                       invoke_handle, .context = source});
    nvml->spent_ns = 0;
    return status == GG_NVML_NOT_FOUND || status == GG_NVML_INVALID_ARGUMENT
               ? GG_NVML_IS_UNKNOWN_GPU
               : status;
}

bool gg_nvml_attach(struct gg_source *source)
{
    const char *driver = source->gpu->driver;
    if (strcmp(driver, "nvidia") != 0) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, GG_NVIDIA_DRIVER_FIX,
                         GG_NVIDIA_DRIVER_REASON, *driver ? driver : "none");
        return false;
    }
    struct gg_nvml *nvml = source->state;
    int status = nvml->fatal_status;
    if (!status && !nvml->is_started)
        status = start_on_gpu(source);
    if (status == GG_NVML_SUCCESS)
        return true;
    gg_nvml_stop(nvml);
    gg_nvml_report_start_failure(source, status);
    source->period_ns = MAX_PERIOD_NS;
    return false;
}

void gg_nvml_detach(struct gg_source *source)
{
    gg_nvml_stop(source->state);
}

void gg_nvml_adjust_period(struct gg_source *source)
{
    struct gg_nvml *nvml = source->state;
    /* Use the faster of the last two reads, since one slow read may be due to preemption. */
    uint64_t spent_ns = GG_MIN(GG_MIN(nvml->spent_ns, nvml->last_spent_ns), GG_SECOND);
    source->period_ns =
        GG_MAX(source->type->period_ns, GG_MIN(PERIOD_PER_CALL_TIME * spent_ns, MAX_PERIOD_NS));
    nvml->last_spent_ns = nvml->spent_ns;
    nvml->spent_ns = 0;
}

/* A session with NVML, which is loaded at run time. Every call goes through gg_io, so that it can
 * be recorded. */
#pragma once

#include "backends/core/source.h"
#include "backends/nvidia/abi.h"

#define GG_NVML_VERIFIED "NVIDIA's header and our fake NVML; never run on hardware"
#define GG_NVIDIA_DRIVER_REASON "this needs NVIDIA's own driver, and the GPU is bound to %s"
#define GG_NVIDIA_DRIVER_FIX "use NVIDIA's own driver"

/* Statuses of our own, beside NVML's. */
enum {
    GG_NVML_IS_STUB = 1001,
    GG_NVML_IS_ROOTED,
    GG_NVML_IS_UNLOADABLE,
    GG_NVML_IS_UNKNOWN_GPU
};

struct gg_nvml {
    struct gg_io *io;
    void *library;
    void *device;
    bool is_started;
    int fatal_status;  /* once set, NVML is not called again */
    uint64_t spent_ns; /* in calls, since the last gg_nvml_adjust_period */
    uint64_t last_spent_ns;
};

struct gg_nvml_call {
    const char *symbol;
    /* Calls `function`, and returns its status. May reduce `size` to the reply's real length. */
    int (*invoke)(struct gg_nvml_call *call, void (*function)(void), void *device);
    uint64_t number;
    void *context;
    void *reply;
    size_t size;
};

/* The common values of `invoke`, for f(device, reply) and f(device, number, reply). */
int gg_nvml_invoke_reply(struct gg_nvml_call *call, void (*function)(void), void *device);
int gg_nvml_invoke_number(struct gg_nvml_call *call, void (*function)(void), void *device);

/* These return an NVML status. nvmlInit is reference-counted, so each source starts NVML itself. */
int gg_nvml_start(struct gg_nvml *nvml);
int gg_nvml_call(struct gg_nvml *nvml, struct gg_nvml_call *call);
/* NVML keeps the GPU awake while it is started. */
void gg_nvml_stop(struct gg_nvml *nvml);
/* Whether the GPU or the driver lacks this call, so that an older variant is worth trying. */
bool gg_nvml_is_unsupported(int status);
/* Whether this one call was denied, although NVML itself has started. */
bool gg_nvml_is_denied(int status);

/* For sources whose state begins with a struct gg_nvml */

bool gg_nvml_applies(const struct gpugauge_gpu *gpu);
/* Starts NVML on the source's GPU, unless it is started. On failure, marks all counters absent. */
bool gg_nvml_attach(struct gg_source *source);
void gg_nvml_detach(struct gg_source *source);
void gg_nvml_report_start_failure(struct gg_source *source, int status);
/* Marks the counter absent, with a reason made of the status and `what` ("fan speed"). */
void gg_nvml_report_failure(struct gg_source *source, size_t counter, int status, const char *what);
/* Call at the end of each read. Lengthens the period while NVML's calls are slow. */
void gg_nvml_adjust_period(struct gg_source *source);

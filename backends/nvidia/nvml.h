/* A hold on NVML, which is loaded at run time. Every call goes through gg_io, so it can be
 * recorded. */
#pragma once

#include "backends/core/source.h"
#include "backends/nvidia/abi.h"

#define GG_NVML_VERIFIED "NVIDIA's header and our fake NVML; never run on hardware"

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
    int fatal_status;  /* after which it is not called again */
    uint64_t spent_ns; /* in calls, since the last gg_nvml_adjust_period */
    uint64_t last_spent_ns;
};

struct gg_nvml_call {
    const char *symbol;
    /* Calls `function`, and returns its status. It may shorten the reply. */
    int (*invoke)(struct gg_nvml_call *call, void (*function)(void), void *device);
    uint64_t number;
    void *context;
    void *reply;
    size_t size;
};

/* The usual values of `invoke`, named after what follows the device. */
int gg_nvml_invoke_reply(struct gg_nvml_call *call, void (*function)(void), void *device);
int gg_nvml_invoke_number(struct gg_nvml_call *call, void (*function)(void), void *device);

/* These return a status. NVML counts its starts, so each source has its own. */
int gg_nvml_start(struct gg_nvml *nvml);
int gg_nvml_call(struct gg_nvml *nvml, struct gg_nvml_call *call);
/* NVML keeps the GPU awake while it is started. */
void gg_nvml_stop(struct gg_nvml *nvml);
/* Whether an older call for the same thing is worth trying. */
bool gg_nvml_is_unsupported(int status);
/* Whether this one call is forbidden, where NVML itself has started. */
bool gg_nvml_is_denied(int status);

/* For sources whose state begins with a struct gg_nvml */

bool gg_nvml_applies(const struct gpugauge_gpu *gpu);
/* Starts NVML on the source's GPU if need be. Otherwise it has told the source why not. */
bool gg_nvml_attach(struct gg_source *source);
void gg_nvml_detach(struct gg_source *source);
void gg_nvml_report_start_failure(struct gg_source *source, int status);
/* Tells the source why `what` ("fan speed") is absent. */
void gg_nvml_report_failure(struct gg_source *source, size_t counter, int status, const char *what);
/* Ends a read, and lengthens the period while calls are slow. */
void gg_nvml_adjust_period(struct gg_source *source);

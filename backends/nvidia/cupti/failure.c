#include "backends/nvidia/cupti/failure.h"

#include "backends/nvidia/cupti/abi.h"

#include <stdarg.h>
#include <stdio.h>

#define BUSY "another profiler holds the GPU's counters"
#define CLOSE_IT "close Nsight or the other gpugauge, or run `dcgmi profile --pause`"
#define MISMATCH "this CUPTI does not work with this driver or GPU"
#define MATCH_THEM "install the CUPTI of the CUDA version that `nvidia-smi` shows"

static const struct {
    int result;
    enum gpugauge_status status;
    const char *reason;
    const char *fix;
} meanings[] = {
    {GG_CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, GPUGAUGE_PERMISSION,
     "NVIDIA's driver keeps its hardware counters for administrators",
     "put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in "
     "/etc/modprobe.d/nvidia-counters.conf, rebuild the initramfs and reboot"},
    {GG_CUPTI_ERROR_HARDWARE_BUSY, GPUGAUGE_IN_USE, BUSY, CLOSE_IT},
    {GG_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, GPUGAUGE_IN_USE, BUSY, CLOSE_IT},
    {GG_CUPTI_ERROR_NOT_INITIALIZED, GPUGAUGE_DRIVER_TOO_OLD, MISMATCH, MATCH_THEM},
    {GG_CUPTI_ERROR_NOT_COMPATIBLE, GPUGAUGE_DRIVER_TOO_OLD, MISMATCH, MATCH_THEM},
    {GG_CUPTI_ERROR_NOT_SUPPORTED, GPUGAUGE_DRIVER_TOO_OLD, MISMATCH, MATCH_THEM},
    {GG_CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, GPUGAUGE_PERMISSION,
     "the hypervisor does not allow profiling on this vGPU", "enable profiling for it on the host"},
    {GG_CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count on this vGPU", "pass the whole GPU through"},
    {GG_CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count on a GPU in MIG mode", "turn MIG off"},
    {GG_CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count on a GPU in SLI", "turn SLI off"},
    {GG_CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count on this GPU under WSL", ""},
    {GG_CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count under confidential computing", ""},
    {GG_CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED, GPUGAUGE_UNSUPPORTED,
     "CUPTI cannot count on a mining card (CMP)", ""},
};

bool gg_cupti_fail(struct gg_cupti_failure *failure, enum gpugauge_status status, const char *fix,
                   const char *reason, ...)
{
    *failure = (struct gg_cupti_failure){.status = status};
    snprintf(failure->fix, sizeof failure->fix, "%s", fix);
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(failure->reason, sizeof failure->reason, reason, arguments);
    va_end(arguments);
    return false;
}

bool gg_cupti_fail_call(struct gg_cupti_failure *failure, const char *call, int result)
{
    gg_cupti_fail(failure, GPUGAUGE_FAILED, "close any other profiler, and " MATCH_THEM,
                  "%s failed with error %d", call, result);
    for (size_t i = 0; i < GG_COUNT(meanings); i++) {
        if (meanings[i].result == result)
            gg_cupti_fail(failure, meanings[i].status, meanings[i].fix, "%s", meanings[i].reason);
    }
    failure->result = result;
    return false;
}

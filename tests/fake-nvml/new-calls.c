/* The calls that drivers after 470 added. */
#include "tests/fake-nvml/driver.h"

#include <stdlib.h>

/* The length of GPM's array in header 13.2. */
#define GPM_METRICS 333

CALL(nvmlDeviceGetMemoryInfo_v2, void *device, struct gg_nvml_memory_v2 *memory)
{
    ENTER(device);
    if (memory->version != (0x02000000 | sizeof *memory))
        return GG_NVML_ARGUMENT_VERSION_MISMATCH;
    *memory =
        (struct gg_nvml_memory_v2){memory->version, UINT64_C(16384) << 20, UINT64_C(384) << 20,
                                   UINT64_C(11000) << 20, UINT64_C(5000) << 20};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetTemperatureV, void *device, struct gg_nvml_temperature *temperature)
{
    ENTER(temperature->sensor == 0 ? device : NULL);
    temperature->celsius = (int32_t)fake_setting("temp_c", 61);
    return temperature->version == 0x0100000c ? GG_NVML_SUCCESS : GG_NVML_ARGUMENT_VERSION_MISMATCH;
}

CALL(nvmlDeviceGetFanSpeedRPM, void *device, struct gg_nvml_fan_speed *speed)
{
    ENTER(speed->fan == 0 ? device : NULL);
    speed->rpm = 1350;
    return speed->version == 0x0100000c ? GG_NVML_SUCCESS : GG_NVML_ARGUMENT_VERSION_MISMATCH;
}

CALL(nvmlDeviceGetCurrentClocksEventReasons, void *device, uint64_t *reasons)
{
    ENTER(device);
    *reasons = (uint64_t)fake_setting("reasons", 0);
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetProcessesUtilizationInfo, void *device, struct gg_nvml_processes_usage *usage)
{
    ENTER(device);
    if (usage->version != (0x01000000 | sizeof *usage))
        return GG_NVML_ARGUMENT_VERSION_MISMATCH;
    struct gg_nvml_process_sample samples[FAKE_SAMPLES];
    usage->count = fake_process_samples(samples, usage->since_us);
    for (uint32_t i = 0; i < usage->count; i++)
        usage->items[i] = (struct gg_nvml_process_usage){
            samples[i].time_us, samples[i].pid, samples[i].sm, .decoder = samples[i].decoder};
    return GG_NVML_SUCCESS;
}

CALL(nvmlGpmQueryDeviceSupport, void *device, struct gg_nvml_gpm_support *support)
{
    ENTER(support->version == 1 ? device : NULL);
    support->is_supported = (uint32_t)fake_setting("gpm", 0);
    return GG_NVML_SUCCESS;
}

/* A sample is the time at which it was taken. */
CALL(nvmlGpmSampleAlloc, uint64_t **sample)
{
    ENTER(&fake_device);
    *sample = calloc(1, sizeof **sample);
    return GG_NVML_SUCCESS;
}

CALL(nvmlGpmSampleFree, uint64_t *sample)
{
    int status = fake_enter(__func__, &fake_device);
    free(sample);
    return status;
}

CALL(nvmlGpmSampleGet, void *device, uint64_t *sample)
{
    ENTER(device);
    *sample = fake_now_us();
    return GG_NVML_SUCCESS;
}

/* Each metric's value is five times its id. FP64 (id 11) is unsupported. */
CALL(nvmlGpmMetricsGet, struct gg_nvml_gpm_request *request)
{
    ENTER(&fake_device);
    uint64_t earlier_us = *(uint64_t *)request->earlier;
    if (request->version != 1 || !earlier_us || *(uint64_t *)request->later <= earlier_us + 100000)
        return GG_NVML_INVALID_ARGUMENT;
    for (uint32_t i = 0; i < GPM_METRICS; i++) {
        struct gg_nvml_gpm_metric *metric = &request->metrics[i];
        metric->status =
            i >= request->count || metric->id == 11 ? GG_NVML_NOT_SUPPORTED : GG_NVML_SUCCESS;
        metric->value = 5 * metric->id;
    }
    return GG_NVML_SUCCESS;
}

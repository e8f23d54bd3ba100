/* The calls that every driver since 470 has. */
#include "tests/fake-nvml/driver.h"

#define READING(name, type, key, fallback)                                                         \
    CALL(name, void *device, void *reply)                                                          \
    {                                                                                              \
        ENTER(device);                                                                             \
        *(type *)reply = (type)fake_setting(key, fallback);                                        \
        return GG_NVML_SUCCESS;                                                                    \
    }

READING(nvmlDeviceGetPowerUsage, uint32_t, "mean_power_mw", 180500)
READING(nvmlDeviceGetEnforcedPowerLimit, uint32_t, "limit_mw", 320000)
READING(nvmlDeviceGetTotalEnergyConsumption, uint64_t, "energy_mj", 5e12)
READING(nvmlDeviceGetFanSpeed, uint32_t, "fan_pct", 45)
READING(nvmlDeviceGetPerformanceState, uint32_t, "pstate", 2)
READING(nvmlDeviceGetCurrentClocksThrottleReasons, uint64_t, "reasons", 0)
READING(nvmlDeviceGetCurrPcieLinkGeneration, uint32_t, "generation", 4)
READING(nvmlDeviceGetCurrPcieLinkWidth, uint32_t, "lanes", 16)

CALL(nvmlDeviceGetUtilizationRates, void *device, struct gg_nvml_utilization *rates)
{
    ENTER(device);
    *rates = (struct gg_nvml_utilization){(uint32_t)fake_setting("load_pct", 73), 31};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetMemoryInfo, void *device, struct gg_nvml_memory *memory)
{
    ENTER(device);
    *memory =
        (struct gg_nvml_memory){UINT64_C(16384) << 20, UINT64_C(11000) << 20, UINT64_C(5384) << 20};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetClockInfo, void *device, uint32_t type, uint32_t *mhz)
{
    const uint32_t clocks[] = {(uint32_t)fake_setting("clock_mhz", 2505), 2490, 11201, 1950};
    ENTER(type < 4 ? device : NULL);
    *mhz = clocks[type];
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetMaxClockInfo, void *device, uint32_t type, uint32_t *mhz)
{
    ENTER(device);
    *mhz = type == 0 ? 3105 : 1;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetTemperature, void *device, uint32_t sensor, uint32_t *celsius)
{
    ENTER(sensor == 0 ? device : NULL);
    *celsius = 60;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetPcieThroughput, void *device, uint32_t direction, uint32_t *kib_s)
{
    ENTER(device);
    *kib_s = direction == 0 ? 10240 : 204800;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetEncoderUtilization, void *device, uint32_t *percent, uint32_t *period_us)
{
    ENTER(device);
    *percent = 12;
    *period_us = 167000;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetDecoderUtilization, void *device, uint32_t *percent, uint32_t *period_us)
{
    ENTER(device);
    *percent = 8;
    *period_us = 167000;
    return GG_NVML_SUCCESS;
}

/* The call succeeds even where its fields do not. */
CALL(nvmlDeviceGetFieldValues, void *device, int count, struct gg_nvml_field *fields)
{
    ENTER(device);
    for (struct gg_nvml_field *field = fields; field < fields + count; field++) {
        double value = field->id == 186  ? fake_setting("power_mw", 201250)
                       : field->id == 82 ? fake_setting("memory_temp_c", 0)
                                         : -1;
        field->status = value < 0 || field->scope ? GG_NVML_NOT_SUPPORTED : GG_NVML_SUCCESS;
        field->type = GG_NVML_VALUE_TYPE_UNSIGNED_INT;
        field->value.u64 = UINT64_MAX;
        field->value.u32 = value < 0 ? 77 : (uint32_t)value;
    }
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetGraphicsRunningProcesses_v2, void *device, uint32_t *count,
     struct gg_nvml_process *list)
{
    ENTER(device);
    uint32_t room = *count;
    *count = 2;
    if (room < *count)
        return GG_NVML_INSUFFICIENT_SIZE;
    double mib = fake_setting("game_mib", 4200);
    list[0] = (struct gg_nvml_process){1, .bytes = 1 << 20};
    list[1] = (struct gg_nvml_process){(uint32_t)fake_setting("pid", 2),
                                       .bytes = mib < 0 ? UINT64_MAX : (uint64_t)mib << 20};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetComputeRunningProcesses_v2, void *device, uint32_t *count,
     struct gg_nvml_process *list)
{
    ENTER(device);
    uint32_t room = *count;
    /* Under MIG, a process has an entry for each instance that it uses. */
    *count = (uint32_t)fake_setting("compute_instances", 0);
    if (room < *count)
        return GG_NVML_INSUFFICIENT_SIZE;
    for (uint32_t i = 0; i < *count; i++)
        list[i] = (struct gg_nvml_process){(uint32_t)fake_setting("compute_pid", 3),
                                           (uint64_t)fake_setting("compute_mib", 100) << 20, i, 0};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetProcessUtilization, void *device, struct gg_nvml_process_sample *samples,
     uint32_t *count, uint64_t since_us)
{
    ENTER(device);
    if (*count < FAKE_SAMPLES) {
        *count = FAKE_SAMPLES;
        return GG_NVML_INSUFFICIENT_SIZE;
    }
    *count = fake_process_samples(samples, since_us);
    return GG_NVML_SUCCESS;
}

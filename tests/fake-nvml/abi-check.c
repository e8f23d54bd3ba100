/* Checks our declarations against NVIDIA's header. A test compiles this where that is installed. */
#include "backends/nvidia/abi.h"

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stddef.h>

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #theirs)
#define STATUS(name) SAME(GG_NVML_##name, NVML_ERROR_##name)
#define CONSTANT(name) SAME(GG_NVML_##name, NVML_##name)
#define SIZE(ours, theirs) SAME(sizeof(struct gg_nvml_##ours), sizeof(theirs))
#define PLACE(ours, member, theirs, their_member)                                                  \
    SAME(offsetof(struct gg_nvml_##ours, member), offsetof(theirs, their_member))
#define MEMBER(ours, member, theirs, their_member)                                                 \
    PLACE(ours, member, theirs, their_member);                                                     \
    SAME(sizeof((struct gg_nvml_##ours *)0)->member, sizeof((theirs *)0)->their_member)
#define TAKES(function, ...)                                                                       \
    _Static_assert(__builtin_types_compatible_p(__typeof__(function), nvmlReturn_t(__VA_ARGS__)),  \
                   #function)
#define GETS(function, ...) TAKES(nvmlDeviceGet##function, nvmlDevice_t, __VA_ARGS__)

CONSTANT(SUCCESS);
STATUS(INVALID_ARGUMENT);
STATUS(NOT_SUPPORTED);
STATUS(NO_PERMISSION);
STATUS(NOT_FOUND);
STATUS(INSUFFICIENT_SIZE);
STATUS(INSUFFICIENT_POWER);
STATUS(DRIVER_NOT_LOADED);
STATUS(TIMEOUT);
STATUS(IRQ_ISSUE);
STATUS(LIBRARY_NOT_FOUND);
STATUS(FUNCTION_NOT_FOUND);
STATUS(CORRUPTED_INFOROM);
STATUS(GPU_IS_LOST);
STATUS(RESET_REQUIRED);
STATUS(OPERATING_SYSTEM);
STATUS(LIB_RM_VERSION_MISMATCH);
STATUS(IN_USE);
STATUS(NO_DATA);
STATUS(ARGUMENT_VERSION_MISMATCH);
STATUS(DEPRECATED);
STATUS(NOT_READY);
STATUS(GPU_NOT_FOUND);
STATUS(UNKNOWN);

CONSTANT(CLOCK_GRAPHICS);
CONSTANT(CLOCK_MEM);
CONSTANT(CLOCK_VIDEO);
CONSTANT(PCIE_UTIL_TX_BYTES);
CONSTANT(PCIE_UTIL_RX_BYTES);
CONSTANT(TEMPERATURE_GPU);
CONSTANT(FI_DEV_MEMORY_TEMP);
CONSTANT(FI_DEV_POWER_INSTANT);
CONSTANT(VALUE_TYPE_DOUBLE);
CONSTANT(VALUE_TYPE_UNSIGNED_INT);
CONSTANT(VALUE_TYPE_UNSIGNED_LONG);
CONSTANT(VALUE_TYPE_UNSIGNED_LONG_LONG);
CONSTANT(VALUE_TYPE_SIGNED_LONG_LONG);
CONSTANT(VALUE_TYPE_SIGNED_INT);
CONSTANT(VALUE_TYPE_UNSIGNED_SHORT);
CONSTANT(GPM_METRIC_GRAPHICS_UTIL);
CONSTANT(GPM_METRIC_SM_UTIL);
CONSTANT(GPM_METRIC_SM_OCCUPANCY);
CONSTANT(GPM_METRIC_INTEGER_UTIL);
CONSTANT(GPM_METRIC_ANY_TENSOR_UTIL);
CONSTANT(GPM_METRIC_DRAM_BW_UTIL);
CONSTANT(GPM_METRIC_FP64_UTIL);
CONSTANT(GPM_METRIC_FP32_UTIL);
CONSTANT(GPM_METRIC_FP16_UTIL);
CONSTANT(GPM_METRIC_PCIE_TX_PER_SEC);
CONSTANT(GPM_METRIC_PCIE_RX_PER_SEC);
SAME(GG_NVML_NAME_SIZE, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(GG_NVML_GPM_VERSION, NVML_GPM_SUPPORT_VERSION);
SAME(GG_NVML_GPM_VERSION, NVML_GPM_METRICS_GET_VERSION);
SAME(GG_NVML_GPM_CAPACITY >= NVML_GPM_METRIC_MAX, 1);
SAME(GG_NVML_VERSIONED(struct gg_nvml_memory_v2, 2), nvmlMemory_v2);
SAME(GG_NVML_VERSIONED(struct gg_nvml_temperature, 1), nvmlTemperature_v1);
SAME(GG_NVML_VERSIONED(struct gg_nvml_fan_speed, 1), nvmlFanSpeedInfo_v1);
SAME(GG_NVML_VERSIONED(struct gg_nvml_processes_usage, 1), nvmlProcessesUtilizationInfo_v1);

/* The bits that metrics/40-nvidia.ini tests. */
SAME(132, nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME(96, nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown);
SAME(16, nvmlClocksEventReasonSyncBoost);
SAME(8, nvmlClocksThrottleReasonHwSlowdown);

SIZE(pci_info, nvmlPciInfo_t);
MEMBER(pci_info, ids, nvmlPciInfo_t, pciDeviceId);
MEMBER(pci_info, bus_id, nvmlPciInfo_t, busId);

SIZE(utilization, nvmlUtilization_t);
MEMBER(utilization, gpu, nvmlUtilization_t, gpu);
MEMBER(utilization, memory, nvmlUtilization_t, memory);

SIZE(memory, nvmlMemory_t);
MEMBER(memory, total, nvmlMemory_t, total);
MEMBER(memory, used, nvmlMemory_t, used);

SIZE(memory_v2, nvmlMemory_v2_t);
MEMBER(memory_v2, version, nvmlMemory_v2_t, version);
MEMBER(memory_v2, used, nvmlMemory_v2_t, used);

SIZE(temperature, nvmlTemperature_t);
MEMBER(temperature, sensor, nvmlTemperature_t, sensorType);
MEMBER(temperature, celsius, nvmlTemperature_t, temperature);

SIZE(fan_speed, nvmlFanSpeedInfo_t);
MEMBER(fan_speed, fan, nvmlFanSpeedInfo_t, fan);
MEMBER(fan_speed, rpm, nvmlFanSpeedInfo_t, speed);

SIZE(field, nvmlFieldValue_t);
MEMBER(field, id, nvmlFieldValue_t, fieldId);
MEMBER(field, scope, nvmlFieldValue_t, scopeId);
MEMBER(field, type, nvmlFieldValue_t, valueType);
MEMBER(field, status, nvmlFieldValue_t, nvmlReturn);
MEMBER(field, value, nvmlFieldValue_t, value);

SIZE(process, nvmlProcessInfo_v2_t);
MEMBER(process, pid, nvmlProcessInfo_v2_t, pid);
MEMBER(process, bytes, nvmlProcessInfo_v2_t, usedGpuMemory);

SIZE(process_sample, nvmlProcessUtilizationSample_t);
MEMBER(process_sample, pid, nvmlProcessUtilizationSample_t, pid);
MEMBER(process_sample, time_us, nvmlProcessUtilizationSample_t, timeStamp);
MEMBER(process_sample, sm, nvmlProcessUtilizationSample_t, smUtil);
MEMBER(process_sample, encoder, nvmlProcessUtilizationSample_t, encUtil);
MEMBER(process_sample, decoder, nvmlProcessUtilizationSample_t, decUtil);

SIZE(process_usage, nvmlProcessUtilizationInfo_v1_t);
MEMBER(process_usage, pid, nvmlProcessUtilizationInfo_v1_t, pid);
MEMBER(process_usage, time_us, nvmlProcessUtilizationInfo_v1_t, timeStamp);
MEMBER(process_usage, sm, nvmlProcessUtilizationInfo_v1_t, smUtil);
MEMBER(process_usage, encoder, nvmlProcessUtilizationInfo_v1_t, encUtil);
MEMBER(process_usage, decoder, nvmlProcessUtilizationInfo_v1_t, decUtil);

SIZE(processes_usage, nvmlProcessesUtilizationInfo_t);
MEMBER(processes_usage, count, nvmlProcessesUtilizationInfo_t, processSamplesCount);
MEMBER(processes_usage, since_us, nvmlProcessesUtilizationInfo_t, lastSeenTimeStamp);
MEMBER(processes_usage, items, nvmlProcessesUtilizationInfo_t, procUtilArray);

SIZE(gpm_support, nvmlGpmSupport_t);
MEMBER(gpm_support, is_supported, nvmlGpmSupport_t, isSupportedDevice);

MEMBER(gpm_request, count, nvmlGpmMetricsGet_t, numMetrics);
MEMBER(gpm_request, earlier, nvmlGpmMetricsGet_t, sample1);
MEMBER(gpm_request, later, nvmlGpmMetricsGet_t, sample2);
MEMBER(gpm_request, metrics[1], nvmlGpmMetricsGet_t, metrics[1]);
MEMBER(gpm_request, metrics[1].id, nvmlGpmMetricsGet_t, metrics[1].metricId);
MEMBER(gpm_request, metrics[1].status, nvmlGpmMetricsGet_t, metrics[1].nvmlReturn);
MEMBER(gpm_request, metrics[1].value, nvmlGpmMetricsGet_t, metrics[1].value);

TAKES(nvmlInit_v2, void);
TAKES(nvmlShutdown, void);
TAKES(nvmlDeviceGetCount_v2, unsigned *);
TAKES(nvmlDeviceGetHandleByIndex_v2, unsigned, nvmlDevice_t *);
TAKES(nvmlDeviceGetHandleByPciBusId_v2, const char *, nvmlDevice_t *);
TAKES(nvmlGpmQueryDeviceSupport, nvmlDevice_t, nvmlGpmSupport_t *);
TAKES(nvmlGpmSampleAlloc, nvmlGpmSample_t *);
TAKES(nvmlGpmSampleFree, nvmlGpmSample_t);
TAKES(nvmlGpmSampleGet, nvmlDevice_t, nvmlGpmSample_t);
TAKES(nvmlGpmMetricsGet, nvmlGpmMetricsGet_t *);
GETS(PciInfo_v3, nvmlPciInfo_t *);
GETS(Name, char *, unsigned);
GETS(UtilizationRates, nvmlUtilization_t *);
GETS(MemoryInfo, nvmlMemory_t *);
GETS(MemoryInfo_v2, nvmlMemory_v2_t *);
GETS(ClockInfo, nvmlClockType_t, unsigned *);
GETS(MaxClockInfo, nvmlClockType_t, unsigned *);
GETS(FieldValues, int, nvmlFieldValue_t *);
GETS(PowerUsage, unsigned *);
GETS(EnforcedPowerLimit, unsigned *);
GETS(TotalEnergyConsumption, unsigned long long *);
GETS(TemperatureV, nvmlTemperature_t *);
GETS(Temperature, nvmlTemperatureSensors_t, unsigned *);
GETS(FanSpeed, unsigned *);
GETS(FanSpeedRPM, nvmlFanSpeedInfo_t *);
GETS(CurrentClocksEventReasons, unsigned long long *);
GETS(CurrentClocksThrottleReasons, unsigned long long *);
GETS(PerformanceState, nvmlPstates_t *);
GETS(DecoderUtilization, unsigned *, unsigned *);
GETS(EncoderUtilization, unsigned *, unsigned *);
GETS(CurrPcieLinkGeneration, unsigned *);
GETS(CurrPcieLinkWidth, unsigned *);
GETS(PcieThroughput, nvmlPcieUtilCounter_t, unsigned *);
GETS(GraphicsRunningProcesses_v2, unsigned *, nvmlProcessInfo_v2_t *);
GETS(ComputeRunningProcesses_v2, unsigned *, nvmlProcessInfo_v2_t *);
GETS(ProcessUtilization, nvmlProcessUtilizationSample_t *, unsigned *, unsigned long long);
GETS(ProcessesUtilizationInfo, nvmlProcessesUtilizationInfo_t *);
#endif

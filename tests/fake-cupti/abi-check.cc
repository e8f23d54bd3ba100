// Checks our declarations against NVIDIA's headers, some of which are C++ only. A test compiles
// this where they are installed.
#include "backends/nvidia/cupti/abi.h"

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <type_traits>

#define CONSTANT(name) static_assert((long)GG_##name == (long)name, #name)

// Each call's structure is taken from its declaration, so that no call can be paired wrongly.
template <typename T> T parameters_of(CUptiResult (*)(T *));
#define X(call, type, last)                                                                        \
    using ours_##call = struct gg_cupti_##type;                                                    \
    using theirs_##call = decltype(parameters_of(call));                                           \
    static_assert(GG_CUPTI_SIZE(type, last) <= sizeof(theirs_##call), #call);                      \
    static_assert(sizeof(ours_##call) - GG_CUPTI_SIZE(type, last) < sizeof(size_t), #call);
GG_CUPTI_CALLS(X)

#define MEMBER(call, ours, theirs)                                                                 \
    static_assert(offsetof(ours_cupti##call, ours) == offsetof(theirs_cupti##call, theirs) &&      \
                      sizeof(ours_cupti##call::ours) == sizeof(theirs_cupti##call::theirs),        \
                  #call " " #theirs)

CONSTANT(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
CONSTANT(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
CONSTANT(CUPTI_SUCCESS);
CONSTANT(CUPTI_ERROR_INVALID_OPERATION);
CONSTANT(CUPTI_ERROR_OUT_OF_MEMORY);
CONSTANT(CUPTI_ERROR_NOT_COMPATIBLE);
CONSTANT(CUPTI_ERROR_NOT_INITIALIZED);
CONSTANT(CUPTI_ERROR_HARDWARE_BUSY);
CONSTANT(CUPTI_ERROR_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
CONSTANT(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES);
CONSTANT(CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED);
CONSTANT(CUPTI_ERROR_UNKNOWN);
CONSTANT(CUPTI_PROFILER_TYPE_PM_SAMPLING);
CONSTANT(CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
CONSTANT(CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
CONSTANT(CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL);
CONSTANT(CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS);

MEMBER(PmSamplingEnable, device, deviceIndex);
MEMBER(PmSamplingEnable, sampler, pPmSamplingObject);
MEMBER(PmSamplingDisable, object, pPmSamplingObject);
MEMBER(PmSamplingStart, object, pPmSamplingObject);
MEMBER(PmSamplingStop, object, pPmSamplingObject);
MEMBER(PmSamplingSetConfig, sampler, pPmSamplingObject);
MEMBER(PmSamplingSetConfig, image_size, configSize);
MEMBER(PmSamplingSetConfig, image, pConfig);
MEMBER(PmSamplingSetConfig, buffer_size, hardwareBufferSize);
MEMBER(PmSamplingSetConfig, interval, samplingInterval);
MEMBER(PmSamplingSetConfig, trigger, triggerMode);
MEMBER(PmSamplingGetCounterAvailability, device, deviceIndex);
MEMBER(PmSamplingGetCounterAvailability, image_size, counterAvailabilityImageSize);
MEMBER(PmSamplingGetCounterAvailability, image, pCounterAvailabilityImage);
MEMBER(PmSamplingGetCounterDataSize, sampler, pPmSamplingObject);
MEMBER(PmSamplingGetCounterDataSize, names, pMetricNames);
MEMBER(PmSamplingGetCounterDataSize, count, numMetrics);
MEMBER(PmSamplingGetCounterDataSize, max_samples, maxSamples);
MEMBER(PmSamplingGetCounterDataSize, image_size, counterDataSize);
MEMBER(PmSamplingCounterDataImageInitialize, sampler, pPmSamplingObject);
MEMBER(PmSamplingCounterDataImageInitialize, image_size, counterDataSize);
MEMBER(PmSamplingCounterDataImageInitialize, image, pCounterData);
MEMBER(PmSamplingDecodeData, sampler, pPmSamplingObject);
MEMBER(PmSamplingDecodeData, image, pCounterDataImage);
MEMBER(PmSamplingDecodeData, image_size, counterDataImageSize);
MEMBER(PmSamplingDecodeData, stop_reason, decodeStopReason);
MEMBER(PmSamplingDecodeData, overflow, overflow);
MEMBER(PmSamplingGetCounterDataInfo, image, pCounterDataImage);
MEMBER(PmSamplingGetCounterDataInfo, image_size, counterDataImageSize);
MEMBER(PmSamplingGetCounterDataInfo, total, numTotalSamples);
MEMBER(PmSamplingGetCounterDataInfo, populated, numPopulatedSamples);
MEMBER(PmSamplingGetCounterDataInfo, completed, numCompletedSamples);
MEMBER(PmSamplingCounterDataGetSampleInfo, sampler, pPmSamplingObject);
MEMBER(PmSamplingCounterDataGetSampleInfo, image, pCounterDataImage);
MEMBER(PmSamplingCounterDataGetSampleInfo, image_size, counterDataImageSize);
MEMBER(PmSamplingCounterDataGetSampleInfo, index, sampleIndex);
MEMBER(PmSamplingCounterDataGetSampleInfo, begin, startTimestamp);
MEMBER(PmSamplingCounterDataGetSampleInfo, end, endTimestamp);
MEMBER(ProfilerInitialize, size, structSize);
MEMBER(ProfilerInitialize, reserved, pPriv);
MEMBER(DeviceGetChipName, device, deviceIndex);
MEMBER(DeviceGetChipName, chip, pChipName);
MEMBER(ProfilerHostInitialize, type, profilerType);
MEMBER(ProfilerHostInitialize, chip, pChipName);
MEMBER(ProfilerHostInitialize, availability, pCounterAvailabilityImage);
MEMBER(ProfilerHostInitialize, host, pHostObject);
MEMBER(ProfilerHostDeinitialize, object, pHostObject);
MEMBER(ProfilerHostConfigAddMetrics, host, pHostObject);
MEMBER(ProfilerHostConfigAddMetrics, names, ppMetricNames);
MEMBER(ProfilerHostConfigAddMetrics, count, numMetrics);
MEMBER(ProfilerHostGetConfigImageSize, host, pHostObject);
MEMBER(ProfilerHostGetConfigImageSize, image_size, configImageSize);
MEMBER(ProfilerHostGetConfigImage, host, pHostObject);
MEMBER(ProfilerHostGetConfigImage, image_size, configImageSize);
MEMBER(ProfilerHostGetConfigImage, image, pConfigImage);
MEMBER(ProfilerHostGetNumOfPasses, image_size, configImageSize);
MEMBER(ProfilerHostGetNumOfPasses, image, pConfigImage);
MEMBER(ProfilerHostGetNumOfPasses, passes, numOfPasses);
MEMBER(ProfilerHostEvaluateToGpuValues, host, pHostObject);
MEMBER(ProfilerHostEvaluateToGpuValues, image, pCounterDataImage);
MEMBER(ProfilerHostEvaluateToGpuValues, image_size, counterDataImageSize);
MEMBER(ProfilerHostEvaluateToGpuValues, index, rangeIndex);
MEMBER(ProfilerHostEvaluateToGpuValues, names, ppMetricNames);
MEMBER(ProfilerHostEvaluateToGpuValues, count, numMetrics);
MEMBER(ProfilerHostEvaluateToGpuValues, values, pMetricValues);

#define TAKES(call, ...) static_assert(std::is_same<decltype(call), CUresult(__VA_ARGS__)>(), #call)
TAKES(cuInit, unsigned);
TAKES(cuDriverGetVersion, int *);
TAKES(cuDeviceGetByPCIBusId, int *, const char *);
TAKES(cuDeviceGetAttribute, int *, CUdevice_attribute, int);
static_assert(sizeof(CUdevice_attribute) == sizeof(unsigned) && sizeof(CUresult) == sizeof(int));

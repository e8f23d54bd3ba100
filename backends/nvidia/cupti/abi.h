/* The parts of CUPTI and the CUDA driver that we call, so that building needs no toolkit. Each call
 * takes one structure, whose `size` tells its version. Ours are those of CUDA 12.6, the first with
 * PM sampling. tests/fake-cupti/abi-check.cc compares them with NVIDIA's headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GG_CUDA_LIBRARY "libcuda.so.1"

enum {
    GG_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    GG_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
};

enum {
    GG_CUPTI_SUCCESS = 0,
    GG_CUPTI_ERROR_INVALID_OPERATION = 7,
    GG_CUPTI_ERROR_OUT_OF_MEMORY = 8,
    GG_CUPTI_ERROR_NOT_COMPATIBLE = 14,
    GG_CUPTI_ERROR_NOT_INITIALIZED = 15,
    GG_CUPTI_ERROR_HARDWARE_BUSY = 26,
    GG_CUPTI_ERROR_NOT_SUPPORTED = 27,
    GG_CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED = 33,
    GG_CUPTI_ERROR_INSUFFICIENT_PRIVILEGES = 35,
    GG_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED = 39,
    GG_CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES = 40,
    GG_CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED = 41,
    GG_CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED = 42,
    GG_CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED = 43,
    GG_CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED = 44,
    GG_CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED = 45,
    GG_CUPTI_ERROR_UNKNOWN = 999,
};

enum {
    GG_CUPTI_PROFILER_TYPE_PM_SAMPLING = 1,
    GG_CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL = 0,
    GG_CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL = 1,
    GG_CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL = 1,
    GG_CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS = 2,
};

#define GG_CUPTI_HEAD                                                                              \
    size_t size;                                                                                   \
    void *reserved

struct gg_cupti_plain {
    GG_CUPTI_HEAD;
};

/* For the calls that take only a host object or a sampling object. */
struct gg_cupti_object {
    GG_CUPTI_HEAD;
    void *object;
};

struct gg_cupti_chip_name {
    GG_CUPTI_HEAD;
    size_t device;
    const char *chip;
};

struct gg_cupti_availability {
    GG_CUPTI_HEAD;
    size_t device;
    size_t image_size;
    uint8_t *image;
};

struct gg_cupti_host {
    GG_CUPTI_HEAD;
    uint32_t type;
    const char *chip;
    const uint8_t *availability;
    void *host;
};

struct gg_cupti_metrics {
    GG_CUPTI_HEAD;
    void *host;
    const char **names;
    size_t count;
};

struct gg_cupti_config_size {
    GG_CUPTI_HEAD;
    void *host;
    size_t image_size;
};

struct gg_cupti_config_image {
    GG_CUPTI_HEAD;
    void *host;
    size_t image_size;
    uint8_t *image;
};

struct gg_cupti_passes {
    GG_CUPTI_HEAD;
    size_t image_size;
    uint8_t *image;
    size_t passes;
};

struct gg_cupti_evaluation {
    GG_CUPTI_HEAD;
    void *host;
    const uint8_t *image;
    size_t image_size;
    size_t index;
    const char **names;
    size_t count;
    double *values;
};

struct gg_cupti_enable {
    GG_CUPTI_HEAD;
    size_t device;
    void *sampler;
};

struct gg_cupti_setup {
    GG_CUPTI_HEAD;
    void *sampler;
    size_t image_size;
    const uint8_t *image;
    size_t buffer_size;
    uint64_t interval;
    uint32_t trigger;
};

struct gg_cupti_data_size {
    GG_CUPTI_HEAD;
    void *sampler;
    const char **names;
    size_t count;
    uint32_t max_samples;
    size_t image_size;
};

struct gg_cupti_data_reset {
    GG_CUPTI_HEAD;
    void *sampler;
    size_t image_size;
    uint8_t *image;
};

struct gg_cupti_decode {
    GG_CUPTI_HEAD;
    void *sampler;
    uint8_t *image;
    size_t image_size;
    uint32_t stop_reason;
    uint8_t overflow;
};

struct gg_cupti_data_info {
    GG_CUPTI_HEAD;
    const uint8_t *image;
    size_t image_size;
    size_t total;
    size_t populated;
    size_t completed;
};

struct gg_cupti_sample_info {
    GG_CUPTI_HEAD;
    void *sampler;
    const uint8_t *image;
    size_t image_size;
    size_t index;
    uint64_t begin;
    uint64_t end;
};

/* Each call, with its structure and that structure's last member. */
#define GG_CUPTI_CALLS(X)                                                                          \
    X(cuptiPmSamplingEnable, enable, sampler)                                                      \
    X(cuptiPmSamplingDisable, object, object)                                                      \
    X(cuptiPmSamplingStart, object, object)                                                        \
    X(cuptiPmSamplingStop, object, object)                                                         \
    X(cuptiPmSamplingSetConfig, setup, trigger)                                                    \
    X(cuptiPmSamplingGetCounterAvailability, availability, image)                                  \
    X(cuptiPmSamplingGetCounterDataSize, data_size, image_size)                                    \
    X(cuptiPmSamplingCounterDataImageInitialize, data_reset, image)                                \
    X(cuptiPmSamplingDecodeData, decode, overflow)                                                 \
    X(cuptiPmSamplingGetCounterDataInfo, data_info, completed)                                     \
    X(cuptiPmSamplingCounterDataGetSampleInfo, sample_info, end)                                   \
    X(cuptiProfilerInitialize, plain, reserved)                                                    \
    X(cuptiDeviceGetChipName, chip_name, chip)                                                     \
    X(cuptiProfilerHostInitialize, host, host)                                                     \
    X(cuptiProfilerHostDeinitialize, object, object)                                               \
    X(cuptiProfilerHostConfigAddMetrics, metrics, count)                                           \
    X(cuptiProfilerHostGetConfigImageSize, config_size, image_size)                                \
    X(cuptiProfilerHostGetConfigImage, config_image, image)                                        \
    X(cuptiProfilerHostGetNumOfPasses, passes, passes)                                             \
    X(cuptiProfilerHostEvaluateToGpuValues, evaluation, values)

#define GG_CUPTI_SIZE(type, last)                                                                  \
    (offsetof(struct gg_cupti_##type, last) + sizeof((struct gg_cupti_##type *)0)->last)

/* Each call of the CUDA driver, with its parameters. */
#define GG_CUDA_CALLS(X)                                                                           \
    X(cuInit, unsigned)                                                                            \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuDeviceGetByPCIBusId, int *, const char *)                                                  \
    X(cuDeviceGetAttribute, int *, unsigned, int)

/* The subset of NVML's binary interface that we use, so that building needs no NVIDIA header.
 * tests/fake-nvml/abi-check.c checks it against NVIDIA's header. */
#pragma once

#include <stdint.h>

#define GG_NVML_LIBRARY "libnvidia-ml.so.1"
#define GG_NVML_VERSIONED(type, version) ((uint32_t)sizeof(type) | (uint32_t)(version) << 24)

enum gg_nvml_status {
    GG_NVML_SUCCESS = 0,
    GG_NVML_INVALID_ARGUMENT = 2,
    GG_NVML_NOT_SUPPORTED = 3,
    GG_NVML_NO_PERMISSION = 4,
    GG_NVML_NOT_FOUND = 6,
    GG_NVML_INSUFFICIENT_SIZE = 7,
    GG_NVML_INSUFFICIENT_POWER = 8,
    GG_NVML_DRIVER_NOT_LOADED = 9,
    GG_NVML_TIMEOUT = 10,
    GG_NVML_IRQ_ISSUE = 11,
    GG_NVML_LIBRARY_NOT_FOUND = 12,
    GG_NVML_FUNCTION_NOT_FOUND = 13,
    GG_NVML_CORRUPTED_INFOROM = 14,
    GG_NVML_GPU_IS_LOST = 15,
    GG_NVML_RESET_REQUIRED = 16,
    GG_NVML_OPERATING_SYSTEM = 17,
    GG_NVML_LIB_RM_VERSION_MISMATCH = 18,
    GG_NVML_IN_USE = 19,
    GG_NVML_NO_DATA = 21,
    GG_NVML_ARGUMENT_VERSION_MISMATCH = 25,
    GG_NVML_DEPRECATED = 26,
    GG_NVML_NOT_READY = 27,
    GG_NVML_GPU_NOT_FOUND = 28,
    GG_NVML_UNKNOWN = 999,
};

enum {
    GG_NVML_CLOCK_GRAPHICS = 0,
    GG_NVML_CLOCK_MEM = 2,
    GG_NVML_CLOCK_VIDEO = 3
};
enum {
    GG_NVML_PCIE_UTIL_TX_BYTES = 0,
    GG_NVML_PCIE_UTIL_RX_BYTES = 1
};
enum {
    GG_NVML_TEMPERATURE_GPU = 0
};
/* Ids above 250 have changed their meaning between drivers. */
enum {
    GG_NVML_FI_DEV_MEMORY_TEMP = 82,
    GG_NVML_FI_DEV_POWER_INSTANT = 186
};

enum {
    GG_NVML_VALUE_TYPE_DOUBLE = 0,
    GG_NVML_VALUE_TYPE_UNSIGNED_INT = 1,
    GG_NVML_VALUE_TYPE_UNSIGNED_LONG = 2,
    GG_NVML_VALUE_TYPE_UNSIGNED_LONG_LONG = 3,
    GG_NVML_VALUE_TYPE_SIGNED_LONG_LONG = 4,
    GG_NVML_VALUE_TYPE_SIGNED_INT = 5,
    GG_NVML_VALUE_TYPE_UNSIGNED_SHORT = 6,
};

enum {
    GG_NVML_GPM_METRIC_GRAPHICS_UTIL = 1,
    GG_NVML_GPM_METRIC_SM_UTIL = 2,
    GG_NVML_GPM_METRIC_SM_OCCUPANCY = 3,
    GG_NVML_GPM_METRIC_INTEGER_UTIL = 4,
    GG_NVML_GPM_METRIC_ANY_TENSOR_UTIL = 5,
    GG_NVML_GPM_METRIC_DRAM_BW_UTIL = 10,
    GG_NVML_GPM_METRIC_FP64_UTIL = 11,
    GG_NVML_GPM_METRIC_FP32_UTIL = 12,
    GG_NVML_GPM_METRIC_FP16_UTIL = 13,
    GG_NVML_GPM_METRIC_PCIE_TX_PER_SEC = 20,
    GG_NVML_GPM_METRIC_PCIE_RX_PER_SEC = 21,
};

#define GG_NVML_NAME_SIZE 96
/* Unlike in the other structures, GPM's version is a plain number, without the size. */
#define GG_NVML_GPM_VERSION 1
/* NVIDIA has lengthened the array twice without changing the version. */
#define GG_NVML_GPM_CAPACITY 1024

struct gg_nvml_pci_info {
    char legacy_bus_id[16];
    uint32_t domain, bus, device;
    uint32_t ids; /* the device id in the high half, the vendor id in the low */
    uint32_t subsystem_ids;
    char bus_id[32];
};

struct gg_nvml_utilization {
    uint32_t gpu, memory;
};

struct gg_nvml_memory {
    uint64_t total, free, used;
};

struct gg_nvml_memory_v2 {
    uint32_t version;
    uint64_t total, reserved, free, used;
};

struct gg_nvml_temperature {
    uint32_t version, sensor;
    int32_t celsius;
};

struct gg_nvml_fan_speed {
    uint32_t version, fan, rpm;
};

struct gg_nvml_field {
    uint32_t id, scope;
    int64_t time_us, latency_us;
    uint32_t type, status;
    union {
        double real;
        uint16_t u16;
        uint32_t u32;
        int32_t i32;
        unsigned long ulong;
        uint64_t u64;
        int64_t i64;
    } value;
};

struct gg_nvml_process {
    uint32_t pid;
    uint64_t bytes; /* all ones when unknown */
    uint32_t gpu_instance, compute_instance;
};

struct gg_nvml_process_sample {
    uint32_t pid;
    uint64_t time_us;
    uint32_t sm, memory, encoder, decoder;
};

struct gg_nvml_process_usage {
    uint64_t time_us;
    uint32_t pid, sm, memory, encoder, decoder, jpeg, optical_flow;
};

struct gg_nvml_processes_usage {
    uint32_t version, count;
    uint64_t since_us;
    struct gg_nvml_process_usage *items;
};

struct gg_nvml_gpm_support {
    uint32_t version, is_supported;
};

struct gg_nvml_gpm_metric {
    uint32_t id, status;
    double value;
    char *names[3];
};

struct gg_nvml_gpm_request {
    uint32_t version, count;
    void *earlier, *later;
    struct gg_nvml_gpm_metric metrics[GG_NVML_GPM_CAPACITY];
};

/* The signatures of NVML's functions. Each returns a status. */
typedef int gg_nvml_plain(void);
typedef int gg_nvml_one(void *only);
typedef int gg_nvml_get(void *subject, void *reply);
typedef int gg_nvml_get_by_number(void *device, uint32_t number, void *reply);
typedef int gg_nvml_get_two(void *device, void *first, void *second);
typedef int gg_nvml_get_text(void *device, char *text, uint32_t size);
typedef int gg_nvml_get_since(void *device, void *samples, uint32_t *count, uint64_t since_us);
typedef int gg_nvml_get_handle(uint32_t index, void **device);
typedef const char *gg_nvml_error_string(int status);

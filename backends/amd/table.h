/* Decodes gpu_metrics, the table in which the power firmware reports on the GPU. */
#pragma once

#include "backends/amd/chips.h"
#include "backends/core/source.h"

#define GG_AMD_TABLE_SIZE 4096

/* These are also the table source's counters. */
enum gg_amd_quantity {
    GG_AMD_LOAD,
    GG_AMD_MEMORY_LOAD,
    GG_AMD_VIDEO_LOAD,
    GG_AMD_NPU_LOAD,
    GG_AMD_CHIP_TEMP,
    GG_AMD_HOTSPOT_TEMP,
    GG_AMD_MEMORY_TEMP,
    GG_AMD_SOC_TEMP,
    GG_AMD_SKIN_TEMP,
    GG_AMD_CORE_REGULATOR_TEMP,
    GG_AMD_SOC_REGULATOR_TEMP,
    GG_AMD_MEMORY_REGULATOR_TEMP,
    GG_AMD_GPU_POWER,
    GG_AMD_PACKAGE_POWER,
    GG_AMD_CPU_POWER,
    GG_AMD_SOC_POWER,
    GG_AMD_CORE_RAIL_POWER,
    GG_AMD_NPU_POWER,
    GG_AMD_ENERGY,
    GG_AMD_CLOCK,
    GG_AMD_MEAN_CLOCK,
    GG_AMD_CLOCK_LIMIT,
    GG_AMD_MEMORY_CLOCK,
    GG_AMD_SOC_CLOCK,
    GG_AMD_FABRIC_CLOCK,
    GG_AMD_VIDEO_CLOCK,
    GG_AMD_CORE_VOLTAGE,
    GG_AMD_SOC_VOLTAGE,
    GG_AMD_MEMORY_VOLTAGE,
    GG_AMD_CORE_CURRENT,
    GG_AMD_FAN,
    GG_AMD_PCIE_LANES,
    GG_AMD_PCIE_SPEED,
    GG_AMD_DRAM_READ,
    GG_AMD_DRAM_WRITE,
    GG_AMD_THROTTLE_WORD, /* the chip's own bits */
    GG_AMD_THROTTLE_REASONS,
    GG_AMD_THROTTLERS,
    GG_AMD_QUANTITY_COUNT,
};

/* The kernel's bit numbers for throttlers, which are the same on every chip. */
enum gg_amd_throttler {
    GG_AMD_PPT = 0, /* four of them */
    GG_AMD_SPL = 4,
    GG_AMD_FAST_PPT = 5,
    GG_AMD_SLOW_PPT = 6,
    GG_AMD_APU_PPT = 7,
    GG_AMD_TDC_GFX = 16,
    GG_AMD_TDC_SOC = 17,
    GG_AMD_TDC_MEMORY = 18,
    GG_AMD_TDC_VDD = 19,
    GG_AMD_TDC_CVIP = 20,
    GG_AMD_EDC_CPU = 21,
    GG_AMD_EDC_GFX = 22,
    GG_AMD_APCC = 23,
    GG_AMD_HOT_GPU = 32,
    GG_AMD_HOT_CPU = 33,
    GG_AMD_HOT_MEMORY = 34,
    GG_AMD_HOT_EDGE = 35,
    GG_AMD_HOT_SPOT = 36,
    GG_AMD_HOT_SOC = 37,
    GG_AMD_HOT_REGULATOR = 38, /* four of them */
    GG_AMD_HOT_LIQUID = 42,    /* two */
    GG_AMD_VRHOT = 44,         /* two */
    GG_AMD_PROCHOT_CPU = 46,
    GG_AMD_PROCHOT_GFX = 47,
    GG_AMD_PPM = 56,
    GG_AMD_FIT = 57,
};

struct gg_amd_table {
    unsigned format, revision;
    struct gg_amd_chip chip;
    double values[GG_AMD_QUANTITY_COUNT]; /* in the counter's unit; NaN when absent */
    /* A table has either a bit for each throttler, or a count of the time that each was active. */
    bool has_throttlers;
    uint64_t throttlers;
    uint64_t counted_throttlers;
    uint32_t residency[64];
};

enum gg_amd_decode_result {
    GG_AMD_DECODED,
    GG_AMD_UNKNOWN_REVISION,
    GG_AMD_WRONG_SIZE,
    GG_AMD_BLANK, /* the firmware left it zeroed this time */
};

enum gg_amd_decode_result gg_amd_decode_table(const uint8_t *bytes, size_t size, uint16_t device_id,
                                              uint32_t firmware, struct gg_amd_table *table);
/* Fills in GG_AMD_THROTTLE_REASONS and GG_AMD_THROTTLERS. `previous` may be NULL, and
 * `hotspot_limit_c` 0 if it is unknown. */
void gg_amd_decode_throttling(struct gg_amd_table *table, const struct gg_amd_table *previous,
                              double hotspot_limit_c);

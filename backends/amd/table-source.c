#include "backends/amd/amd.h"
#include "backends/amd/generation.h"
#include "backends/amd/table.h"

#include <math.h>
#include <stdlib.h>

/* clang-format off */
#define COUNTERS(window_ns) { \
    [GG_AMD_LOAD] = {"amd.load_pct", GG_LEVEL, window_ns}, \
    [GG_AMD_MEMORY_LOAD] = {"amd.memory_load_pct", GG_LEVEL, window_ns}, \
    [GG_AMD_VIDEO_LOAD] = {"amd.video_load_pct", GG_LEVEL, window_ns}, \
    [GG_AMD_NPU_LOAD] = {"amd.npu_load_pct", GG_LEVEL, window_ns}, \
    [GG_AMD_CHIP_TEMP] = {"amd.chip_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_HOTSPOT_TEMP] = {"amd.hotspot_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_MEMORY_TEMP] = {"amd.memory_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_SOC_TEMP] = {"amd.soc_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_SKIN_TEMP] = {"amd.skin_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_CORE_REGULATOR_TEMP] = {"amd.core_regulator_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_SOC_REGULATOR_TEMP] = {"amd.soc_regulator_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_MEMORY_REGULATOR_TEMP] = {"amd.memory_regulator_temp_c", GG_LEVEL, window_ns}, \
    [GG_AMD_GPU_POWER] = {"amd.gpu_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_PACKAGE_POWER] = {"amd.package_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_CPU_POWER] = {"amd.cpu_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_SOC_POWER] = {"amd.soc_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_CORE_RAIL_POWER] = {"amd.core_rail_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_NPU_POWER] = {"amd.npu_power_w", GG_LEVEL, window_ns}, \
    [GG_AMD_ENERGY] = {"amd.energy_j", GG_AMOUNT, 0}, \
    [GG_AMD_CLOCK] = {"amd.clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_MEAN_CLOCK] = {"amd.mean_clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_CLOCK_LIMIT] = {"amd.clock_limit_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_MEMORY_CLOCK] = {"amd.memory_clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_SOC_CLOCK] = {"amd.soc_clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_FABRIC_CLOCK] = {"amd.fabric_clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_VIDEO_CLOCK] = {"amd.video_clock_mhz", GG_LEVEL, window_ns}, \
    [GG_AMD_CORE_VOLTAGE] = {"amd.core_voltage_mv", GG_LEVEL, window_ns}, \
    [GG_AMD_SOC_VOLTAGE] = {"amd.soc_voltage_mv", GG_LEVEL, window_ns}, \
    [GG_AMD_MEMORY_VOLTAGE] = {"amd.memory_voltage_mv", GG_LEVEL, window_ns}, \
    [GG_AMD_CORE_CURRENT] = {"amd.core_current_a", GG_LEVEL, window_ns}, \
    [GG_AMD_FAN] = {"amd.fan_rpm", GG_LEVEL, window_ns}, \
    [GG_AMD_PCIE_LANES] = {"amd.pcie_lanes", GG_LEVEL, window_ns}, \
    [GG_AMD_PCIE_SPEED] = {"amd.pcie_speed_gt_s", GG_LEVEL, window_ns}, \
    [GG_AMD_DRAM_READ] = {"amd.dram_read_mb_s", GG_LEVEL, window_ns}, \
    [GG_AMD_DRAM_WRITE] = {"amd.dram_write_mb_s", GG_LEVEL, window_ns}, \
    [GG_AMD_THROTTLE_WORD] = {"amd.throttle_word", GG_FLAGS, 0}, \
    [GG_AMD_THROTTLE_REASONS] = {"amd.throttle_reasons", GG_FLAGS, 0}, \
    [GG_AMD_THROTTLERS] = {"amd.throttlers", GG_FLAGS, 0}, \
}
/* clang-format on */

static const struct gg_counter counters[] = COUNTERS(0);
static const struct gg_counter smoothed_counters[] = COUNTERS(GG_SECOND);

struct table_state {
    uint32_t firmware;
    double hotspot_limit_c;
    bool has_offered;
    bool has_previous;
    struct gg_amd_table previous;
};

/* Offers the counters that the first valid table has, with readings for the rules to judge. */
static void offer_counters(struct gg_source *source, struct gg_amd_table table)
{
    gg_amd_decode_throttling(&table, &table, 0);
    for (size_t i = 0; i < GG_AMD_QUANTITY_COUNT; i++) {
        if (!isnan(table.values[i]) && counters[i].kind == GG_LEVEL)
            gg_source_set(source, i, table.values[i]);
        else if (!isnan(table.values[i]))
            gg_source_offer(source, i);
        else
            gg_source_absent(source, i, GPUGAUGE_UNSUPPORTED, NULL,
                             "this chip does not report it in gpu_metrics %u.%u", table.format,
                             table.revision);
    }
    if (!isnan(table.values[GG_AMD_PACKAGE_POWER]) && isnan(table.values[GG_AMD_GPU_POWER]))
        gg_source_absent(source, GG_AMD_GPU_POWER, GPUGAUGE_UNSUPPORTED,
                         "use the metric package_power_w",
                         "this GPU shares one power meter with the CPU");
}

/* Uses a single read(): each read makes a new table, and the Steam Deck may return zeros to a
 * second one. */
static bool read_and_decode(struct gg_source *source, struct gg_amd_table *table)
{
    struct table_state *state = source->state;
    uint8_t bytes[GG_AMD_TABLE_SIZE + 1];
    ssize_t size =
        gg_io_read(source->io, bytes, sizeof bytes, "%s/gpu_metrics", source->gpu->device_path);
    if (size < 0) {
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "gpu_metrics");
        return false;
    }
    switch (
        gg_amd_decode_table(bytes, (size_t)size, source->gpu->device_id, state->firmware, table)) {
    case GG_AMD_DECODED:
        if (!state->has_offered)
            offer_counters(source, *table);
        state->has_offered = true;
        return true;
    case GG_AMD_UNKNOWN_REVISION:
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, "update gpugauge",
                         "gpu_metrics has the unknown revision %u.%u, so only hwmon is used",
                         table->format, table->revision);
        break;
    case GG_AMD_WRONG_SIZE:
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "gpu_metrics is cut short or has the wrong size, so only hwmon is used");
        break;
    case GG_AMD_BLANK:
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL,
                         "the firmware left gpu_metrics blank");
        break;
    }
    return false;
}

static double read_hotspot_limit_c(struct gg_source *source)
{
    const char *device = source->gpu->device_path;
    int64_t millidegrees = 0;
    char *names = gg_io_list(source->io, "%s/hwmon", device);
    GG_FOR_EACH (name, names) {
        if (gg_io_read_integer(source->io, &millidegrees, "%s/hwmon/%s/temp2_crit", device, name))
            break;
    }
    free(names);
    return (double)millidegrees / 1000;
}

static void open_table(struct gg_source *source)
{
    struct table_state *state = source->state;
    int64_t firmware;
    if (gg_io_read_integer(source->io, &firmware, "%s/fw_version/smc_fw_version",
                           source->gpu->device_path))
        state->firmware = (uint32_t)firmware;
    state->hotspot_limit_c = read_hotspot_limit_c(source);

    if (!gg_io_exists(source->io, "%s/gpu_metrics", source->gpu->device_path)) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "amdgpu offers no gpu_metrics table for this GPU");
        return;
    }
    state->has_previous = read_and_decode(source, &state->previous);
}

static void read_table(struct gg_source *source)
{
    struct table_state *state = source->state;
    struct gg_amd_table table;
    bool had_previous = state->has_previous;
    state->has_previous = read_and_decode(source, &table);
    if (!state->has_previous)
        return;
    gg_amd_decode_throttling(&table, had_previous ? &state->previous : NULL,
                             state->hotspot_limit_c);
    state->previous = table;
    for (size_t i = 0; i < GG_COUNT(counters); i++) {
        if (isnan(table.values[i]))
            continue;
        if (counters[i].kind == GG_AMOUNT)
            gg_source_set_total(source, i, table.values[i]);
        else
            gg_source_set(source, i, table.values[i]);
    }
}

/* Drops the previous table, so that the next sample does not count throttling while suspended. */
static void suspend_table(struct gg_source *source)
{
    struct table_state *state = source->state;
    state->has_previous = false;
}

/* The firmware of the APUs from Strix on (SMU 14 and 15) smooths over a second. */
static bool is_smoothed(const struct gpugauge_gpu *gpu)
{
    return gpu->amd_generation >= GG_GFX11_5 && gpu->amd_generation < GG_GFX12;
}

static bool is_unsmoothed(const struct gpugauge_gpu *gpu)
{
    return gg_amd_is_amdgpu(gpu) && !is_smoothed(gpu);
}

/* clang-format off */
#define TABLE_SOURCE(counter_table, applies_to) { \
    .name = "amd-gpu-metrics", \
    .verified = "real captures of revisions 1.3, 2.1, 2.2 and 3.0; others by the kernel's layouts", \
    .note = "the firmware has already smoothed these values", \
    .counters = (counter_table), \
    .counter_count = GG_AMD_QUANTITY_COUNT, \
    .method = GPUGAUGE_HELD, \
    .period_ns = 50 * GG_MILLISECOND, \
    .min_period_ns = 20 * GG_MILLISECOND, \
    .needs_gpu = true, \
    .wakes_gpu = true, \
    .applies = (applies_to), \
    .state_size = sizeof(struct table_state), \
    .open = open_table, \
    .read = read_table, \
    .suspend = suspend_table, \
}
/* clang-format on */

const struct gg_source_type gg_amd_table_source = TABLE_SOURCE(counters, is_unsmoothed);
const struct gg_source_type gg_amd_smoothed_table_source =
    TABLE_SOURCE(smoothed_counters, is_smoothed);

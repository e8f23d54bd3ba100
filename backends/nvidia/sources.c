/* NVML's readings. Each kind is a separate source, so that a slow call backs off only its own. */
#include "backends/nvidia/readings.h"

#include <stddef.h>

#define MIB 1048576.0
/* The driver averages load over 1/6 s to 1 s, and refreshes other values twice a second. */
#define AVERAGING_NS GG_SECOND
#define REFRESH_NS (500 * GG_MILLISECOND)

/* The tables NAME_counters and NAME_readings, row for row, make the source "nvml-NAME". */
#define SOURCE(kind, period_ms, caveat)                                                            \
    _Static_assert(GG_COUNT(kind##_counters) == GG_COUNT(kind##_readings) &&                       \
                       GG_COUNT(kind##_counters) <= GG_NVML_MAX_READINGS,                          \
                   "the tables do not fit");                                                       \
    static void open_##kind(struct gg_source *source)                                              \
    {                                                                                              \
        gg_nvml_open_readings(source, kind##_readings);                                            \
    }                                                                                              \
    static const struct gg_source_type kind##_source = {                                           \
        .name = "nvml-" #kind,                                                                     \
        .verified = GG_NVML_VERIFIED,                                                              \
        .note = (caveat),                                                                          \
        .counters = kind##_counters,                                                               \
        .counter_count = GG_COUNT(kind##_counters),                                                \
        .method = GPUGAUGE_HELD,                                                                   \
        .period_ns = (period_ms)*GG_MILLISECOND,                                                   \
        .min_period_ns = 100 * GG_MILLISECOND,                                                     \
        .needs_gpu = true,                                                                         \
        .wakes_gpu = true,                                                                         \
        .applies = gg_nvml_applies,                                                                \
        .state_size = sizeof(struct gg_nvml_readings),                                             \
        .open = open_##kind,                                                                       \
        .read = gg_nvml_read_readings,                                                             \
        .suspend = gg_nvml_detach,                                                                 \
        .close = gg_nvml_detach,                                                                   \
    }

/* clang-format off */
#define PLAIN(call) {.symbol = (call)}
#define NUMBERED(call, which) {(call), GG_NVML_NUMBER, .number = (which)}
#define MEMBER(call, type, member) \
    {(call), .offset = offsetof(type, member), .is_wide = sizeof((type){0}.member) == 8}
#define VERSIONED(call, type, version, member) \
    {(call), GG_NVML_STRUCTURE, GG_NVML_VERSIONED(type, version), offsetof(type, member), \
     sizeof((type){0}.member) == 8}
#define FIELD(id) {"nvmlDeviceGetFieldValues", GG_NVML_FIELD, .number = (id)}

static const struct gg_counter load_counters[] = {
    {"nvml.gpu_load_pct", GG_LEVEL, AVERAGING_NS},
    {"nvml.memory_load_pct", GG_LEVEL, AVERAGING_NS},
};
static const struct gg_nvml_reading load_readings[] = {
    {"load", 1, 100,
     .variants = {MEMBER("nvmlDeviceGetUtilizationRates", struct gg_nvml_utilization, gpu)}},
    {"memory load", 1, 100,
     .variants = {MEMBER("nvmlDeviceGetUtilizationRates", struct gg_nvml_utilization, memory)}},
};
SOURCE(load, 200, NULL);

/* The older call counts what the driver reserves as used. */
static const struct gg_counter memory_counters[] = {
    {"nvml.vram_used_mib", GG_LEVEL, 0},
    {"nvml.vram_total_mib", GG_LEVEL, 0},
};
static const struct gg_nvml_reading memory_readings[] = {
    {"video memory", MIB, 1e9,
     .variants = {VERSIONED("nvmlDeviceGetMemoryInfo_v2", struct gg_nvml_memory_v2, 2, used),
              MEMBER("nvmlDeviceGetMemoryInfo", struct gg_nvml_memory, used)}},
    {"video memory", MIB, 1e9, .is_never_zero = true,
     .variants = {MEMBER("nvmlDeviceGetMemoryInfo", struct gg_nvml_memory, total)}},
};
SOURCE(memory, 500, NULL);

static const struct gg_counter clocks_counters[] = {
    {"nvml.graphics_clock_mhz", GG_LEVEL, REFRESH_NS},
    {"nvml.memory_clock_mhz", GG_LEVEL, REFRESH_NS},
    {"nvml.video_clock_mhz", GG_LEVEL, REFRESH_NS},
    {"nvml.graphics_clock_max_mhz", GG_LEVEL, 0},
};
static const struct gg_nvml_reading clocks_readings[] = {
    {"core clock", 1, 2e4, .variants = {NUMBERED("nvmlDeviceGetClockInfo", GG_NVML_CLOCK_GRAPHICS)}},
    {"memory clock", 1, 5e4, .variants = {NUMBERED("nvmlDeviceGetClockInfo", GG_NVML_CLOCK_MEM)}},
    {"video clock", 1, 2e4, .variants = {NUMBERED("nvmlDeviceGetClockInfo", GG_NVML_CLOCK_VIDEO)}},
    {"highest clock", 1, 2e4, .is_never_zero = true,
     .variants = {NUMBERED("nvmlDeviceGetMaxClockInfo", GG_NVML_CLOCK_GRAPHICS)}},
};
SOURCE(clocks, 500, NULL);

static const struct gg_counter power_counters[] = {
    {"nvml.power_w", GG_LEVEL, REFRESH_NS},
    {"nvml.mean_power_w", GG_LEVEL, AVERAGING_NS},
    {"nvml.power_limit_w", GG_LEVEL, 0},
    {"nvml.total_energy_j", GG_LEVEL, REFRESH_NS},
};
static const struct gg_nvml_reading power_readings[] = {
    {"power", 1e3, 5000, .is_never_zero = true,
     .variants = {FIELD(GG_NVML_FI_DEV_POWER_INSTANT)}},
    {"power", 1e3, 5000, .is_never_zero = true,
     .variants = {PLAIN("nvmlDeviceGetPowerUsage")}},
    {"power limit", 1e3, 5000, .is_never_zero = true,
     .variants = {PLAIN("nvmlDeviceGetEnforcedPowerLimit")}},
    {"energy", 1e3, 1e15, .variants = {{"nvmlDeviceGetTotalEnergyConsumption", .is_wide = true}}},
};
SOURCE(power, 500, NULL);

static const struct gg_counter cooling_counters[] = {
    {"nvml.temp_c", GG_LEVEL, REFRESH_NS},
    {"nvml.memory_temp_c", GG_LEVEL, REFRESH_NS},
    {"nvml.fan_pct", GG_LEVEL, 0},
    {"nvml.fan_rpm", GG_LEVEL, 0},
};
static const struct gg_nvml_reading cooling_readings[] = {
    {"temperature", 1, 200,
     .variants = {VERSIONED("nvmlDeviceGetTemperatureV", struct gg_nvml_temperature, 1, celsius),
              NUMBERED("nvmlDeviceGetTemperature", GG_NVML_TEMPERATURE_GPU)}},
    {"memory temperature", 1, 200, .is_never_zero = true,
     .variants = {FIELD(GG_NVML_FI_DEV_MEMORY_TEMP)}},
    {"fan drive", 1, 200, .variants = {PLAIN("nvmlDeviceGetFanSpeed")}},
    {"fan speed", 1, 3e4,
     .variants = {VERSIONED("nvmlDeviceGetFanSpeedRPM", struct gg_nvml_fan_speed, 1, rpm)}},
};
SOURCE(cooling, 500, NULL);

static const struct gg_counter throttle_counters[] = {
    {"nvml.clock_reasons", GG_FLAGS, REFRESH_NS},
    {"nvml.performance_state", GG_LEVEL, REFRESH_NS},
};
static const struct gg_nvml_reading throttle_readings[] = {
    {"throttle reasons", 1, 0x1p52,
     .variants = {{"nvmlDeviceGetCurrentClocksEventReasons", .is_wide = true},
              {"nvmlDeviceGetCurrentClocksThrottleReasons", .is_wide = true}}},
    {"performance state", 1, 15, .variants = {PLAIN("nvmlDeviceGetPerformanceState")}},
};
SOURCE(throttle, 500, NULL);

static const struct gg_counter video_counters[] = {
    {"nvml.decoder_pct", GG_LEVEL, AVERAGING_NS},
    {"nvml.encoder_pct", GG_LEVEL, AVERAGING_NS},
};
static const struct gg_nvml_reading video_readings[] = {
    {"video decoder", 1, 100, .variants = {{"nvmlDeviceGetDecoderUtilization", .signature = GG_NVML_PAIR}}},
    {"video encoder", 1, 100, .variants = {{"nvmlDeviceGetEncoderUtilization", .signature = GG_NVML_PAIR}}},
};
SOURCE(video, 500, NULL);

static const struct gg_counter link_counters[] = {
    {"nvml.pcie_generation", GG_LEVEL, 0},
    {"nvml.pcie_lanes", GG_LEVEL, 0},
};
static const struct gg_nvml_reading link_readings[] = {
    {"PCIe link", 1, 7, .is_never_zero = true,
     .variants = {PLAIN("nvmlDeviceGetCurrPcieLinkGeneration")}},
    {"PCIe link", 1, 32, .is_never_zero = true,
     .variants = {PLAIN("nvmlDeviceGetCurrPcieLinkWidth")}},
};
SOURCE(link, 1000, NULL);

/* Newer drivers also have running totals, which are not used: their wrap width is undocumented. */
static const struct gg_counter traffic_counters[] = {
    {"nvml.pcie_rx_mib_s", GG_LEVEL, 0},
    {"nvml.pcie_tx_mib_s", GG_LEVEL, 0},
};
static const struct gg_nvml_reading traffic_readings[] = {
    {"PCIe traffic", 1024, 1e6,
     .variants = {NUMBERED("nvmlDeviceGetPcieThroughput", GG_NVML_PCIE_UTIL_RX_BYTES)}},
    {"PCIe traffic", 1024, 1e6,
     .variants = {NUMBERED("nvmlDeviceGetPcieThroughput", GG_NVML_PCIE_UTIL_TX_BYTES)}},
};
SOURCE(traffic, 2000, "each reading covers only 20 ms");
/* clang-format on */

extern const struct gg_source_type gg_nvml_process_source;
extern const struct gg_source_type gg_gpm_source;
extern const struct gg_source_type gg_cupti_source;

const struct gg_source_type *const gg_nvidia_sources[] = {
    &load_source,     &memory_source,   &clocks_source, &power_source,   &cooling_source,
    &throttle_source, &video_source,    &link_source,   &traffic_source, &gg_nvml_process_source,
    &gg_gpm_source,   &gg_cupti_source, NULL,
};

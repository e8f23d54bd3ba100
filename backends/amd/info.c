/* amdgpu's INFO ioctl: counters that sysfs lacks, and sensors for containers that hide hwmon. */
#include "backends/amd/node.h"

#include <errno.h>

/* A maximum clock at or below this is bogus: the Steam Deck reports 0, and Raphael this value. */
#define IDLE_CLOCK_KHZ 200000

enum {
    EVICTIONS,
    MOVED,
    CPU_FAULTS,
    VRAM_LOSSES,
    VRAM_USED,
    GTT_USED,
    LOAD,
    CLOCK,
    MEMORY_CLOCK,
    TEMP,
    CARD_POWER,
    QUERY_COUNT,
    MAX_CLOCK = QUERY_COUNT,
    MAX_MEMORY_CLOCK,
    COMPUTE_UNITS,
    BUS_WIDTH,
    VRAM_TOTAL,
    GTT_TOTAL,
};

static const struct gg_counter counters[] = {
    [EVICTIONS] = {.name = "amd_info.evictions", GG_AMOUNT},
    [MOVED] = {.name = "amd_info.moved_mib", GG_AMOUNT},
    [CPU_FAULTS] = {.name = "amd_info.cpu_faults", GG_AMOUNT},
    [VRAM_LOSSES] = {.name = "amd_info.vram_losses"},
    [VRAM_USED] = {.name = "amd_info.vram_used_mib"},
    [GTT_USED] = {.name = "amd_info.gtt_used_mib"},
    [LOAD] = {.name = "amd_info.load_pct"},
    [CLOCK] = {.name = "amd_info.clock_mhz"},
    [MEMORY_CLOCK] = {.name = "amd_info.memory_clock_mhz"},
    [TEMP] = {.name = "amd_info.chip_temp_c"},
    [CARD_POWER] = {.name = "amd_info.card_power_w"},
    [MAX_CLOCK] = {.name = "amd_info.max_clock_mhz", GG_CONSTANT},
    [MAX_MEMORY_CLOCK] = {.name = "amd_info.max_memory_clock_mhz", GG_CONSTANT},
    [COMPUTE_UNITS] = {.name = "amd_info.compute_units", GG_CONSTANT},
    [BUS_WIDTH] = {.name = "amd_info.memory_bus_bits", GG_CONSTANT},
    [VRAM_TOTAL] = {.name = "amd_info.vram_total_mib", GG_CONSTANT},
    [GTT_TOTAL] = {.name = "amd_info.gtt_total_mib", GG_CONSTANT},
};

static const struct {
    uint32_t query, sensor;
    double divisor;
} queries[QUERY_COUNT] = {
    [EVICTIONS] = {AMDGPU_INFO_NUM_EVICTIONS, 0, 1},
    [MOVED] = {AMDGPU_INFO_NUM_BYTES_MOVED, 0, GG_AMD_MIB},
    [CPU_FAULTS] = {AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS, 0, 1},
    [VRAM_LOSSES] = {AMDGPU_INFO_VRAM_LOST_COUNTER, 0, 1},
    [VRAM_USED] = {AMDGPU_INFO_VRAM_USAGE, 0, GG_AMD_MIB},
    [GTT_USED] = {AMDGPU_INFO_GTT_USAGE, 0, GG_AMD_MIB},
    [LOAD] = {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_LOAD, 1},
    [CLOCK] = {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GFX_SCLK, 1},
    [MEMORY_CLOCK] = {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GFX_MCLK, 1},
    [TEMP] = {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_TEMP, 1000},
    [CARD_POWER] = {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_AVG_POWER, 1},
};

struct info_state {
    struct gg_amd_node node;
    bool has_succeeded[QUERY_COUNT];
};

static void read_counter(struct gg_source *source, size_t counter, bool is_opening)
{
    struct info_state *state = source->state;
    struct drm_amdgpu_info query = {.query = queries[counter].query,
                                    .sensor_info.type = queries[counter].sensor};
    union {
        uint32_t narrow;
        uint64_t wide;
    } reply;
    if (!gg_amd_query(source, query, &reply, sizeof reply)) {
        /* Failing and missing sensors give the same errors. One that worked before exists. */
        if (state->has_succeeded[counter] && (errno == EINVAL || errno == ENOENT))
            gg_source_absent(source, counter, GPUGAUGE_GAP, NULL,
                             "the GPU's firmware did not answer, as during a reset");
        else
            gg_amd_query_failed(source, counter);
        return;
    }
    state->has_succeeded[counter] = true;
    bool is_narrow = query.query == AMDGPU_INFO_SENSOR || counter == VRAM_LOSSES;
    double number = (double)(is_narrow ? reply.narrow : reply.wide) / queries[counter].divisor;
    if (counter == LOAD && number > 100)
        return;
    if (is_opening)
        gg_source_offer(source, counter);
    else if (counters[counter].kind == GG_AMOUNT)
        gg_source_set_total(source, counter, number);
    else
        gg_source_set(source, counter, number);
}

static void set_if_known(struct gg_source *source, size_t counter, double number)
{
    if (number > 0)
        gg_source_set(source, counter, number);
}

static void offer_counters(struct gg_source *source)
{
    struct drm_amdgpu_info_device device;
    struct drm_amdgpu_memory_info memory;
    if (!gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_DEV_INFO}, &device,
                      sizeof device) ||
        !gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_MEMORY}, &memory,
                      sizeof memory)) {
        gg_amd_query_failed(source, GG_ALL_COUNTERS);
        return;
    }
    if (device.max_engine_clock > IDLE_CLOCK_KHZ)
        gg_source_set(source, MAX_CLOCK, (double)device.max_engine_clock / 1000);
    set_if_known(source, MAX_MEMORY_CLOCK, (double)device.max_memory_clock / 1000);
    set_if_known(source, COMPUTE_UNITS, device.cu_active_number);
    set_if_known(source, BUS_WIDTH, device.vram_bit_width);
    set_if_known(source, VRAM_TOTAL, (double)memory.vram.total_heap_size / GG_AMD_MIB);
    set_if_known(source, GTT_TOTAL, (double)memory.gtt.total_heap_size / GG_AMD_MIB);

    /* An APU's power includes its CPU, and before Vega the query can sleep for seconds. */
    bool has_power =
        !(device.ids_flags & AMDGPU_IDS_FLAGS_FUSION) && device.family >= AMDGPU_FAMILY_AI;
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        if (i != CARD_POWER || has_power)
            read_counter(source, i, true);
    }
}

static void open_info(struct gg_source *source)
{
    if (gg_amd_node_open(source))
        offer_counters(source);
    gg_amd_node_close(source);
}

static void read_info(struct gg_source *source)
{
    if (!gg_amd_node_open(source))
        return;
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        if (gg_source_wants(source, i))
            read_counter(source, i, false);
    }
}

const struct gg_source_type gg_amd_info_source = {
    .name = "amd-info",
    .verified = "our fake kernel, with real chips' descriptions",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 50 * GG_MILLISECOND,
    .min_period_ns = 20 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .state_size = sizeof(struct info_state),
    .open = open_info,
    .read = read_info,
    .suspend = gg_amd_node_suspend,
    .close = gg_amd_node_close,
};

/* Polls the status registers, which have a busy bit for each block of the pipeline. A sample is
 * 0 or 100, so the mean over a span is the share of time that the block was busy. */
#include "backends/amd/chips.h"
#include "backends/amd/node.h"

#include <errno.h>
#include <radeon_drm.h>

#define PERIOD_NS GG_MILLISECOND
#define LOAD_PERIOD_NS (4 * GG_MILLISECOND)
#define RETRY_PERIOD_NS (50 * GG_MILLISECOND)
#define GRAPHICS_CORE_ID 11 /* in ip_discovery */

enum {
    GRBM_STATUS,
    GRBM_STATUS2,
    CP_STAT,
    REGISTER_COUNT
};
static const uint32_t dword_offsets[REGISTER_COUNT] = {0x2004, 0x2002, 0x21a0};

/* GPU generations, as ten times the graphics core's version. */
/* clang-format off */
enum { PRE_GCN = 50, GFX6 = 60, GFX7 = 70, GFX8 = 80, GFX9 = 90, GFX10 = 100, GFX10_1 = 101,
       GFX10_3 = 103, GFX11 = 110, GFX11_5 = 115, GFX12 = 120 };

enum {
    GRAPHICS, SHADERS, TEXTURE, GEOMETRY, PRIMITIVES, RASTER, EXPORT, DEPTH, COLOR, COMMANDS,
    TEXTURE_CACHE, TRANSLATION, MEMORY, COMPUTE, COPY, CACHE_FLUSH, COMMAND_DMA, LOAD, SAMPLES,
};
/* clang-format on */

static const struct gg_counter counters[] = {
    [GRAPHICS] = {.name = "amd_blocks.graphics_pct"},
    [SHADERS] = {.name = "amd_blocks.shaders_pct"},
    [TEXTURE] = {.name = "amd_blocks.texture_pct"},
    [GEOMETRY] = {.name = "amd_blocks.geometry_pct"},
    [PRIMITIVES] = {.name = "amd_blocks.primitives_pct"},
    [RASTER] = {.name = "amd_blocks.raster_pct"},
    [EXPORT] = {.name = "amd_blocks.export_pct"},
    [DEPTH] = {.name = "amd_blocks.depth_pct"},
    [COLOR] = {.name = "amd_blocks.color_pct"},
    [COMMANDS] = {.name = "amd_blocks.commands_pct"},
    [TEXTURE_CACHE] = {.name = "amd_blocks.texture_cache_pct"},
    [TRANSLATION] = {.name = "amd_blocks.translation_pct"},
    [MEMORY] = {.name = "amd_blocks.memory_pct"},
    [COMPUTE] = {.name = "amd_blocks.compute_pct"},
    [COPY] = {.name = "amd_blocks.copy_pct"},
    [CACHE_FLUSH] = {.name = "amd_blocks.cache_flush_pct"},
    [COMMAND_DMA] = {.name = "amd_blocks.command_dma_pct"},
    [LOAD] = {.name = "amd_blocks.load_pct"},
    [SAMPLES] = {.name = "amd_blocks.samples", GG_AMOUNT},
};

static const struct busy_bit {
    uint8_t counter, status_register, number;
    uint8_t first, last; /* the generations that have it */
} bits[] = {
    {GRAPHICS, GRBM_STATUS, 31, PRE_GCN, GFX12},
    {LOAD, GRBM_STATUS, 31, PRE_GCN, GFX12},
    {SHADERS, GRBM_STATUS, 22, GFX6, GFX12},             /* SPI */
    {TEXTURE, GRBM_STATUS, 14, GFX6, GFX12},             /* TA */
    {GEOMETRY, GRBM_STATUS, 17, GFX6, GFX9},             /* VGT */
    {GEOMETRY, GRBM_STATUS, 21, GFX10, GFX12},           /* GE */
    {PRIMITIVES, GRBM_STATUS, 25, GFX6, GFX12},          /* PA */
    {RASTER, GRBM_STATUS, 24, GFX6, GFX12},              /* SC */
    {EXPORT, GRBM_STATUS, 20, GFX6, GFX12},              /* SX */
    {DEPTH, GRBM_STATUS, 26, GFX6, GFX12},               /* DB */
    {COLOR, GRBM_STATUS, 30, GFX6, GFX12},               /* CB */
    {COMMANDS, GRBM_STATUS, 29, GFX6, GFX12},            /* CP */
    {TEXTURE_CACHE, GRBM_STATUS2, 9, GFX6, GFX6},        /* TC */
    {TEXTURE_CACHE, GRBM_STATUS2, 25, GFX7, GFX9},       /* TC */
    {TEXTURE_CACHE, GRBM_STATUS2, 25, GFX10_1, GFX10_1}, /* TCP */
    {TEXTURE_CACHE, GRBM_STATUS2, 27, GFX10_3, GFX12},   /* TCP */
    {TRANSLATION, GRBM_STATUS2, 15, GFX9, GFX12},        /* UTCL2 */
    {MEMORY, GRBM_STATUS2, 16, GFX9, GFX12},             /* EA */
    {COMPUTE, GRBM_STATUS2, 29, GFX7, GFX12},            /* CPC */
    {COPY, GRBM_STATUS2, 21, GFX10, GFX12},              /* SDMA */
    {CACHE_FLUSH, CP_STAT, 21, GFX6, GFX12},             /* SURFACE_SYNC */
    {COMMAND_DMA, CP_STAT, 22, GFX6, GFX12},             /* DMA */
};

/* Family 143 is both RDNA1 and RDNA2. Without a minor version, only their common bits are used. */
static const struct {
    uint32_t family;
    unsigned generation;
} families[] = {
    {110, GFX6},  {120, GFX7},  {125, GFX7},    {130, GFX8},    {135, GFX8},    {141, GFX9},
    {142, GFX9},  {143, GFX10}, {144, GFX10_3}, {146, GFX10_3}, {149, GFX10_3}, {151, GFX10_3},
    {145, GFX11}, {148, GFX11}, {150, GFX11_5}, {154, GFX11_5}, {152, GFX12},
};

struct blocks_state {
    struct gg_amd_node node;
    unsigned generation; /* 0 until it is known */
    bool driver_has_load;
    uint32_t random;
};

static unsigned rdna_generation(struct gg_source *source)
{
    /* struct drm_amdgpu_info_hw_ip, whose last member older headers lack: ip_discovery_version. */
    uint32_t engine[8];
    struct drm_amdgpu_info query = {.query = AMDGPU_INFO_HW_IP_INFO,
                                    .query_hw_ip.type = AMDGPU_HW_IP_GFX};
    int64_t minor = gg_amd_query(source, query, engine, sizeof engine) ? engine[7] >> 8 & 0xff : 0;
    if (minor == 0)
        gg_io_read_integer(source->io, &minor, "%s/ip_discovery/die/0/%d/0/minor",
                           source->gpu->device_path, GRAPHICS_CORE_ID);
    return minor == 1 ? GFX10_1 : minor == 3 ? GFX10_3 : GFX10;
}

static unsigned amdgpu_generation(struct gg_source *source)
{
    struct drm_amdgpu_info_device device;
    if (!gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_DEV_INFO}, &device,
                      sizeof device)) {
        gg_amd_query_failed(source, GG_ALL_COUNTERS);
        return 0;
    }
    for (size_t i = 0; i < GG_COUNT(families); i++) {
        if (families[i].family == device.family)
            return families[i].generation == GFX10 ? rdna_generation(source)
                                                   : families[i].generation;
    }
    gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, "update gpugauge",
                     "the status registers of chip family %u are unknown", device.family);
    return 0;
}

/* radeon does not report the generation, but it rejects each of these requests with EINVAL on chips
 * older than the generation that introduced it. */
static unsigned radeon_generation(struct gg_source *source)
{
    uint32_t modes[32];
    if (gg_amd_radeon_query(source, RADEON_INFO_CIK_MACROTILE_MODE_ARRAY, 0, modes, sizeof modes))
        return GFX7;
    if (errno == EINVAL &&
        gg_amd_radeon_query(source, RADEON_INFO_SI_TILE_MODE_ARRAY, 0, modes, sizeof modes))
        return GFX6;
    if (errno == EINVAL)
        return PRE_GCN;
    gg_amd_query_failed(source, GG_ALL_COUNTERS);
    return 0;
}

static bool ensure_open(struct gg_source *source)
{
    struct blocks_state *state = source->state;
    if (!gg_amd_node_open(source))
        return false;
    if (!state->generation)
        state->generation =
            gg_amd_is_radeon(source->gpu) ? radeon_generation(source) : amdgpu_generation(source);
    return state->generation;
}

static bool has_bit(const struct gg_source *source, const struct busy_bit *bit)
{
    const struct blocks_state *state = source->state;
    /* Polling replaces a missing load figure only on chips without GFXOFF power gating, which the
     * polling would prevent. */
    if (bit->counter == LOAD)
        return !state->driver_has_load &&
               (state->generation <= GFX8 || gg_amd_is_cyan_skillfish(source->gpu->device_id));
    if (gg_amd_is_radeon(source->gpu) && bit->status_register == CP_STAT)
        return false;
    return state->generation >= bit->first && state->generation <= bit->last;
}

/* No register is read here, because that would power the graphics core up. */
static void open_blocks(struct gg_source *source)
{
    struct blocks_state *state = source->state;
    int64_t load;
    state->driver_has_load =
        gg_io_read_integer(source->io, &load, "%s/gpu_busy_percent", source->gpu->device_path) &&
        load <= 100;
    if (ensure_open(source)) {
        gg_source_offer(source, SAMPLES);
        for (size_t i = 0; i < GG_COUNT(bits); i++) {
            if (has_bit(source, &bits[i]))
                gg_source_offer(source, bits[i].counter);
        }
    }
    gg_amd_node_close(source);
}

static bool read_register(struct gg_source *source, size_t which, uint32_t *value)
{
    struct drm_amdgpu_info query = {
        .query = AMDGPU_INFO_READ_MMR_REG,
        .read_mmr_reg = {dword_offsets[which], .count = 1, .instance = UINT32_MAX}};
    if (gg_amd_is_radeon(source->gpu)
            ? !gg_amd_radeon_query(source, RADEON_INFO_READ_REG, 4 * dword_offsets[which], value,
                                   sizeof *value)
            : !gg_amd_query(source, query, value, sizeof *value)) {
        gg_amd_query_failed(source, GG_ALL_COUNTERS);
        return false;
    }
    if (*value == UINT32_MAX)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL,
                         "the GPU's registers do not answer: it is powered down or resetting");
    return *value != UINT32_MAX;
}

/* A random 0.5 to 1.5 times the period, so that samples do not alias with the frame rate. */
static uint64_t jitter(struct blocks_state *state, uint64_t period_ns)
{
    state->random = state->random * 1664525 + 1013904223;
    return period_ns / 2 + (period_ns * state->random >> 32);
}

static void read_blocks(struct gg_source *source)
{
    source->period_ns = RETRY_PERIOD_NS;
    if (!ensure_open(source))
        return;
    bool is_needed[REGISTER_COUNT] = {[GRBM_STATUS] = gg_source_wants(source, SAMPLES)};
    bool only_load = !is_needed[GRBM_STATUS];
    for (size_t i = 0; i < GG_COUNT(bits); i++) {
        if (gg_source_wants(source, bits[i].counter) && has_bit(source, &bits[i])) {
            is_needed[bits[i].status_register] = true;
            only_load &= bits[i].counter == LOAD;
        }
    }
    if (only_load && !is_needed[GRBM_STATUS]) {
        source->period_ns = GG_SECOND;
        return;
    }
    uint32_t values[REGISTER_COUNT] = {0};
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        if (is_needed[i] && !read_register(source, i, &values[i]))
            return;
    }
    for (const struct busy_bit *bit = bits; bit < bits + GG_COUNT(bits); bit++) {
        if (is_needed[bit->status_register] && has_bit(source, bit))
            gg_source_set(source, bit->counter,
                          values[bit->status_register] >> bit->number & 1 ? 100 : 0);
    }
    gg_source_set(source, SAMPLES, 1);
    source->period_ns = jitter(source->state, only_load ? LOAD_PERIOD_NS : PERIOD_NS);
}

static bool has_status_registers(const struct gpugauge_gpu *gpu)
{
    return gg_amd_is_amdgpu(gpu) || gg_amd_is_radeon(gpu);
}

const struct gg_source_type gg_amd_blocks_source = {
    .name = "amd-blocks",
    .verified = "our fake kernel, on which radeontop agrees",
    .note = "N samples are good to 50/sqrt(N) points; polling keeps the graphics core powered",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_SAMPLED,
    .period_ns = PERIOD_NS,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = has_status_registers,
    .state_size = sizeof(struct blocks_state),
    .open = open_blocks,
    .read = read_blocks,
    .suspend = gg_amd_node_suspend,
    .close = gg_amd_node_close,
};

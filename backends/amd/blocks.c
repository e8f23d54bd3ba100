/* Polls the status registers, which have a busy bit for each block of the pipeline. A sample is
 * 0 or 100, so the mean over a span is the share of time that the block was busy. */
#include "backends/amd/chips.h"
#include "backends/amd/generation.h"
#include "backends/amd/node.h"

#include <errno.h>
#include <radeon_drm.h>

#define PERIOD_NS GG_MILLISECOND
#define LOAD_PERIOD_NS (4 * GG_MILLISECOND)
#define RETRY_PERIOD_NS (50 * GG_MILLISECOND)
#define FAMILY_VEGA 141

enum {
    GRBM_STATUS,
    GRBM_STATUS2,
    CP_STAT,
    REGISTER_COUNT
};
static const uint32_t dword_offsets[REGISTER_COUNT] = {0x2004, 0x2002, 0x21a0};

/* clang-format off */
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
    {GRAPHICS, GRBM_STATUS, 31, GG_PRE_GCN, GG_GFX12},
    {LOAD, GRBM_STATUS, 31, GG_PRE_GCN, GG_GFX12},
    {SHADERS, GRBM_STATUS, 22, GG_GFX6, GG_GFX12},             /* SPI */
    {TEXTURE, GRBM_STATUS, 14, GG_GFX6, GG_GFX12},             /* TA */
    {GEOMETRY, GRBM_STATUS, 17, GG_GFX6, GG_GFX9},             /* VGT */
    {GEOMETRY, GRBM_STATUS, 21, GG_GFX10, GG_GFX12},           /* GE */
    {PRIMITIVES, GRBM_STATUS, 25, GG_GFX6, GG_GFX12},          /* PA */
    {RASTER, GRBM_STATUS, 24, GG_GFX6, GG_GFX12},              /* SC */
    {EXPORT, GRBM_STATUS, 20, GG_GFX6, GG_GFX12},              /* SX */
    {DEPTH, GRBM_STATUS, 26, GG_GFX6, GG_GFX12},               /* DB */
    {COLOR, GRBM_STATUS, 30, GG_GFX6, GG_GFX12},               /* CB */
    {COMMANDS, GRBM_STATUS, 29, GG_GFX6, GG_GFX12},            /* CP */
    {TEXTURE_CACHE, GRBM_STATUS2, 9, GG_GFX6, GG_GFX6},        /* TC */
    {TEXTURE_CACHE, GRBM_STATUS2, 25, GG_GFX7, GG_GFX9},       /* TC */
    {TEXTURE_CACHE, GRBM_STATUS2, 25, GG_GFX10_1, GG_GFX10_1}, /* TCP */
    {TEXTURE_CACHE, GRBM_STATUS2, 27, GG_GFX10_3, GG_GFX12},   /* TCP */
    {TRANSLATION, GRBM_STATUS2, 15, GG_GFX9, GG_GFX12},        /* UTCL2 */
    {MEMORY, GRBM_STATUS2, 16, GG_GFX9, GG_GFX12},             /* EA */
    {COMPUTE, GRBM_STATUS2, 29, GG_GFX7, GG_GFX12},            /* CPC */
    {COPY, GRBM_STATUS2, 21, GG_GFX10, GG_GFX12},              /* SDMA */
    {CACHE_FLUSH, CP_STAT, 21, GG_GFX6, GG_GFX12},             /* SURFACE_SYNC */
    {COMMAND_DMA, CP_STAT, 22, GG_GFX6, GG_GFX12},             /* DMA */
};

/* Family 143 is both RDNA1 and RDNA2. Without a minor version, only their common bits are used.
 * Family 152 is both RDNA4 and the compute-only 12.1, whose bits differ. */
static const struct {
    uint32_t family;
    unsigned generation;
} families[] = {
    {110, GG_GFX6},    {120, GG_GFX7},    {125, GG_GFX7},  {130, GG_GFX8},    {135, GG_GFX8},
    {141, GG_GFX9},    {142, GG_GFX9},    {143, GG_GFX10}, {144, GG_GFX10_3}, {146, GG_GFX10_3},
    {149, GG_GFX10_3}, {151, GG_GFX10_3}, {145, GG_GFX11}, {148, GG_GFX11},   {150, GG_GFX11_5},
    {154, GG_GFX11_5}, {152, GG_GFX12},
};

struct blocks_state {
    struct gg_amd_node node;
    unsigned generation; /* 0 until it is known */
    bool driver_has_load;
    bool is_compute_only; /* an Instinct: it has the bits of the graphics blocks, but not the blocks
                           */
    uint32_t random;
};

/* struct drm_amdgpu_info_hw_ip, whose last member older headers lack. */
struct engine {
    uint32_t unused[6];
    uint32_t available_rings;
    uint32_t ip_discovery_version;
};

static bool query_graphics_engine(struct gg_source *source, struct engine *engine)
{
    struct drm_amdgpu_info query = {.query = AMDGPU_INFO_HW_IP_INFO,
                                    .query_hw_ip.type = AMDGPU_HW_IP_GFX};
    return gg_amd_query(source, query, engine, sizeof *engine);
}

/* For a family that spans generations. */
static unsigned add_minor_version(struct gg_source *source, unsigned generation)
{
    struct engine engine;
    if (query_graphics_engine(source, &engine) && engine.ip_discovery_version)
        return generation + (engine.ip_discovery_version >> 8 & 0xff);
    return source->gpu->amd_generation / 10U == generation / 10 ? source->gpu->amd_generation
                                                                : generation;
}

static unsigned amdgpu_generation(struct gg_source *source)
{
    struct blocks_state *state = source->state;
    struct drm_amdgpu_info_device device;
    if (!gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_DEV_INFO}, &device,
                      sizeof device)) {
        gg_amd_query_failed(source, GG_ALL_COUNTERS);
        return 0;
    }
    /* Only in Vega's family: later chips also lack graphics rings when they use user queues. */
    struct engine engine;
    state->is_compute_only = device.family == FAMILY_VEGA &&
                             query_graphics_engine(source, &engine) && !engine.available_rings;
    unsigned generation = 0;
    for (size_t i = 0; i < GG_COUNT(families); i++) {
        if (families[i].family == device.family)
            generation = families[i].generation;
    }
    if (generation == GG_GFX10 || generation == GG_GFX12)
        generation = add_minor_version(source, generation);
    if (generation && generation <= GG_GFX12)
        return generation;
    gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, "update gpugauge",
                     "the status registers of this chip of family %u are unknown", device.family);
    return 0;
}

/* radeon does not report the generation, but it rejects each of these requests with EINVAL on chips
 * older than the generation that introduced it. */
static unsigned radeon_generation(struct gg_source *source)
{
    uint32_t modes[32];
    if (gg_amd_radeon_query(source, RADEON_INFO_CIK_MACROTILE_MODE_ARRAY, 0, modes, sizeof modes))
        return GG_GFX7;
    if (errno == EINVAL &&
        gg_amd_radeon_query(source, RADEON_INFO_SI_TILE_MODE_ARRAY, 0, modes, sizeof modes))
        return GG_GFX6;
    if (errno == EINVAL)
        return GG_PRE_GCN;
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

static bool is_graphics_block(size_t counter)
{
    return counter >= GEOMETRY && counter <= COLOR;
}

static bool has_bit(const struct gg_source *source, const struct busy_bit *bit)
{
    const struct blocks_state *state = source->state;
    /* Polling replaces a missing load figure only on chips without GFXOFF power gating, which the
     * polling would prevent. */
    if (bit->counter == LOAD)
        return !state->driver_has_load &&
               (state->generation <= GG_GFX8 || gg_amd_is_cyan_skillfish(source->gpu->device_id));
    if (gg_amd_is_radeon(source->gpu) && bit->status_register == CP_STAT)
        return false;
    if (state->is_compute_only && is_graphics_block(bit->counter))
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

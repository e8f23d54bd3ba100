/* The radeon driver has no memory figures in sysfs, so they come from its ioctls. */
#include "backends/amd/node.h"

#include <radeon_drm.h>

enum {
    VRAM_USED,
    GTT_USED,
    MEMORY_CLOCK,
    QUERY_COUNT,
    VRAM_TOTAL = QUERY_COUNT,
    GTT_TOTAL
};

static const struct gg_counter counters[] = {
    [VRAM_USED] = {.name = "radeon.vram_used_mib"},
    [GTT_USED] = {.name = "radeon.gtt_used_mib"},
    [MEMORY_CLOCK] = {.name = "radeon.memory_clock_mhz"},
    [VRAM_TOTAL] = {.name = "radeon.vram_total_mib", GG_CONSTANT},
    [GTT_TOTAL] = {.name = "radeon.gtt_total_mib", GG_CONSTANT},
};

static const uint32_t requests[QUERY_COUNT] = {
    [VRAM_USED] = RADEON_INFO_VRAM_USAGE,
    [GTT_USED] = RADEON_INFO_GTT_USAGE,
    [MEMORY_CLOCK] = RADEON_INFO_CURRENT_GPU_MCLK,
};

static void read_counter(struct gg_source *source, size_t counter)
{
    union {
        uint32_t mhz;
        uint64_t bytes;
    } reply;
    if (!gg_amd_radeon_query(source, requests[counter], 0, &reply, sizeof reply))
        gg_amd_query_failed(source, counter);
    else if (counter != MEMORY_CLOCK)
        gg_source_set(source, counter, (double)reply.bytes / GG_AMD_MIB);
    else if (reply.mhz > 0)
        gg_source_set(source, counter, reply.mhz);
}

static void open_radeon(struct gg_source *source)
{
    const struct gg_amd_node *node = source->state;
    if (!gg_amd_node_open(source))
        return;
    struct drm_radeon_gem_info sizes = {0};
    if (gg_io_ioctl(source->io, node->file, DRM_IOCTL_RADEON_GEM_INFO, &sizes, &sizes, sizeof sizes,
                    "radeon gem info") == 0) {
        gg_source_set(source, VRAM_TOTAL, (double)sizes.vram_size / GG_AMD_MIB);
        gg_source_set(source, GTT_TOTAL, (double)sizes.gart_size / GG_AMD_MIB);
    }
    for (size_t i = 0; i < QUERY_COUNT; i++)
        read_counter(source, i);
    gg_amd_node_close(source);
}

static void read_radeon(struct gg_source *source)
{
    if (!gg_amd_node_open(source))
        return;
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        if (gg_source_wants(source, i))
            read_counter(source, i);
    }
}

const struct gg_source_type gg_amd_radeon_source = {
    .name = "radeon-info",
    .verified = "our fake kernel, on which radeontop agrees",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_radeon,
    .state_size = sizeof(struct gg_amd_node),
    .open = open_radeon,
    .read = read_radeon,
    .suspend = gg_amd_node_suspend,
    .close = gg_amd_node_close,
};

/* Relates the GPU's clock, which stamps its timestamp queries, to CLOCK_MONOTONIC. */
#include "backends/amd/node.h"

#define ATTEMPTS 3

enum {
    OFFSET,
    UNCERTAINTY,
    RATE
};

static const struct gg_counter counters[] = {
    [OFFSET] = {.name = "amd_timestamp.offset_ns"},
    [UNCERTAINTY] = {.name = "amd_timestamp.uncertainty_ns"},
    [RATE] = {.name = "amd_timestamp.rate_khz", GG_CONSTANT},
};

struct timestamp_state {
    struct gg_amd_node node;
    uint32_t rate_khz;
};

static bool ensure_rate(struct gg_source *source)
{
    struct timestamp_state *state = source->state;
    struct drm_amdgpu_info_device device;
    if (!gg_amd_node_open(source))
        return false;
    if (state->rate_khz)
        return true;
    if (!gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_DEV_INFO}, &device,
                      sizeof device))
        gg_amd_query_failed(source, GG_ALL_COUNTERS);
    state->rate_khz = device.gpu_counter_freq;
    return state->rate_khz > 0;
}

static void open_timestamp(struct gg_source *source)
{
    const struct timestamp_state *state = source->state;
    if (ensure_rate(source)) {
        gg_source_set(source, RATE, state->rate_khz);
        gg_source_offer(source, OFFSET);
        gg_source_offer(source, UNCERTAINTY);
    }
    gg_amd_node_close(source);
}

/* Reads the GPU's clock between two readings of CLOCK_MONOTONIC, and keeps the fastest attempt. */
static void read_timestamp(struct gg_source *source)
{
    const struct timestamp_state *state = source->state;
    if (!ensure_rate(source))
        return;
    double offset_ns = 0;
    uint64_t shortest_ns = UINT64_MAX;
    for (int i = 0; i < ATTEMPTS; i++) {
        uint64_t ticks;
        uint64_t before_ns = gg_io_now_ns(source->io);
        if (!gg_amd_query(source, (struct drm_amdgpu_info){.query = AMDGPU_INFO_TIMESTAMP}, &ticks,
                          sizeof ticks)) {
            gg_amd_query_failed(source, GG_ALL_COUNTERS);
            return;
        }
        uint64_t took_ns = gg_io_now_ns(source->io) - before_ns;
        if (ticks == 0 || ticks == UINT64_MAX || took_ns >= shortest_ns)
            continue;
        shortest_ns = took_ns;
        offset_ns = (double)before_ns + (double)took_ns / 2 - (double)ticks * 1e6 / state->rate_khz;
    }
    if (shortest_ns == UINT64_MAX)
        return;
    gg_source_set(source, OFFSET, offset_ns);
    gg_source_set(source, UNCERTAINTY, (double)shortest_ns / 2);
}

const struct gg_source_type gg_amd_timestamp_source = {
    .name = "amd-timestamp",
    .verified = "our fake kernel only",
    .note = "on Vega and some RDNA3 chips each reading keeps the graphics core powered for 100 ms",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = GG_SECOND,
    .min_period_ns = GG_SECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .state_size = sizeof(struct timestamp_state),
    .open = open_timestamp,
    .read = read_timestamp,
    .suspend = gg_amd_node_suspend,
    .close = gg_amd_node_close,
};

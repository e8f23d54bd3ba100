/* The clock of a GPU that is not on PCI, such as Mali or Adreno. */
#include "backends/drm/sources.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CLOCK,
    MAX_CLOCK,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [CLOCK] = {.name = "devfreq.clock_mhz"},
    [MAX_CLOCK] = {.name = "devfreq.max_clock_mhz"},
};

static const char *const files[COUNTER_COUNT] = {[CLOCK] = "cur_freq", [MAX_CLOCK] = "max_freq"};

struct devfreq_state {
    char device[128];
};

static bool applies(const struct gpugauge_gpu *gpu)
{
    return gpu->device_path[0] && !gpu->pci_address[0];
}

static void set_clock(struct gg_source *source, size_t counter)
{
    const struct devfreq_state *state = source->state;
    int64_t hertz;
    if (gg_io_read_integer(source->io, &hertz, "%s/devfreq/%s/%s", source->gpu->device_path,
                           state->device, files[counter]))
        gg_source_set(source, counter, (double)hertz / 1e6);
    else
        gg_source_absent_errno(source, counter, files[counter]);
}

static void open_devfreq(struct gg_source *source)
{
    struct devfreq_state *state = source->state;
    char *names = gg_io_list(source->io, "%s/devfreq", source->gpu->device_path);
    snprintf(state->device, sizeof state->device, "%s", names ? names : "");
    free(names);
    for (size_t i = 0; state->device[0] && i < COUNTER_COUNT; i++)
        set_clock(source, i);
}

static void read_devfreq(struct gg_source *source)
{
    gg_source_read_wanted(source, set_clock);
}

const struct gg_source_type gg_devfreq_source = {
    .name = "devfreq",
    .verified = "made-up files only",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .min_period_ns = 20 * GG_MILLISECOND,
    .needs_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct devfreq_state),
    .open = open_devfreq,
    .read = read_devfreq,
};

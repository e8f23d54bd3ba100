/* Power and energy from hwmon. This is a separate source, and open does not read its power files,
 * because on Hawaii, Bonaire, Tonga and Fiji one read sleeps for half a second or more. */
#include "backends/drm/sensors.h"
#include "backends/drm/sources.h"

#include <math.h>

#define PERIOD (100 * GG_MILLISECOND)

enum {
    POWER,
    PACKAGE_POWER,
    CARD_ENERGY,
    CHIP_ENERGY,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [POWER] = {.name = "hwmon.power_w"},
    [PACKAGE_POWER] = {.name = "hwmon.package_power_w"},
    [CARD_ENERGY] = {.name = "hwmon.card_energy_j", .kind = GG_AMOUNT},
    [CHIP_ENERGY] = {.name = "hwmon.chip_energy_j", .kind = GG_AMOUNT},
};

/* clang-format off */
#define POWER_CHANNELS                                                                             \
    {{"power", "_average", "PPT"}, {"power", "_input", "PPT"},                                     \
     {"power", "_average", "slowPPT"}, {"power", "_input", "slowPPT"},                             \
     {"power", "_average", NULL}, {"power", "_input", NULL}}

static const struct gg_sensor sensors[COUNTER_COUNT] = {
    [POWER] = {"power", 1e6, 0, 5000, POWER_CHANNELS},
    /* A running processor takes at least 0.1 W; some kernels report 1000 times too little. */
    [PACKAGE_POWER] = {"package power", 1e6, 0.1, 5000, POWER_CHANNELS},
    [CARD_ENERGY] = {"power", 1e6, 0, INFINITY, {{"energy", "_input", "card"}}},
    [CHIP_ENERGY] = {"power", 1e6, 0, INFINITY,
        {{"energy", "_input", "pkg"}, {"energy", "_input", NULL}}},
};
/* clang-format on */

struct power_state {
    struct gg_sensors found;
    struct energy_reading {
        double joules;
        bool is_fresh; /* it changed in this read, so its next increase covers one sample only */
    } last_energy[COUNTER_COUNT];
};

static void open_power(struct gg_source *source)
{
    struct power_state *state = source->state;
    struct gg_sensors *found = &state->found;
    gg_sensors_find(found, source, sensors);
    if (found->northbridge[0]) {
        static const size_t own[] = {POWER, CARD_ENERGY, CHIP_ENERGY};
        for (size_t i = 0; i < GG_COUNT(own); i++)
            gg_source_absent(source, own[i], GPUGAUGE_UNSUPPORTED, "use the metric package_power_w",
                             "this GPU shares one power meter with the CPU");
    } else if (found->files[PACKAGE_POWER][0]) {
        gg_source_absent(source, PACKAGE_POWER, GPUGAUGE_UNSUPPORTED, NULL,
                         "this GPU is not built into the processor");
    }
    gg_sensors_drop_if_zero(found, source, CARD_ENERGY, found->files[CARD_ENERGY]);
    gg_sensors_drop_if_zero(found, source, CHIP_ENERGY, found->files[CHIP_ENERGY]);
}

/* An awake GPU always uses energy, so an unchanged counter is a gap, not 0 W. */
static void set_energy(struct gg_source *source, size_t counter, double joules)
{
    struct energy_reading *last = &((struct power_state *)source->state)->last_energy[counter];
    if (joules == last->joules)
        gg_source_absent(source, counter, GPUGAUGE_GAP, NULL, "the energy counter stands still");
    else if (last->is_fresh && joules > last->joules)
        gg_source_set(source, counter, joules - last->joules);
    *last = (struct energy_reading){joules, !isnan(joules) && joules != last->joules};
}

static void read_power(struct gg_source *source)
{
    struct power_state *state = source->state;
    uint64_t begin_ns = gg_io_now_ns(source->io);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (!gg_source_wants(source, i))
            continue;
        double number = gg_sensors_read(&state->found, source, i);
        if (counters[i].kind == GG_AMOUNT)
            set_energy(source, i, number);
        else if (!isnan(number))
            gg_source_set(source, i, number);
    }
    /* A read holds the driver's power lock, so spend at most a fifth of the time reading. */
    source->period_ns = GG_MAX(PERIOD, 5 * (gg_io_now_ns(source->io) - begin_ns));
}

const struct gg_source_type gg_hwmon_power_source = {
    .name = "hwmon-power",
    .verified =
        "real sysfs captures of amdgpu, i915 and xe; energy over time only on made-up files",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = PERIOD,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_sensors_applies,
    .state_size = sizeof(struct power_state),
    .open = open_power,
    .read = read_power,
};

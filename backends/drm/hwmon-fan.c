/* The fan of an Intel card. Its drivers have no tachometer: a read gives the whole turns since
 * anyone's last read, divided by that time. So reads must be far apart, and the first is the mean
 * over an unknown time. */
#include "backends/drm/sensors.h"
#include "backends/drm/sources.h"

#include <math.h>

/* One turn in this time is 30 rpm. */
#define PERIOD_NS (2 * GG_SECOND)

static const struct gg_counter counter = {"hwmon.fan_rpm", GG_LEVEL, PERIOD_NS};
static const struct gg_sensor sensor = {"fan speed", 1, 0, 3e4, {{"fan", "_input", NULL}}};

struct fan_state {
    struct gg_sensors found;
    bool is_counting;
    double last_rpm;
};

static bool applies(const struct gpugauge_gpu *gpu)
{
    return gg_sensors_applies(gpu) &&
           (strcmp(gpu->driver, "i915") == 0 || strcmp(gpu->driver, "xe") == 0);
}

static void open_fan(struct gg_source *source)
{
    gg_sensors_find(&((struct fan_state *)source->state)->found, source, &sensor);
}

static void read_fan(struct gg_source *source)
{
    struct fan_state *state = source->state;
    double rpm = gg_sensors_read(&state->found, source, 0);
    /* A snapshot has one reading only. */
    if (!state->is_counting && !source->io->root)
        gg_source_absent(source, 0, GPUGAUGE_NOT_SAMPLED, NULL,
                         "the fan's turns are first counted for 2 s");
    else if (rpm == 0 && state->last_rpm != 0)
        gg_source_absent(source, 0, GPUGAUGE_GAP, NULL,
                         "the fan has just stopped, or another program has just read it");
    else if (!isnan(rpm))
        gg_source_set(source, 0, rpm);
    state->is_counting = true;
    state->last_rpm = rpm;
}

static void suspend_fan(struct gg_source *source)
{
    ((struct fan_state *)source->state)->is_counting = false;
}

const struct gg_source_type gg_hwmon_fan_source = {
    .name = "hwmon-fan",
    .verified = "real sysfs captures of i915 and xe; turns over time only on our fake kernel",
    .counters = &counter,
    .counter_count = 1,
    .method = GPUGAUGE_HELD,
    .period_ns = PERIOD_NS,
    .min_period_ns = PERIOD_NS,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct fan_state),
    .open = open_fan,
    .read = read_fan,
    .suspend = suspend_fan,
};

/* Temperatures, clocks, voltage, fan and power limit from hwmon. */
#include "backends/drm/hwmon-fan.h"
#include "backends/drm/sources.h"

#include <math.h>

enum {
    CHIP_TEMP,
    HOTSPOT_TEMP,
    MEMORY_TEMP,
    CORE_CLOCK,
    MEMORY_CLOCK,
    CORE_VOLTAGE,
    FAN_SPEED,
    FAN_DRIVE,
    POWER_LIMIT,
    COUNTER_COUNT,
};

_Static_assert(COUNTER_COUNT <= GG_MAX_SENSORS, "no room for the files");

static const struct gg_counter counters[COUNTER_COUNT] = {
    [CHIP_TEMP] = {.name = "hwmon.chip_temp_c"},
    [HOTSPOT_TEMP] = {.name = "hwmon.hotspot_temp_c"},
    [MEMORY_TEMP] = {.name = "hwmon.memory_temp_c"},
    [CORE_CLOCK] = {.name = "hwmon.core_clock_mhz"},
    [MEMORY_CLOCK] = {.name = "hwmon.memory_clock_mhz"},
    [CORE_VOLTAGE] = {.name = "hwmon.core_voltage_mv"},
    [FAN_SPEED] = {.name = "hwmon.fan_rpm"},
    [FAN_DRIVE] = {.name = "hwmon.fan_pct"},
    [POWER_LIMIT] = {.name = "hwmon.power_limit_w"},
};

/* clang-format off */
static const struct gg_sensor sensors[COUNTER_COUNT] = {
    [CHIP_TEMP] = {"temperature", 1e3, -200, 200,
        {{"temp", "_input", "edge"}, {"temp", "_input", "pkg"}, {"temp", "_input", NULL}}},
    [HOTSPOT_TEMP] = {"hotspot temperature", 1e3, -200, 200, {{"temp", "_input", "junction"}}},
    [MEMORY_TEMP] = {"memory temperature", 1e3, -200, 200,
        {{"temp", "_input", "mem"}, {"temp", "_input", "vram"}}},
    [CORE_CLOCK] = {"core clock", 1e6, 0, 2e4,
        {{"freq", "_input", "sclk"}, {"freq", "_input", NULL}}},
    [MEMORY_CLOCK] = {"memory clock", 1e6, 0, 5e4, {{"freq", "_input", "mclk"}}},
    [CORE_VOLTAGE] = {"core voltage", 1, 0, 3000,
        {{"in", "_input", "vddgfx"}, {"in", "_input", "pkg"}, {"in", "_input", "GPU core"},
         {"in", "_input", NULL}}},
    [FAN_SPEED] = {"fan speed", 1, 0, 3e4, {{"fan", "_input", NULL}}},
    [FAN_DRIVE] = {"fan drive", 2.55, 0, 100.5, {{"pwm", "", NULL}}},
    /* On Intel, max is the sustained limit and cap the burst limit; amdgpu has only a cap. */
    [POWER_LIMIT] = {"power limit", 1e6, 1, 5000,
        {{"power", "_max", "card"}, {"power", "_max", "pkg"}, {"power", "_max", NULL},
         {"power", "_cap", "card"}, {"power", "_cap", "PPT"}, {"power", "_cap", "slowPPT"},
         {"power", "_cap", NULL}}},
};
/* clang-format on */

struct hwmon_state {
    struct gg_sensors found;
    struct gg_counted_fan fan;
};

static double read_sensor(struct gg_source *source, size_t counter)
{
    struct hwmon_state *state = source->state;
    return counter == FAN_SPEED && gg_has_counted_fan(source->gpu)
               ? gg_counted_fan_read(&state->fan, &state->found, source, counter)
               : gg_sensors_read(&state->found, source, counter);
}

/* Some drivers report no drive while the fan turns. A counted fan may, until its speed is known. */
static bool may_turn(struct gg_source *source)
{
    double rpm = read_sensor(source, FAN_SPEED);
    return rpm > 0 || (isnan(rpm) && gg_has_counted_fan(source->gpu));
}

static void read_counter(struct gg_source *source, size_t counter)
{
    double number = read_sensor(source, counter);
    /* nouveau's pwm ranges to 100, not to hwmon's usual 255. */
    if (counter == FAN_DRIVE && strcmp(source->gpu->driver, "nouveau") == 0)
        number *= sensors[FAN_DRIVE].per_unit;
    if (counter == FAN_DRIVE && number == 0 && may_turn(source))
        gg_source_absent(source, counter, GPUGAUGE_GAP, NULL,
                         "the fan turns, yet the driver reports no drive");
    else if (!isnan(number))
        gg_source_set(source, counter, number);
}

static void open_hwmon(struct gg_source *source)
{
    struct gg_sensors *found = &((struct hwmon_state *)source->state)->found;
    gg_sensors_find(found, source, sensors);
    static const size_t never_zero[] = {HOTSPOT_TEMP, MEMORY_TEMP, POWER_LIMIT};
    for (size_t i = 0; i < GG_COUNT(never_zero); i++)
        gg_sensors_drop_if_zero(found, source, never_zero[i], found->files[never_zero[i]]);
    /* An idle core may read 0 V, but a northbridge cannot: if it does, neither is measured. */
    gg_sensors_drop_if_zero(found, source, CORE_VOLTAGE, found->northbridge);
    /* Read each file once, since a file can exist and still fail to be read. A read of a counted
     * fan would spoil another program's count. */
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if ((i != FAN_SPEED && i != FAN_DRIVE) || !gg_has_counted_fan(source->gpu))
            read_counter(source, i);
    }
}

static void read_hwmon(struct gg_source *source)
{
    gg_source_read_wanted(source, read_counter);
}

static void suspend_hwmon(struct gg_source *source)
{
    ((struct hwmon_state *)source->state)->fan = (struct gg_counted_fan){0};
}

const struct gg_source_type gg_hwmon_source = {
    .name = "hwmon",
    .verified = "real sysfs captures of amdgpu, radeon, i915 and xe",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .min_period_ns = 20 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_sensors_applies,
    .state_size = sizeof(struct hwmon_state),
    .open = open_hwmon,
    .read = read_hwmon,
    .suspend = suspend_hwmon,
};

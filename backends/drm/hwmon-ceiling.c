/* The most power that the card is built for, against which its power readings are judged. Unlike
 * the limit in force it is constant, so it costs one read. */
#include "backends/drm/sensors.h"
#include "backends/drm/sources.h"

#include <math.h>

static const struct gg_counter counter = {.name = "hwmon.power_ceiling_w", .kind = GG_CONSTANT};

/* amdgpu gives the highest limit that may be set; xe, i915 and nouveau a critical power. */
/* clang-format off */
static const struct gg_sensor sensor = {"highest power", 1e6, 10, 5000,
    {{"power", "_cap_max", "PPT"}, {"power", "_cap_max", "slowPPT"}, {"power", "_cap_max", NULL},
     {"power", "_crit", "card"}, {"power", "_crit", "pkg"}, {"power", "_crit", NULL}}};
/* clang-format on */

static void read_ceiling(struct gg_source *source)
{
    gg_sensors_find(source->state, source, &sensor);
    double watts = gg_sensors_read(source->state, source, 0);
    if (!isnan(watts))
        gg_source_set(source, 0, watts);
}

const struct gg_source_type gg_hwmon_ceiling_source = {
    .name = "hwmon-ceiling",
    .verified = "real sysfs captures of amdgpu and xe",
    .counters = &counter,
    .counter_count = 1,
    .method = GPUGAUGE_HELD,
    .period_ns = GG_SECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_sensors_applies,
    .state_size = sizeof(struct gg_sensors),
    .open = read_ceiling,
    .read = read_ceiling,
};

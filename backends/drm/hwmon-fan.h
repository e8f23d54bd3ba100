/* The fan of an Intel card. Its drivers have no tachometer: a read gives the whole turns since
 * anyone's last read, divided by that time. So reads must be far apart, and the first is the mean
 * over an unknown time. */
#pragma once

#include "backends/drm/sensors.h"

/* Zeroed, it starts a new count. */
struct gg_counted_fan {
    uint64_t due_ns;
    double rpm;      /* of the last read, or NaN */
    const char *gap; /* why `rpm` is not given, or NULL */
};

bool gg_has_counted_fan(const struct gpugauge_gpu *gpu);
/* As gg_sensors_read, but it repeats the last speed until the next read is due. */
double gg_counted_fan_read(struct gg_counted_fan *fan, const struct gg_sensors *sensors,
                           struct gg_source *source, size_t counter);

/* A GPU's hwmon files, bound to a source's counters by a table. */
#pragma once

#include "backends/core/hwmon.h"
#include "backends/core/source.h"

#define GG_MAX_SENSORS 12
#define GG_MAX_CHANNELS 8

struct gg_sensor {
    const char *what; /* for messages: "memory temperature" */
    double per_unit;  /* what the file holds for one of the counter's unit */
    double min;       /* a reading outside these is a driver's way of having none */
    double max;
    struct gg_hwmon_channel channels[GG_MAX_CHANNELS]; /* in order of preference */
};

struct gg_sensors {
    const struct gg_sensor *table; /* a row for each counter */
    char folder[GG_PATH_SIZE];
    char files[GG_MAX_SENSORS][GG_HWMON_FILE_SIZE]; /* empty where there is none */
    char northbridge[GG_HWMON_FILE_SIZE];           /* only AMD's built-in graphics has one */
};

bool gg_sensors_applies(const struct gpugauge_gpu *gpu);
/* Offers the counters whose files exist, without reading any. */
void gg_sensors_find(struct gg_sensors *sensors, struct gg_source *source,
                     const struct gg_sensor *table);
/* In the counter's unit. Otherwise NaN, and the source has been told why. */
double gg_sensors_read(const struct gg_sensors *sensors, struct gg_source *source, size_t counter);
/* Withdraws a counter whose file reads 0 only where nothing is connected to it. */
void gg_sensors_drop_if_zero(struct gg_sensors *sensors, struct gg_source *source, size_t counter,
                             const char *file);

/* A GPU's hwmon files, bound to a source's counters by a table. */
#pragma once

#include "backends/core/hwmon.h"
#include "backends/core/source.h"

#define GG_MAX_SENSORS 12
#define GG_MAX_CHANNELS 8

struct gg_sensor {
    const char *what; /* for messages: "memory temperature" */
    double per_unit;  /* the file's value for one unit of the counter */
    double min;       /* a reading outside min and max means "no value" */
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
/* Returns the reading in the counter's unit, or NaN with the counter marked absent. */
double gg_sensors_read(const struct gg_sensors *sensors, struct gg_source *source, size_t counter);
/* Marks the counter unsupported if `file` reads 0, which means that no sensor is connected. */
void gg_sensors_drop_if_zero(struct gg_sensors *sensors, struct gg_source *source, size_t counter,
                             const char *file);

/* The unit that a metric's name ends in, such as _mhz. */
#pragma once

#include <stdbool.h>

struct gg_unit {
    const char *suffix;
    const char *prometheus_suffix;
    double prometheus_factor; /* converts a value to the unit of prometheus_suffix */
    /* Levels and rates are averaged over time; counts and durations, over frames. */
    bool is_level;
};

/* Never NULL: a name without a known unit gets one with empty suffixes, which is not a level. */
const struct gg_unit *gg_unit_of(const char *metric_name);

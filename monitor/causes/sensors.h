/* Finds the causes that only a GPU's sensors show: throttling and eviction. Their readings arrive
 * later than the frame, so they refine a cause that the rules have named. */
#pragma once

#include "common/frame/frame.h"

/* Means over the frame; NaN where unknown. */
struct gg_sensor_readings {
    double clock_mhz;
    const char *throttle_reasons; /* NULL unless some limit was active */
    double evictions_hz, moved_mib_s;
};

/* Moving averages over ordinary frames. Initialise with zeros. */
struct gg_usual_sensors {
    double clock_mhz, moved_mib_s;
};

/* Takes every frame, in order. */
void gg_refine_cause(struct gg_usual_sensors *usual, const struct gg_sensor_readings *readings,
                     struct gg_frame *frame);

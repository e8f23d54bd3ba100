/* The probe of one GPU on one screen. */
#pragma once

#include "cli/common/target.h"

/* Prints `chosen`, or if that is NULL the primary GPU and a line for each other. False, with the
 * last error set, on failure. */
bool gg_probe_print_summary(const struct gg_target *target, const struct gpugauge_gpu *chosen);

/* The text that the end-of-run summary and the full report share. */
#pragma once

#include "common/stats/frame-stats.h"

#include <stdio.h>

/* The lines on limits, throttling and energy that the full report shares. */
void gg_print_limits_and_power(FILE *stream, const struct gg_frame_stats *stats,
                               const struct gg_frame_totals *totals,
                               const struct gg_flag_names *throttle_names);

/* The text that the end-of-run summary and the full report share. */
#pragma once

#include "common/stats/frame-stats.h"

#include <stdio.h>

/* Prints the lines on limits, throttling and energy, leaving out those that are unknown. */
void gg_print_limits_and_power(FILE *stream, const struct gg_frame_stats *stats,
                               const struct gg_frame_totals *totals,
                               const struct gg_flag_names *throttle_names);

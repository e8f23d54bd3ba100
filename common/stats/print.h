/* The text that the end-of-run summary and the full report share. */
#pragma once

#include "common/stats/frame-stats.h"

#include <stdio.h>

/* Prints the lines on limits, throttling and energy, leaving out those that are unknown. */
void gg_print_limits_and_power(FILE *stream, const struct gg_frame_stats *stats,
                               const struct gg_frame_totals *totals,
                               const struct gg_flag_names *throttle_names);
/* Prints the lines on dropped frames and display times. False if none of them is known. */
bool gg_print_display(FILE *stream, const struct gg_frame_stats *stats,
                      const struct gg_frame_totals *totals);
/* What a reader must know of the display latency, under "DXVK" or another translator. NULL if
 * nothing. `translator` may be NULL. */
const char *gg_latency_note(const struct gg_frame_stats *stats, const char *translator);
/* Prints a line for each cause that has a stutter. */
void gg_print_lost_time(FILE *stream, const struct gg_frame_totals *totals);

struct gg_slow_frame {
    double number, ms;
    enum gg_cause cause;
    const char *evidence; /* untrusted; NULL or empty if there is none */
};

/* Prints frames[index] as "frame 4,211   183 ms   compile   3 pipelines took 171 ms on dxvk-cs",
 * in columns that fit all the frames. Leaves the line open. */
void gg_print_slow_frame(FILE *stream, const struct gg_slow_frame *frames, size_t count,
                         size_t index);

/* The end-of-run summary: a short report that is built frame by frame in bounded memory.
 * Percentiles and lows come from a histogram and are within 0.1% of the report's; the other
 * statistics are exact. */
#pragma once

#include "common/frame/frame.h"
#include "common/stats/frame-stats.h"

#include <stdio.h>

struct gg_summary;

/* NULL if memory ran out. */
struct gg_summary *gg_summary_create(void);
void gg_summary_destroy(struct gg_summary *summary);
/* `gpu_power_w` is NaN when unknown. `throttle_reasons` is as logs show it ("power+thermal",
 * "none"), and NULL or "" when unknown. */
void gg_summary_add(struct gg_summary *summary, const struct gg_frame *frame, double gpu_power_w,
                    const char *throttle_reasons);
struct gg_frame_stats gg_summary_stats(struct gg_summary *summary);
/* Prints a few lines, or nothing if no frame was added. `no_display` is why the game has no display
 * times, and `translator` is like "DXVK". Either may be NULL. */
void gg_summary_print(struct gg_summary *summary, const char *no_display, const char *translator,
                      FILE *stream);

/* Sends the results of queries: pipeline statistics and the driver's counters. */
#pragma once

#include <stdint.h>

/* Sends `count` values and their gg_query_problem codes, numbered from `first`, in as many
 * GG_EVENT_COUNTS as they need. */
void gg_counts_send(uint32_t frame, uint32_t first, uint32_t count, const double *values,
                    const uint8_t *problems);

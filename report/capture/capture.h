/* The frame analyzer: reads a capture (docs/user/capture.md) and ranks its work by GPU time. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Reads and validates a capture. NULL on failure, with the cause in gpugauge_last_error(). */
json_t *gg_capture_read(const char *path);
/* Turns the capture into its report (docs/user/capture.md), in place, by adding totals, rankings
 * and remarks. False if memory ran out. */
bool gg_capture_rank(json_t *capture);
/* Removes the PNGs of the image and the previews, which only the page shows. */
void gg_capture_drop_pictures(json_t *capture);
void gg_capture_print(json_t *ranked, FILE *stream);

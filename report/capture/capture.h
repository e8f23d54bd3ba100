/* The frame analyzer: a capture (docs/capture.md), with its work ranked by cost. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* The checked file. NULL on failure, with the place and cause in gpugauge_last_error(). */
json_t *gg_capture_read(const char *path);
/* Makes a capture its own report, as docs/report.md describes it. False if memory ran out. */
bool gg_capture_rank(json_t *capture);
void gg_capture_print(json_t *ranked, FILE *stream);

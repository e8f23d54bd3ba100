/* Made-up frame logs, and the report's JSON of any log. */
#pragma once

#include "tests/support/process.h"

/* Writes a log in gpugauge's format with no column but the frame times. */
void frame_log_write(const char *path, const double *frame_ms, size_t count);
/* Frame times spread evenly within `jitter_ms` of `mean_ms`. */
double *frame_times(size_t count, double mean_ms, double jitter_ms);

/* Runs `gpugauge report --json ARGUMENTS`, which must succeed. */
json_t *report_json(const char *arguments);
/* A member of the report, by path. NaN or NULL if it is missing or of another type. */
double report_number(json_t *report, const char *path);
const char *report_text(json_t *report, const char *path);

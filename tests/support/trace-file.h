/* Traces, read as plain JSON and by Chromium's DevTools. */
#pragma once

#include "tests/support/test.h"

/* How many finished traces a folder holds. */
size_t trace_file_count(const char *folder);
/* Aborts the test unless the folder holds exactly one trace. */
char *trace_only_path(const char *folder);
json_t *trace_read(const char *path);

/* The events of that name, other than labels, in the file's order. */
json_t *trace_events(json_t *trace, const char *name);
/* The first event of that name in that frame. Aborts the test if there is none. */
json_t *trace_event_of_frame(json_t *trace, const char *name, unsigned frame);
/* The name of the event's thread or track, or "". */
const char *trace_track(json_t *trace, json_t *event);
/* NaN if the member, as in "args/frame", is no number. */
double trace_number(json_t *event, const char *path);
bool trace_encloses(json_t *outer, json_t *inner);

/* What DevTools' trace engine makes of the file: for each track's name, a list of its slices as
 * {name, ts, dur, parent}. It leaves out slices that do not nest. Skips the test without Chromium.
 */
json_t *trace_ask_devtools(const char *path);

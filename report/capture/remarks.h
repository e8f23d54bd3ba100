/* The sentences that a reader needs before trusting a capture's figures. The text, the JSON and the
 * page all take them from here. */
#pragma once

#include <jansson.h>

/* Sets the report's "remarks", and sets "complete_ranking" to false if the tree shows a gap. Needs
 * the report's "captured_gpu_ms". */
void gg_capture_add_remarks(json_t *report);

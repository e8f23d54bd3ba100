/* The driver's hardware counters in a capture's nodes. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>

/* Adds "counters" to a node's JSON, or "counters_reason" if they were wanted and are missing. */
void gg_capture_add_counters(json_t *json, const struct gg_capture_node *node);
/* Adds what a reader must know about the counters of these nodes, or how to get some. */
void gg_capture_add_counter_notes(json_t *notes, const struct gg_capture_node *nodes, size_t count,
                                  uint32_t vendor_id);

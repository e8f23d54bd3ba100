/* A trace's metadata, which is written as its `otherData`. */
#pragma once

#include "monitor/game/game.h"
#include "monitor/modules/trace/chrome.h"

/* One request for the trace. `frame` may be NULL. */
json_t *gg_trace_describe_cause(const char *cause, const struct gg_frame *frame, uint64_t time_ns);
/* Steals the reference to `causes`, an array of results of gg_trace_describe_cause(). */
json_t *gg_trace_describe(const struct gg_game *game, const struct gg_trace_content *content,
                          json_t *causes, bool complete);

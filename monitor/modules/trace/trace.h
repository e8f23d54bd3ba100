/* Traces, for other parts. The action `trace` is here too. */
#pragma once

#include "monitor/modules/trace/file.h"

/* Has the time around `frame`, or with NULL around now, saved. It joins a trace that is still
 * gathering. Returns one for the caller to release, or NULL through gg_fail(). The outcome is told
 * to the user. In the `detach` of parts that are listed after this one, all are being written. */
struct gg_trace *gg_trace_request(struct gg_game *game, const struct gg_frame *frame,
                                  const char *cause);
bool gg_trace_is_enabled(const struct gg_game *game);

/* Lets other modules request traces. */
#pragma once

#include "monitor/modules/trace/file.h"

/* Requests a trace of the time around `frame`, or around now if `frame` is NULL. If a trace is
 * still being collected, the request joins it. Returns a new reference, or NULL with the cause in
 * gpugauge_last_error(). The outcome is also reported to the user.
 *
 * By the `detach` hook of modules that are listed after this one, collecting has stopped. */
struct gg_trace *gg_trace_request(struct gg_game *game, const struct gg_frame *frame,
                                  const char *cause);
bool gg_trace_is_enabled(const struct gg_game *game);

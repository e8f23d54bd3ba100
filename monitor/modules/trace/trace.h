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
/* Marks a frame, or a stall, in every trace that covers it: the condition of the trigger `title`
 * holds in it. Call it from a `frame` or `stall` hook. */
void gg_trace_mark_held(struct gg_game *game, const struct gg_frame *frame, const char *title);
bool gg_trace_is_enabled(const struct gg_game *game);

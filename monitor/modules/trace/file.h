/* One trace on its way to the disk. A thread of its own writes it, and may outlive the game. */
#pragma once

#include "monitor/game/game.h"
#include "monitor/modules/trace/chrome.h"

enum gg_trace_state {
    GG_TRACE_PENDING,
    GG_TRACE_SAVED,
    GG_TRACE_FAILED,
};

struct gg_trace;

/* Reserves a name in the game's output folder. NULL on failure, through gg_fail(). */
struct gg_trace *gg_trace_create(const struct gg_game *game);
/* Takes the content, writes it, and says what came of that. Call it once for each trace. */
void gg_trace_write(struct gg_trace *trace, struct gg_trace_content *content);

/* These are for any thread. Each holder releases it; NULL is harmless. */
struct gg_trace *gg_trace_ref(struct gg_trace *trace);
void gg_trace_unref(struct gg_trace *trace);
/* Sets `*text` to the file's path, or to the reason why there is none. */
enum gg_trace_state gg_trace_poll(struct gg_trace *trace, const char **text);
/* As gg_trace_poll(), but blocks while the trace is pending. Not for the main thread, which has to
 * go on collecting the trace. */
enum gg_trace_state gg_trace_await(struct gg_trace *trace, const char **text);

/* Returns once nothing is being written. */
void gg_trace_await_all(void);

/* Lets other modules request frame captures and screenshots.
 *
 * A capture needs hooks that are installed when the game creates its device. A module that may
 * request one must therefore return GG_FEATURE_CAPTURE from its `features` hook from the start.
 * Screenshots need no feature. */
#pragma once

#include "monitor/game/game.h"

enum gg_capture_kind {
    GG_CAPTURE_FRAME,      /* OUT/PROGRAM_DATE_TIME.capture.json */
    GG_CAPTURE_SCREENSHOT, /* OUT/PROGRAM_DATE_TIME.png */
};

enum gg_capture_state {
    GG_CAPTURE_PENDING,
    GG_CAPTURE_SAVED,
    GG_CAPTURE_FAILED,
};

#define GG_NEXT_FRAME UINT64_MAX

/* Requests are served in order. Returns a ticket for gg_capture_poll(), or gg_fail() if the game
 * cannot be captured or eight requests are waiting. The outcome is also reported to the user. */
int gg_capture_request(struct gg_game *game, enum gg_capture_kind kind, uint64_t frame);
/* Likewise for a trigger, from a `frame` hook. A capture is of the frame that fired if the history
 * has it, and else of a later one. `fired` and `values` are NULL for a firing by hand. */
int gg_capture_request_for_trigger(struct gg_game *game, enum gg_capture_kind kind,
                                   const char *condition, const struct gg_frame *fired,
                                   const struct gpugauge_value *values);
/* Sets `*text` to the file's path or the error, valid until the next request. Modules that are
 * listed after this one never see GG_CAPTURE_PENDING in their `detach` hook. */
enum gg_capture_state gg_capture_poll(struct gg_game *game, int ticket, const char **text);
/* Whether the user wants the driver's counters in captures. */
bool gg_capture_wants_counters(const struct gg_game *game);

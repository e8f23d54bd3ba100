/* Frame captures and screenshots, for other parts. The actions `capture` and `screenshot` are here
 * too.
 *
 * A capture needs hooks that go in when the game creates its device: a part that may ask for one
 * returns GG_FEATURE_CAPTURE from its `features` hook from the start. Screenshots need nothing. */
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

/* Requests are served in order. `cause` goes in the file, and may be NULL. Returns a ticket, or
 * gg_fail() if this game cannot give one or eight are waiting. The outcome is told to the user. */
int gg_capture_request(struct gg_game *game, enum gg_capture_kind kind, uint64_t frame,
                       const char *cause);
/* Sets `*text` to the file's path or the reason; it lasts until the next request. Nothing is
 * pending in the `detach` of parts that are listed after this one. */
enum gg_capture_state gg_capture_poll(struct gg_game *game, int ticket, const char **text);

/* Reading a GPU keeps it awake, so a laptop's second GPU would never sleep while it is watched.
 * When such a GPU has no work, this leaves it alone for long enough to fall asleep. Starts zeroed.
 */
#pragma once

#include "common/base/macros.h"

#define GG_AUTOSUSPEND_DELAY (3 * GG_SECOND)
#define GG_AUTOSUSPEND_MAX_PAUSE (30 * GG_SECOND)
/* A GPU that stayed awake through a rest is held by something else, such as a display. */
#define GG_AUTOSUSPEND_RETRY (600 * GG_SECOND)

struct gg_autosuspend {
    uint64_t idle_since_ns;
    uint64_t paused_until_ns;
    uint64_t next_pause_ns;
};

/* Whether to leave the GPU alone from now on. `busy` is what the last look at it showed. */
bool gg_autosuspend_should_pause(struct gg_autosuspend *autosuspend, uint64_t now_ns, bool asleep,
                                 bool busy);

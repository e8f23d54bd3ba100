/* Reading a GPU keeps it awake, so a laptop's second GPU would never suspend while it is watched.
 * This policy pauses reads of an idle GPU for long enough that it can. The state starts zeroed. */
#pragma once

#include "common/base/macros.h"

#define GG_AUTOSUSPEND_DELAY (3 * GG_SECOND)
#define GG_AUTOSUSPEND_MAX_PAUSE (30 * GG_SECOND)
/* The time between pauses for a GPU that did not suspend: something else, such as a display, is
 * keeping it awake. */
#define GG_AUTOSUSPEND_RETRY (600 * GG_SECOND)

struct gg_autosuspend {
    uint64_t idle_since_ns;
    uint64_t paused_until_ns;
    uint64_t next_pause_ns;
};

/* True while reads should be paused. `busy` is the result of the latest reading. */
bool gg_autosuspend_should_pause(struct gg_autosuspend *autosuspend, uint64_t now_ns, bool asleep,
                                 bool busy);

#include "cli/common/live/autosuspend.h"

bool gg_autosuspend_should_pause(struct gg_autosuspend *autosuspend, uint64_t now_ns, bool asleep,
                                 bool busy)
{
    /* A suspended GPU needs no pause: samplers skip it anyway, and must notice when it wakes. */
    if (asleep || busy) {
        *autosuspend = (struct gg_autosuspend){0};
    } else if (autosuspend->paused_until_ns) {
        if (now_ns >= autosuspend->paused_until_ns)
            *autosuspend = (struct gg_autosuspend){.next_pause_ns = now_ns + GG_AUTOSUSPEND_RETRY};
    } else if (!autosuspend->idle_since_ns) {
        autosuspend->idle_since_ns = now_ns;
    } else if (now_ns >= GG_MAX(autosuspend->idle_since_ns + GG_AUTOSUSPEND_DELAY,
                                autosuspend->next_pause_ns)) {
        autosuspend->paused_until_ns = now_ns + GG_AUTOSUSPEND_MAX_PAUSE;
    }
    return autosuspend->paused_until_ns != 0;
}

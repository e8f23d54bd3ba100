#include "cli/common/live/autosuspend.h"

bool gg_autosuspend_should_pause(struct gg_autosuspend *autosuspend, uint64_t now_ns, bool asleep,
                                 bool busy)
{
    /* Samplers leave a sleeping GPU alone, and whatever wakes it should be seen at once. */
    if (asleep || busy) {
        *autosuspend = (struct gg_autosuspend){0};
    } else if (autosuspend->until_ns) {
        if (now_ns >= autosuspend->until_ns)
            *autosuspend = (struct gg_autosuspend){.not_before_ns = now_ns + GG_AUTOSUSPEND_RETRY};
    } else if (!autosuspend->quiet_since_ns) {
        autosuspend->quiet_since_ns = now_ns;
    } else if (now_ns >= GG_MAX(autosuspend->quiet_since_ns + GG_AUTOSUSPEND_DELAY,
                                autosuspend->not_before_ns)) {
        autosuspend->until_ns = now_ns + GG_AUTOSUSPEND_MAX_PAUSE;
    }
    return autosuspend->until_ns != 0;
}

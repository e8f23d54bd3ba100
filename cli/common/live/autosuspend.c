#include "cli/common/live/autosuspend.h"

bool gg_rest_decide(struct gg_rest *rest, uint64_t now_ns, bool asleep, bool busy)
{
    /* Samplers leave a sleeping GPU alone, and whatever wakes it should be seen at once. */
    if (asleep || busy) {
        *rest = (struct gg_rest){0};
    } else if (rest->until_ns) {
        if (now_ns >= rest->until_ns)
            *rest = (struct gg_rest){.not_before_ns = now_ns + GG_REST_RETRY};
    } else if (!rest->quiet_since_ns) {
        rest->quiet_since_ns = now_ns;
    } else if (now_ns >= GG_MAX(rest->quiet_since_ns + GG_REST_AFTER, rest->not_before_ns)) {
        rest->until_ns = now_ns + GG_AUTOSUSPEND_MAX_PAUSE;
    }
    return rest->until_ns != 0;
}

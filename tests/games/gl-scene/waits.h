/* How the scenes "sleep" and "sleep-between" wait for their draws before they sleep. Their option
 * `draws` chooses it. */
#pragma once

enum wait {
    WAIT_NONE,
    WAIT_FINISH,
    WAIT_FENCE,
    WAIT_QUERY,
    WAIT_MAP,
    WAIT_AFTER_MANY_FENCES,
};

enum {
    SLEEP_MS = 200
};

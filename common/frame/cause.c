#include "common/frame/cause.h"

const char *gg_cause_name(enum gg_cause cause)
{
    static const char *const names[GG_CAUSE_COUNT] = {
        [GG_CAUSE_NONE] = "",
        [GG_CAUSE_GPU] = "gpu",
        [GG_CAUSE_CPU] = "cpu",
        [GG_CAUSE_COMPILE] = "compile",
        [GG_CAUSE_ALLOCATION] = "allocation",
        [GG_CAUSE_PAGING] = "paging",
        [GG_CAUSE_DISK] = "disk",
        [GG_CAUSE_PREEMPTED] = "preempted",
        [GG_CAUSE_BLOCKED] = "blocked",
        [GG_CAUSE_THROTTLE] = "throttle",
        [GG_CAUSE_EVICTION] = "eviction",
        [GG_CAUSE_PRESENT] = "present",
        [GG_CAUSE_UNKNOWN] = "unknown",
    };
    return names[cause];
}

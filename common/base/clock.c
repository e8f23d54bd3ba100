#include "common/base/macros.h"

#include <gpugauge.h>
#include <time.h>

uint64_t gpugauge_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

#include "backends/intel/oa-clock.h"

#include <math.h>

#define PAIR_INTERVAL_NS (500 * GG_MILLISECOND)
/* A less precise pair, as after a preemption, replaces only an anchor that is too old. */
#define GOOD_UNCERTAINTY_NS (100 * GG_MICROSECOND)
#define MAX_ANCHOR_AGE_NS (3 * GG_SECOND)
/* Far more than a crystal's error and NTP's slewing together. */
#define MAX_DRIFT 0.005
#define WRAP 4294967296.0

void gg_oa_clock_init(struct gg_oa_clock *clock, uint64_t ticks_per_second)
{
    double tick_ns = (double)GG_SECOND / (double)ticks_per_second;
    *clock = (struct gg_oa_clock){.nominal_tick_ns = tick_ns, .tick_ns = tick_ns};
}

bool gg_oa_clock_wants_pair(const struct gg_oa_clock *clock, uint64_t now_ns)
{
    return !clock->anchor.ns || clock->anchor.uncertainty_ns > GOOD_UNCERTAINTY_NS ||
           now_ns >= clock->anchor.ns + PAIR_INTERVAL_NS;
}

bool gg_oa_clock_add_pair(struct gg_oa_clock *clock, struct gg_oa_clock_pair pair)
{
    struct gg_oa_clock_pair old = clock->anchor;
    if (!old.ns) {
        clock->anchor = pair;
        return true;
    }
    double span_ns = (double)pair.ns - (double)old.ns;
    double expected = span_ns / clock->nominal_tick_ns;
    double ticks = (uint32_t)(pair.ticks - old.ticks);
    ticks += WRAP * round((expected - ticks) / WRAP);
    double uncertainty_ns = (double)(pair.uncertainty_ns + old.uncertainty_ns);
    bool steady = fabs(ticks - expected) * clock->nominal_tick_ns <=
                  span_ns * MAX_DRIFT + uncertainty_ns + GOOD_UNCERTAINTY_NS;

    if (steady && pair.uncertainty_ns > GG_MAX(GOOD_UNCERTAINTY_NS, old.uncertainty_ns) &&
        span_ns < (double)MAX_ANCHOR_AGE_NS)
        return true;
    if (!steady)
        clock->tick_ns = clock->nominal_tick_ns;
    else if (span_ns >= (double)PAIR_INTERVAL_NS && uncertainty_ns <= 2.0 * GOOD_UNCERTAINTY_NS)
        clock->tick_ns = span_ns / ticks;
    clock->anchor = pair;
    return steady;
}

uint64_t gg_oa_clock_to_ns(const struct gg_oa_clock *clock, uint32_t ticks)
{
    double since = (uint32_t)(ticks - clock->anchor.ticks);
    if (since > WRAP / 16)
        since -= WRAP;
    int64_t ns = (int64_t)clock->anchor.ns + llround(since * clock->tick_ns);
    return ns > 0 ? (uint64_t)ns : 0;
}

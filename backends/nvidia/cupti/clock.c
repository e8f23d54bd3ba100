#include "backends/nvidia/cupti/clock.h"

#include <gpugauge.h>
#include <time.h>

/* One decode may be slow, and so hide timestamps that are too late. */
#define DECODES_BEFORE_TRUST 8
#define DECODES_PER_CHECK 32
/* For the error in CUPTI's own conversion from the GPU's timer. */
#define SLACK_NS 1000000
/* Ages also vary with the samples' length, which reaches 2.5 ms on an idle Turing. */
#define MAX_DRIFT_NS 4000000

static int64_t read_ns(clockid_t id)
{
    struct timespec time;
    clock_gettime(id, &time);
    return time.tv_sec * (int64_t)GG_SECOND + time.tv_nsec;
}

struct gg_cupti_moment gg_cupti_now(void)
{
    struct gg_cupti_moment now = {gpugauge_now_ns(), INT64_MAX};
    /* The coarse clocks tick together, so they differ by the exact offset. A tick between the two
     * readings only raises their difference. */
    for (int attempt = 0; attempt < 3; attempt++) {
        int64_t real_ns = read_ns(CLOCK_REALTIME_COARSE);
        int64_t offset = read_ns(CLOCK_MONOTONIC_COARSE) - real_ns;
        now.offset = GG_MIN(now.offset, offset);
    }
    return now;
}

void gg_cupti_clock_init(struct gg_cupti_clock *clock, struct gg_cupti_moment started)
{
    *clock = (struct gg_cupti_clock){
        .started = started, .least_age = INT64_MAX, .recent_least_age = INT64_MAX};
}

uint64_t gg_cupti_clock_convert(const struct gg_cupti_clock *clock, uint64_t timestamp)
{
    return timestamp + (uint64_t)clock->started.offset;
}

bool gg_cupti_clock_add(struct gg_cupti_clock *clock, uint64_t first, uint64_t last,
                        struct gg_cupti_moment decoded)
{
    int64_t step = (int64_t)((uint64_t)decoded.offset - (uint64_t)clock->started.offset);
    int64_t since_start = (int64_t)(gg_cupti_clock_convert(clock, first) - clock->started.ns);
    int64_t age = (int64_t)(decoded.ns - gg_cupti_clock_convert(clock, last));
    if (step < -SLACK_NS || step > SLACK_NS || since_start < -SLACK_NS || age < -SLACK_NS)
        return false;
    clock->least_age = GG_MIN(clock->least_age, age);
    clock->recent_least_age = GG_MIN(clock->recent_least_age, age);
    clock->is_trusted = ++clock->decodes >= DECODES_BEFORE_TRUST;
    if (clock->decodes % DECODES_PER_CHECK)
        return true;
    /* The freshest samples keep the same age, unless their clock falls behind. */
    bool holds = clock->recent_least_age - MAX_DRIFT_NS <= clock->least_age;
    clock->recent_least_age = INT64_MAX;
    return holds;
}

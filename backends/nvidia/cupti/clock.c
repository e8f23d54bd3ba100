#include "backends/nvidia/cupti/clock.h"

#include <gpugauge.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MIN_DECODES 8
#define MAX_DECODES 64
#define DECODES_PER_CHECK 32
/* For the error in CUPTI's own conversion from the GPU's timer. */
#define SLACK_NS 250000
/* How far apart the bounds may be for their middle to be taken as the offset, and for them to
 * confirm the one system clock that lies between them. */
#define MAX_WIDTH_NS 2000000
#define MAX_CONFIRMING_WIDTH_NS 5000000
#define MAX_DRIFT_NS 1500000

void gg_cupti_read_system_offsets(int64_t offsets[GG_CUPTI_SYSTEM_CLOCKS])
{
    static const clockid_t ids[GG_CUPTI_SYSTEM_CLOCKS] = {CLOCK_REALTIME, CLOCK_MONOTONIC,
                                                          CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME};
    for (size_t i = 0; i < GG_CUPTI_SYSTEM_CLOCKS; i++) {
        /* A preemption between the two readings only raises their difference. */
        offsets[i] = INT64_MAX;
        for (int attempt = 0; attempt < 3; attempt++) {
            struct timespec time;
            clock_gettime(ids[i], &time);
            int64_t offset =
                (int64_t)gpugauge_now_ns() - (time.tv_sec * (int64_t)GG_SECOND + time.tv_nsec);
            offsets[i] = GG_MIN(offsets[i], offset);
        }
    }
}

void gg_cupti_clock_init(struct gg_cupti_clock *clock, uint64_t started_ns,
                         const int64_t system_offsets[GG_CUPTI_SYSTEM_CLOCKS])
{
    *clock = (struct gg_cupti_clock){
        .started_ns = started_ns, .highest = INT64_MAX, .recent_highest = INT64_MAX};
    memcpy(clock->system_offsets, system_offsets, sizeof clock->system_offsets);
}

/* Halves the range, so that any two offsets can be subtracted. */
static int64_t offset_between(uint64_t ns, uint64_t timestamp)
{
    int64_t offset = (int64_t)(ns - timestamp);
    return GG_MAX(GG_MIN(offset, INT64_MAX / 2 - SLACK_NS), INT64_MIN / 2 + SLACK_NS);
}

static bool find_offset(struct gg_cupti_clock *clock)
{
    int64_t width = clock->highest - clock->lowest;
    if (width < -SLACK_NS)
        return false;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < GG_CUPTI_SYSTEM_CLOCKS; i++) {
        int64_t offset = clock->system_offsets[i];
        if (offset >= clock->lowest - SLACK_NS && offset <= clock->highest + SLACK_NS) {
            least = GG_MIN(least, offset);
            most = GG_MAX(most, offset);
        }
    }
    bool is_system_clock = least <= most && most - least <= SLACK_NS;
    clock->offset = is_system_clock ? least : clock->lowest + width / 2;
    return width <= (is_system_clock ? MAX_CONFIRMING_WIDTH_NS : MAX_WIDTH_NS);
}

bool gg_cupti_clock_add(struct gg_cupti_clock *clock, uint64_t first, uint64_t last,
                        uint64_t decoded_ns)
{
    int64_t highest = offset_between(decoded_ns, last);
    if (clock->decodes++ == 0)
        clock->lowest = offset_between(clock->started_ns, first);
    if (!clock->is_known) {
        clock->highest = GG_MIN(clock->highest, highest);
        clock->is_known = clock->decodes >= MIN_DECODES && find_offset(clock);
        if (clock->is_known)
            clock->decodes = 1;
        return clock->decodes < MAX_DECODES;
    }
    /* The freshest samples keep the same age, unless the clock drifts or jumps. */
    clock->recent_highest = GG_MIN(clock->recent_highest, highest);
    if (highest < clock->offset - MAX_DRIFT_NS)
        return false;
    if (clock->decodes <= DECODES_PER_CHECK)
        return true;
    int64_t drift = clock->recent_highest - clock->highest;
    clock->recent_highest = INT64_MAX;
    clock->decodes = 1;
    return llabs(drift) <= MAX_DRIFT_NS;
}

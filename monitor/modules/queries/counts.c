#include "monitor/modules/queries/counts.h"

#include "common/base/macros.h"
#include "common/protocol/counter-names.h"

#include <math.h>
#include <stdio.h>

#define STATISTIC(counter) {GG_STATISTIC_PREFIX #counter, NULL, GG_SUM_VALUES},
#define BLOCK_COUNTER(counter, driver_name, sum) {GG_BLOCK_PREFIX #counter, driver_name, sum},

static const struct {
    const char *name, *driver_name;
    uint8_t sum;
} counts_by_number[GG_COUNT_LIMIT] = {GG_STATISTICS(STATISTIC) GG_BLOCK_COUNTERS(BLOCK_COUNTER)};

const char *gg_count_name(size_t count)
{
    return count < GG_COUNT_LIMIT ? counts_by_number[count].name : NULL;
}

uint32_t gg_counts_features(uint64_t wanted)
{
    return (wanted & ((1u << GG_STATISTIC_COUNT) - 1) ? GG_FEATURE_STATISTICS : 0) |
           (wanted >> GG_STATISTIC_COUNT ? GG_FEATURE_COUNTERS : 0);
}

void gg_counts_request(uint64_t wanted, struct gg_counter_request *request)
{
    for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        const size_t count = GG_STATISTIC_COUNT + i;
        const char *name = counts_by_number[count].driver_name;
        snprintf(request->counters[i].name, sizeof request->counters[i].name, "%s",
                 name && (i == 0 || (wanted >> count & 1)) ? name : "");
        request->counters[i].sum = counts_by_number[count].sum;
    }
}

struct gg_absence_reason gg_query_problem_reason(unsigned problem)
{
    static const struct gg_absence_reason reasons[GG_QUERY_PROBLEMS] = {
        [GG_QUERY_FINE] = {GPUGAUGE_OK, NULL},
        [GG_QUERY_UNSUPPORTED] = {GPUGAUGE_UNSUPPORTED, "the driver has no such queries"},
        [GG_QUERY_OWN_QUERIES] = {GPUGAUGE_IN_USE, "the game runs such queries itself"},
        [GG_QUERY_SECONDARY] = {GPUGAUGE_UNSUPPORTED, "the game uses secondary command buffers"},
        [GG_QUERY_MESH] = {GPUGAUGE_UNSUPPORTED,
                           "the game uses mesh shaders or generated commands"},
        [GG_QUERY_MULTIVIEW] = {GPUGAUGE_UNSUPPORTED, "the game renders several views in one pass"},
        [GG_QUERY_SUSPENDED] = {GPUGAUGE_UNSUPPORTED, "the game suspends and resumes a pass"},
        [GG_QUERY_RECORDED_BEFORE] = {GPUGAUGE_NOT_SAMPLED,
                                      "the game recorded its commands before this was asked for"},
        [GG_QUERY_SIMULTANEOUS] = {GPUGAUGE_UNSUPPORTED,
                                   "the game may run one command buffer twice at once"},
        [GG_QUERY_RESOURCES] = {GPUGAUGE_GAP, "there were no queries left, or results were lost"},
        [GG_QUERY_NO_SUCH_COUNTER] = {GPUGAUGE_UNSUPPORTED, "the driver has no such counter"},
        [GG_QUERY_SECOND_PASS] = {GPUGAUGE_UNSUPPORTED,
                                  "the GPU cannot count it together with the other chosen metrics"},
        [GG_QUERY_LOCKED] = {GPUGAUGE_IN_USE, "another program is profiling the GPU"},
        [GG_QUERY_LINKED] = {GPUGAUGE_UNSUPPORTED,
                             "the game links to glBeginQuery, and ours could block its own"},
    };
    return reasons[problem < GG_QUERY_PROBLEMS ? problem : GG_QUERY_RESOURCES];
}

void gg_frame_counts_add(struct gg_frame_counts *counts, const struct gg_event *event)
{
    if (event->type == GG_EVENT_PRESENT) {
        counts->presented = !(event->present.flags & GG_PRESENT_UNTIMED_WORK);
        counts->batch_count = event->present.batch_count;
        return;
    }
    const struct gg_counts *sent = &event->counts;
    for (size_t i = 0; i < GG_MIN(sent->count, GG_COUNTS_PER_EVENT); i++) {
        const size_t count = sent->first + i;
        if (count >= GG_COUNT_LIMIT)
            return;
        const bool valid = isfinite(sent->values[i]) && sent->values[i] >= 0;
        counts->reports[count]++;
        counts->sums[count] += sent->values[i];
        if (!counts->problems[count])
            counts->problems[count] = valid ? sent->problems[i] : GG_QUERY_RESOURCES;
    }
}

struct gg_absence_reason gg_frame_counts_check(const struct gg_frame_counts *counts, size_t count)
{
    if (counts->problems[count])
        return gg_query_problem_reason(counts->problems[count]);
    if (!counts->presented || !counts->batch_count || counts->reports[count] != counts->batch_count)
        return (struct gg_absence_reason){GPUGAUGE_GAP, "not all of the frame's work was counted"};
    return gg_query_problem_reason(GG_QUERY_FINE);
}

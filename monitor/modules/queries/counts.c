#include "monitor/modules/queries/counts.h"

#include "common/base/macros.h"
#include "common/protocol/counter-names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DRIVER_COUNTER(counter, driver_names, sum) {#counter, driver_names, sum},

const struct gg_driver_counter gg_driver_counters[GG_COUNTER_LISTS][GG_COUNTER_LIMIT] = {
    [GG_COUNTERS_RADV] = {GG_BLOCK_COUNTERS(DRIVER_COUNTER)},
    [GG_COUNTERS_ANV] = {GG_ANV_COUNTERS(DRIVER_COUNTER)},
};

#define STATISTIC_NAME(counter) GG_STATISTIC_PREFIX #counter,
#define BLOCK_NAME(counter, ...) GG_BLOCK_PREFIX #counter,

const char *gg_count_name(size_t count)
{
    static const char *const names[GG_COUNT_LIMIT] = {GG_STATISTICS(STATISTIC_NAME)
                                                          GG_BLOCK_COUNTERS(BLOCK_NAME)};
    return count < GG_COUNT_LIMIT ? names[count] : NULL;
}

const char *gg_count_lack(size_t count)
{
    const char *name = gg_count_name(count);
    return name && strcmp(name, GG_BLOCK_PREFIX "vram_written_bytes") == 0 ? GG_ONLY_BOUNDS_WRITTEN
                                                                           : NULL;
}

uint32_t gg_counts_features(uint64_t wanted)
{
    return (wanted & ((1u << GG_STATISTIC_COUNT) - 1) ? GG_FEATURE_STATISTICS : 0) |
           (wanted >> GG_STATISTIC_COUNT ? GG_FEATURE_COUNTERS : 0);
}

void gg_counts_request(uint64_t wanted, bool for_captures, struct gg_counter_request *requests)
{
    for (size_t list = 0; list < GG_COUNTER_LISTS; list++) {
        const uint64_t for_frames = list == GG_COUNTERS_RADV ? wanted >> GG_STATISTIC_COUNT : 0;
        for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
            const struct gg_driver_counter *counter = &gg_driver_counters[list][i];
            const bool is_needed =
                (for_frames >> i & 1) || (for_frames && counter->sum == GG_SUM_CYCLES);
            struct gg_counter_entry *entry = &requests[list].counters[i];
            snprintf(entry->names, sizeof entry->names, "%s",
                     counter->name && (is_needed || for_captures) ? counter->driver_names : "");
            entry->sum = (uint8_t)counter->sum;
            entry->is_optional = !is_needed;
        }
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
                           "Vulkan counts no geometry with mesh shaders or generated draws"},
        [GG_QUERY_MULTIVIEW] = {GPUGAUGE_UNSUPPORTED, "the game renders several views in one pass"},
        [GG_QUERY_SUSPENDED] = {GPUGAUGE_UNSUPPORTED,
                                "a part of this suspended pass was not measured"},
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
        [GG_QUERY_OVERLAPPED] =
            {GPUGAUGE_GAP, "the game ran a command buffer again before its counters could be read"},
        [GG_QUERY_LEVEL_SET] =
            {GPUGAUGE_IN_USE,
             "counting would reset the GPU's performance level, which is not `auto`; "
             "set it to `auto`, or start the game with RADV_PROFILE_PSTATE=none to count at your "
             "own clocks"},
        [GG_QUERY_LEVEL_PINNED] = {GPUGAUGE_IN_USE,
                                   "the GPU is at a profiling performance level, set by you or by "
                                   "another profiler, and counting would reset that to `auto`"},
        [GG_QUERY_LEVEL_UNKNOWN] =
            {GPUGAUGE_PERMISSION, "the game cannot read power_dpm_force_performance_level in /sys, "
                                  "and counting might reset it"},
        [GG_QUERY_IMPOSSIBLE] = {GPUGAUGE_GAP, "the driver's counts were impossible"},
        [GG_QUERY_OTHER_QUEUE] = {GPUGAUGE_UNSUPPORTED,
                                  "the driver counts only on the graphics queue"},
        [GG_QUERY_UNSEEN] =
            {GPUGAUGE_UNSUPPORTED,
             "the game can draw without passing our hooks, so passes and draws may be missing"},
        [GG_QUERY_OTHER_CONTEXT] =
            {GPUGAUGE_UNSUPPORTED,
             "the game also draws in another OpenGL context, whose passes and draws are missing"},
        [GG_QUERY_FRAME_COUNTS] = {GPUGAUGE_IN_USE,
                                   "OpenGL cannot count statistics for a pass while the log or the "
                                   "HUD counts them for the frame"},
        [GG_QUERY_PAUSED] = {GPUGAUGE_GAP,
                             "the game paused in this pass, and the GPU may have idled"},
        [GG_QUERY_NOT_REPLAYED] = {GPUGAUGE_NOT_SAMPLED,
                                   "the game recorded its commands before this was asked for, and "
                                   "they could not be recorded again"},
        [GG_QUERY_NODE_LIMIT] = {GPUGAUGE_GAP,
                                 "the frame has more draws and labels than a capture holds"},
        [GG_QUERY_NO_WINDOW] = {GPUGAUGE_GAP, "the work was for a device that had no window"},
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

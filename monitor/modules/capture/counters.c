#include "monitor/modules/capture/counters.h"

#include "common/base/macros.h"
#include "common/tool/json.h"
#include "monitor/modules/queries/counts.h"

#include <math.h>
#include <string.h>

/* A weighted sum is divided by the weights that follow it, or else by the cycles. */
static double divisor_of(const struct gg_driver_counter *list, size_t index, const double *sums)
{
    if (index + 1 < GG_COUNTER_LIMIT && list[index + 1].sum == GG_SUM_WEIGHTS)
        return sums[index + 1];
    for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        if (list[i].sum == GG_SUM_CYCLES)
            return sums[i];
    }
    return NAN;
}

static json_t *known_counters(const struct gg_capture_node *node)
{
    const struct gg_driver_counter *list = gg_driver_counters[node->counter_list];
    json_t *counters = json_object();
    for (size_t i = 0; i < GG_COUNTER_LIMIT && list[i].name; i++) {
        const bool is_weighted = list[i].sum == GG_SUM_WEIGHTED;
        const double value =
            node->counters[i] / (is_weighted ? divisor_of(list, i, node->counters) : 1);
        if (list[i].sum == GG_SUM_WEIGHTS || !(value >= 0 && value < GG_MAX_COUNT))
            continue;
        const size_t length = strlen(list[i].name) - (is_weighted ? strlen("_cycles") : 0);
        json_object_setn_new(counters, list[i].name, length, gg_json_number(value));
    }
    return counters;
}

void gg_capture_add_counters(json_t *json, const struct gg_capture_node *node)
{
    unsigned problem = node->counters_problem;
    if (node->has_counters && node->counter_list < GG_COUNTER_LISTS) {
        json_t *counters = known_counters(node);
        problem = json_object_size(counters) ? GG_QUERY_FINE : GG_QUERY_IMPOSSIBLE;
        if (!problem)
            json_object_set(json, "counters", counters);
        json_decref(counters);
    }
    if (problem)
        json_object_set_new(json, "counters_reason",
                            json_string(gg_query_problem_reason(problem).reason));
}

void gg_capture_add_counter_notes(json_t *notes, const struct gg_capture_node *nodes, size_t count,
                                  uint32_t vendor_id)
{
    bool has_counters = false;
    unsigned problem = GG_QUERY_FINE;
    for (size_t i = 0; i < count; i++) {
        has_counters |= nodes[i].has_counters;
        if (!problem || problem == GG_QUERY_OTHER_QUEUE)
            problem = nodes[i].counters_problem ? nodes[i].counters_problem : problem;
    }
    const bool is_intel = vendor_id == GG_VENDOR_INTEL;
    json_t *note = NULL;
    if (has_counters)
        note =
            json_string("Counting idles the GPU after each draw, so times are longer than usual.");
    else if (is_intel && problem == GG_QUERY_UNSUPPORTED)
        note = json_string("There are no counters: ANV offers them only after `sudo sysctl "
                           "dev.i915.perf_stream_paranoid=0`, or on xe "
                           "`dev.xe.observation_paranoid=0`.");
    else if (problem)
        note = json_sprintf("There are no counters: %s.", gg_query_problem_reason(problem).reason);
    else if (is_intel && count > 0)
        note = json_string("--capture-counters adds hardware counters to each pass and draw.");
    if (note)
        json_array_append_new(notes, note);
}

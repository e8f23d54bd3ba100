#include "monitor/modules/capture/counters.h"

#include "common/base/macros.h"
#include "common/tool/json.h"
#include "monitor/modules/queries/counts.h"

#include <string.h>

#define MIN_CYCLES_PER_NS 0.03

/* The sum of the list's counter of this kind; 0 if it has none. */
static double sum_of(const struct gg_capture_node *node, enum gg_counter_sum kind)
{
    for (size_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        if (gg_driver_counters[node->counter_list][i].sum == kind)
            return node->counters[i];
    }
    return 0;
}

static unsigned problem_of(const struct gg_capture_node *node)
{
    if (!node->has_counters)
        return node->counters_problem;
    if (node->counter_list >= GG_COUNTER_LISTS)
        return GG_QUERY_IMPOSSIBLE;
    /* Before Tiger Lake, Mesa 26 gives each counter its neighbour's value. The cycles are then the
     * timestamp's, and too slow for any GPU. */
    return sum_of(node, GG_SUM_CYCLES) > MIN_CYCLES_PER_NS * sum_of(node, GG_SUM_TIME)
               ? GG_QUERY_FINE
               : GG_QUERY_IMPOSSIBLE;
}

static json_t *known_counters(const struct gg_capture_node *node)
{
    const struct gg_driver_counter *list = gg_driver_counters[node->counter_list];
    json_t *counters = json_object();
    for (size_t i = 0; i < GG_COUNTER_LIMIT && list[i].name; i++) {
        const bool is_weighted = list[i].sum == GG_SUM_WEIGHTED;
        const bool has_weights = i + 1 < GG_COUNTER_LIMIT && list[i + 1].sum == GG_SUM_WEIGHTS;
        const double weights = has_weights ? node->counters[i + 1] : sum_of(node, GG_SUM_CYCLES);
        const double value = node->counters[i] / (is_weighted ? weights : 1);
        const bool is_shown = list[i].sum != GG_SUM_WEIGHTS && list[i].sum != GG_SUM_TIME;
        const size_t length = strlen(list[i].name) - (is_weighted ? strlen("_cycles") : 0);
        if (is_shown && value >= 0 && value < GG_MAX_COUNT)
            json_object_setn_new(counters, list[i].name, length, gg_json_number(value));
    }
    return counters;
}

void gg_capture_add_counters(json_t *json, const struct gg_capture_node *node)
{
    const unsigned problem = problem_of(node);
    if (problem)
        json_object_set_new(json, "counters_reason",
                            json_string(gg_query_problem_reason(problem).reason));
    else if (node->has_counters)
        json_object_set_new(json, "counters", known_counters(node));
}

void gg_capture_add_counter_notes(json_t *notes, const struct gg_capture_node *nodes, size_t count,
                                  uint32_t vendor_id)
{
    bool has_counters = false;
    unsigned problem = GG_QUERY_FINE;
    for (size_t i = 0; i < count; i++) {
        const unsigned own = problem_of(&nodes[i]);
        has_counters |= nodes[i].has_counters && !own;
        if (own && (!problem || problem == GG_QUERY_OTHER_QUEUE))
            problem = own;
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

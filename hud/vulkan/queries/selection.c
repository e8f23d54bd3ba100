#include "hud/vulkan/queries/selection.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct driver_counters {
    uint32_t count;
    VkPerformanceCounterKHR *counters;
    VkPerformanceCounterDescriptionKHR *descriptions;
};

struct selector {
    struct gg_selection *selection;
    const struct gg_instance_calls *vk;
    VkPhysicalDevice physical;
    struct driver_counters available;
};

static struct driver_counters list_counters(const struct gg_instance_calls *vk,
                                            VkPhysicalDevice physical, uint32_t family)
{
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR list =
        vk->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    struct driver_counters available = {0};
    uint32_t count = 0;
    if (!list || list(physical, family, &count, NULL, NULL) != VK_SUCCESS ||
        !(available.counters = calloc(count + 1, sizeof *available.counters)) ||
        !(available.descriptions = calloc(count + 1, sizeof *available.descriptions)))
        return available;
    for (uint32_t i = 0; i < count; i++) {
        available.counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        available.descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    if (list(physical, family, &count, available.counters, available.descriptions) >= 0)
        available.count = count;
    return available;
}

VkQueryPoolPerformanceCreateInfoKHR gg_selection_describe(const struct gg_selection *selection)
{
    return (VkQueryPoolPerformanceCreateInfoKHR){
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, selection->family,
        selection->count, selection->indices};
}

static bool is_one_pass(const struct selector *selector, const uint32_t *indices, uint32_t count)
{
    VkQueryPoolPerformanceCreateInfoKHR info = gg_selection_describe(selector->selection);
    info.counterIndexCount = count;
    info.pCounterIndices = indices;
    uint32_t passes = 0;
    selector->vk->GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(selector->physical, &info,
                                                                        &passes);
    return passes == 1;
}

/* ANV programs the first of its sets that has the first counter, but computes each counter with the
 * equation from that counter's own first set. The two are the same set only if the pair is one
 * pass in the other order too. Cycles and time have the same equation in every set. */
static bool fits(const struct selector *selector, uint32_t index, enum gg_counter_sum sum)
{
    struct gg_selection *selection = selector->selection;
    selection->indices[selection->count] = index;
    return is_one_pass(selector, selection->indices, selection->count + 1) &&
           (sum == GG_SUM_CYCLES || sum == GG_SUM_TIME || !selection->count ||
            is_one_pass(selector, (uint32_t[]){index, selection->indices[0]}, 2));
}

static bool select_index(const struct selector *selector, uint32_t index,
                         struct gg_requested_counter *requested)
{
    struct gg_selection *selection = selector->selection;
    uint8_t position = 0;
    while (position < selection->count && selection->indices[position] != index)
        position++;
    if (position == selection->count) {
        if (!fits(selector, index, requested->sum))
            return false;
        selection->storages[selection->count++] = selector->available.counters[index].storage;
    }
    requested->result_index = position;
    return true;
}

/* Takes the first of the names that fits. A driver may have several counters of one name. Only
 * counters of command scope can begin inside a subpass. */
static enum gg_query_problem select_named(const struct selector *selector, char *names,
                                          struct gg_requested_counter *requested)
{
    const struct driver_counters *available = &selector->available;
    enum gg_query_problem problem = *names ? GG_QUERY_NO_SUCH_COUNTER : GG_QUERY_RECORDED_BEFORE;
    for (const char *name; (name = strtok_r(names, "|", &names));) {
        for (uint32_t i = 0; i < available->count; i++) {
            if (available->counters[i].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
                strcmp(available->descriptions[i].name, name) != 0)
                continue;
            if (select_index(selector, i, requested))
                return GG_QUERY_FINE;
            problem = GG_QUERY_SECOND_PASS;
        }
    }
    return problem;
}

void gg_selection_init(struct gg_selection *selection, const struct gg_instance_calls *vk,
                       VkPhysicalDevice physical, uint32_t family,
                       const struct gg_counter_request *request)
{
    *selection = (struct gg_selection){.family = family};
    struct gg_counter_request copy = *request;
    const struct selector selector = {selection, vk, physical, list_counters(vk, physical, family)};
    bool has_cycles = false;
    for (unsigned optional = 0; optional <= 1; optional++) {
        for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++) {
            struct gg_requested_counter *requested = &selection->requested[i];
            char *names = copy.counters[i].names;
            if (!copy.counters[i].is_optional != !optional)
                continue;
            names[sizeof copy.counters[i].names - 1] = '\0';
            requested->sum = copy.counters[i].sum;
            requested->problem = select_named(&selector, names, requested);
            if (requested->sum == GG_SUM_CYCLES && !requested->problem) {
                selection->cycles_index = requested->result_index;
                has_cycles = true;
            }
        }
    }
    if (!has_cycles)
        selection->count = 0;
    free(selector.available.counters);
    free(selector.available.descriptions);
}

static double number_at(const struct gg_selection *selection,
                        const VkPerformanceCounterResultKHR *results, uint32_t result_index)
{
    const VkPerformanceCounterResultKHR *result = &results[result_index];
    switch (selection->storages[result_index]) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
        return result->int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
        return (double)result->int64;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        return result->uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
        return (double)result->uint64;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        return result->float32;
    default:
        return result->float64;
    }
}

struct gg_counter_values gg_selection_decode(const struct gg_selection *selection,
                                             const VkPerformanceCounterResultKHR *results)
{
    struct gg_counter_values values;
    const double cycles = number_at(selection, results, selection->cycles_index);
    for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        const struct gg_requested_counter *requested = &selection->requested[i];
        const double value =
            requested->problem ? NAN : number_at(selection, results, requested->result_index);
        if (requested->problem || !(cycles < GG_MAX_COUNT))
            values.items[i] = NAN;
        else if (requested->sum == GG_SUM_WEIGHTS)
            values.items[i] = isfinite(value) ? cycles : 0;
        else if (requested->sum == GG_SUM_WEIGHTED)
            values.items[i] = isfinite(value) ? value * cycles : 0;
        else
            values.items[i] = value < GG_MAX_COUNT ? value : NAN;
    }
    return values;
}

void gg_counter_values_add(struct gg_counter_values *sums, const struct gg_counter_values *values)
{
    for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++)
        sums->items[i] += values->items[i];
}

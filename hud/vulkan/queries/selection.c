#include "hud/vulkan/queries/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct driver_counters {
    uint32_t count;
    VkPerformanceCounterKHR *counters;
    VkPerformanceCounterDescriptionKHR *descriptions;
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

/* Returns `count` if not found. Only counters of command scope can begin inside a subpass. */
static uint32_t find_counter(const struct driver_counters *available, const char *name)
{
    uint32_t index = 0;
    while (index < available->count &&
           (available->counters[index].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
            strcmp(available->descriptions[index].name, name) != 0))
        index++;
    return index;
}

VkQueryPoolPerformanceCreateInfoKHR gg_selection_describe(const struct gg_selection *selection)
{
    return (VkQueryPoolPerformanceCreateInfoKHR){
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, selection->family,
        selection->count, selection->indices};
}

static enum gg_query_problem select_counter(struct gg_selection *selection,
                                            const struct gg_instance_calls *vk,
                                            VkPhysicalDevice physical, uint32_t index,
                                            uint8_t *result_index)
{
    for (*result_index = 0; *result_index < selection->count; ++*result_index) {
        if (selection->indices[*result_index] == index)
            return GG_QUERY_FINE;
    }
    selection->indices[selection->count++] = index;
    const VkQueryPoolPerformanceCreateInfoKHR info = gg_selection_describe(selection);
    uint32_t passes = 0;
    vk->GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(physical, &info, &passes);
    if (passes == 1)
        return GG_QUERY_FINE;
    selection->count--;
    return GG_QUERY_SECOND_PASS;
}

void gg_selection_init(struct gg_selection *selection, const struct gg_instance_calls *vk,
                       VkPhysicalDevice physical, uint32_t family,
                       const struct gg_counter_request *request)
{
    *selection = (struct gg_selection){.family = family};
    struct gg_counter_request copy = *request;
    const struct driver_counters available = list_counters(vk, physical, family);
    for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        struct gg_requested_counter *requested = &selection->requested[i];
        char *name = copy.counters[i].name;
        name[sizeof copy.counters[i].name - 1] = '\0';
        const uint32_t index = find_counter(&available, name);
        requested->sum = copy.counters[i].sum;
        if (index >= available.count || !available.counters)
            requested->problem = *name ? GG_QUERY_NO_SUCH_COUNTER : GG_QUERY_RECORDED_BEFORE;
        else if (requested->sum != GG_SUM_VALUES && (i == 0 || selection->requested[0].problem))
            requested->problem = GG_QUERY_NO_SUCH_COUNTER;
        else if (!(requested->problem =
                       select_counter(selection, vk, physical, index, &requested->result_index)))
            selection->storages[requested->result_index] = available.counters[index].storage;
    }
    free(available.counters);
    free(available.descriptions);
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

void gg_selection_add(const struct gg_selection *selection,
                      const VkPerformanceCounterResultKHR *results, double *sums)
{
    const double cycles = number_at(selection, results, 0);
    for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        const struct gg_requested_counter *requested = &selection->requested[i];
        const double value =
            requested->problem ? NAN : number_at(selection, results, requested->result_index);
        if (isfinite(value))
            sums[i] += requested->sum == GG_SUM_WEIGHTS    ? cycles
                       : requested->sum == GG_SUM_WEIGHTED ? value * cycles
                                                           : value;
    }
}

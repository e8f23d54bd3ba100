#include "hud/vulkan/queries/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct listing {
    uint32_t count;
    VkPerformanceCounterKHR *counters;
    VkPerformanceCounterDescriptionKHR *descriptions;
};

static struct listing list_counters(const struct gg_instance_calls *vk, VkPhysicalDevice physical,
                                    uint32_t family)
{
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR list =
        vk->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    struct listing listing = {0};
    uint32_t count = 0;
    if (!list || list(physical, family, &count, NULL, NULL) != VK_SUCCESS ||
        !(listing.counters = calloc(count + 1, sizeof *listing.counters)) ||
        !(listing.descriptions = calloc(count + 1, sizeof *listing.descriptions)))
        return listing;
    for (uint32_t i = 0; i < count; i++) {
        listing.counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        listing.descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    if (list(physical, family, &count, listing.counters, listing.descriptions) >= 0)
        listing.count = count;
    return listing;
}

/* Counters of a wider scope cannot begin inside a subpass. */
static uint32_t find_counter(const struct listing *listing, const char *name)
{
    uint32_t index = 0;
    while (index < listing->count &&
           (listing->counters[index].scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
            strcmp(listing->descriptions[index].name, name) != 0))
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
                                            uint8_t *place)
{
    for (*place = 0; *place < selection->count; ++*place) {
        if (selection->indices[*place] == index)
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
    const struct listing listing = list_counters(vk, physical, family);
    for (uint32_t i = 0; i < GG_COUNTER_LIMIT; i++) {
        struct gg_wish *wish = &selection->wishes[i];
        char *name = copy.counters[i].name;
        name[sizeof copy.counters[i].name - 1] = '\0';
        const uint32_t index = find_counter(&listing, name);
        wish->sum = copy.counters[i].sum;
        if (index >= listing.count || !listing.counters)
            wish->problem = *name ? GG_QUERY_NO_SUCH_COUNTER : GG_QUERY_RECORDED_BEFORE;
        else if (wish->sum != GG_SUM_VALUES && (i == 0 || selection->wishes[0].problem))
            wish->problem = GG_QUERY_NO_SUCH_COUNTER;
        else if (!(wish->problem = select_counter(selection, vk, physical, index, &wish->place)))
            selection->storages[wish->place] = listing.counters[index].storage;
    }
    free(listing.counters);
    free(listing.descriptions);
}

static double number_at(const struct gg_selection *selection,
                        const VkPerformanceCounterResultKHR *results, uint32_t place)
{
    const VkPerformanceCounterResultKHR *result = &results[place];
    switch (selection->storages[place]) {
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
        const struct gg_wish *wish = &selection->wishes[i];
        const double value = wish->problem ? NAN : number_at(selection, results, wish->place);
        if (isfinite(value))
            sums[i] += wish->sum == GG_SUM_WEIGHTS    ? cycles
                       : wish->sum == GG_SUM_WEIGHTED ? value * cycles
                                                      : value;
    }
}

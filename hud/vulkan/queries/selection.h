/* Selects those of the requested counters that the driver can count in one pass. A second pass
 * would need the game's work to be submitted twice. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

struct gg_selection {
    uint32_t family;
    /* The selected counters, in the order of the query pool's results. */
    uint32_t count;
    uint32_t indices[GG_COUNTER_LIMIT];
    VkPerformanceCounterStorageKHR storages[GG_COUNTER_LIMIT];
    /* One for each entry of the gg_counter_request. */
    struct gg_requested_counter {
        uint8_t problem; /* a gg_query_problem */
        uint8_t sum;     /* a gg_counter_sum */
        uint8_t result_index;
    } requested[GG_COUNTER_LIMIT];
};

void gg_selection_init(struct gg_selection *selection, const struct gg_instance_calls *vk,
                       VkPhysicalDevice physical, uint32_t family,
                       const struct gg_counter_request *request);
VkQueryPoolPerformanceCreateInfoKHR gg_selection_describe(const struct gg_selection *selection);
/* Adds one query's results to `sums`, which is in the request's order. */
void gg_selection_add(const struct gg_selection *selection,
                      const VkPerformanceCounterResultKHR *results, double *sums);

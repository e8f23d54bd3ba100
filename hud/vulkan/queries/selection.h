/* Selects those of the requested counters that the driver can count in one pass. A second pass
 * would need the game's work to be submitted twice. */
#pragma once

#include "common/base/macros.h"
#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

/* A number for each entry of the gg_counter_request, ready to be summed: see gg_counter_sum. */
struct gg_counter_values {
    double items[GG_COUNTER_LIMIT];
};

struct gg_selection {
    uint32_t family;
    /* The selected counters, in the order of the query pool's results. */
    uint32_t count;
    uint32_t indices[GG_COUNTER_LIMIT];
    VkPerformanceCounterStorageKHR storages[GG_COUNTER_LIMIT];
    uint8_t cycles_index;
    /* One for each entry of the gg_counter_request. */
    struct gg_requested_counter {
        uint8_t problem; /* a gg_query_problem */
        uint8_t sum;     /* a gg_counter_sum */
        uint8_t result_index;
    } requested[GG_COUNTER_LIMIT];
};

static inline enum gg_counter_list gg_counter_list_of(uint32_t vendor_id)
{
    return vendor_id == GG_VENDOR_INTEL ? GG_COUNTERS_ANV : GG_COUNTERS_RADV;
}

/* Selects nothing unless the driver has the request's counter of cycles. */
void gg_selection_init(struct gg_selection *selection, const struct gg_instance_calls *vk,
                       VkPhysicalDevice physical, uint32_t family,
                       const struct gg_counter_request *request);
VkQueryPoolPerformanceCreateInfoKHR gg_selection_describe(const struct gg_selection *selection);
/* Converts one query's results. A counter that was not selected, or came out impossible, is NaN. */
struct gg_counter_values gg_selection_decode(const struct gg_selection *selection,
                                             const VkPerformanceCounterResultKHR *results);
void gg_counter_values_add(struct gg_counter_values *sums, const struct gg_counter_values *values);

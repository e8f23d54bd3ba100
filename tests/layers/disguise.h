/* A Vulkan layer that goes below ours. It serves one instance and one device at a time, and ends
 * the program with status 3 when it is asked for what it said it lacks. $DISGUISE holds words:
 *
 *   discrete         a discrete GPU at 0000:03:00.0, renderD129
 *   odd-clock        with `discrete`: 36-bit timestamps of 52.083 ns, which wrap after 300 ms
 *   clock-restarts   with `discrete`: the clock goes back before the 20th batch is read, and the
 *                    10th has stamps from yet another time
 *   no-timestamps    no-calibration    no-host-reset    no-statistics
 *   refuse-additions vkCreateDevice and vkCreateSwapchainKHR fail if anything was added
 *   transfer-surface surfaces take no rendering
 *   needs-host-reset the device must be created with hostQueryReset
 *   no-query-copies  copying query results, which stalls hardware, is refused
 *   queues           adds the families 1 (compute), 2 (transfer) and 3 (video, no timestamps).
 * Their queues all lead to the real one. It has vkQueueNotifyOutOfBandNV compute-stalls   with
 * `queues`: nothing that is submitted to family 1 ever runs present-errors   with `queues`: present
 * 3 is out of date for its last swapchain, and present 5 is suboptimal ten-bits         takes
 * A2R10G10B10 images, and makes B8G8R8A8 ones of them any-colour-space takes any colour space, and
 * shows the image's numbers as they are slow-compile     making a graphics pipeline takes two
 * seconds census           prints each call of gpugauge that makes, records or waits, with the
 * frame counters         has VK_KHR_performance_query, with the counters of counters.c
 *   counters-busy    with `counters`: another program holds the profiling lock
 *
 * It always takes VkImageUsageFlags2CreateInfoKHR as the only structure of a swapchain's chain.
 * With $DISGUISE_FAIL=N, the Nth such call runs out of memory, and "failed NAME" is printed.
 */
#pragma once

#include "common/base/macros.h"
#include "hud/vulkan/calls.h"

bool disguised_as(const char *word);
_Noreturn void refuse(const char *what);
/* True if the hook that returns there was called by gpugauge's layer, not by the game. */
bool called_by_gpugauge(const void *return_address);

extern struct gg_instance_calls below;
PFN_vkVoidFunction next_device_function(const char *name);
#define DEVICE_CALL(name) ((PFN_vk##name)next_device_function("vk" #name))

extern const struct gg_vulkan_hook hardware_hooks[], census_hooks[], counter_hooks[], queue_hooks[],
    surface_hooks[];
/* Ends the program if the device is asked for too much. */
VkResult check_device_request(const VkDeviceCreateInfo *info);
/* With `queues`: adds to the one real family, which is in `families` unless that is NULL. */
void add_families(uint32_t *count, uint32_t room, VkQueueFamilyProperties *families);

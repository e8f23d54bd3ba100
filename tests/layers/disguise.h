/* A Vulkan layer that goes below ours and makes lavapipe look like other GPUs. It supports one
 * instance and one device at a time, and ends the program with status 3 when it is asked for a
 * feature that it hides. $DISGUISE holds words:
 *
 *   discrete          a discrete GPU at 0000:03:00.0, renderD129
 *   odd-clock         with `discrete`: 36-bit timestamps of 52.083 ns, which wrap after 300 ms
 *   clock-restarts    with `discrete`: the clock jumps back before the 20th batch is read, and the
 *                     10th batch's timestamps are far in the future
 *   closed-driver     the driver calls itself NVIDIA's
 *   no-timestamps     no-calibration    no-host-reset    no-statistics
 *   refuse-additions  vkCreateDevice and vkCreateSwapchainKHR fail if anything was added
 *   transfer-surface  surfaces support only TRANSFER_DST usage
 *   needs-host-reset  the device must be created with hostQueryReset
 *   no-query-copies   copying query results, which stalls hardware, is refused
 *   queues            adds vkQueueNotifyOutOfBandNV, and the families 1 (compute), 2 (transfer)
 *                     and 3 (video, no timestamps), whose queues all submit to the real one
 *   compute-stalls    with `queues`: nothing that is submitted to family 1 ever runs
 *   present-errors    with `queues`: present 3 is out of date for its last swapchain, and
 *                     present 5 is suboptimal
 *   ten-bits          accepts A2R10G10B10 images, and creates them as B8G8R8A8
 *   any-colour-space  accepts any colour space, and shows the pixel values unconverted
 *   slow-compile      creating a graphics pipeline takes two seconds
 *   census            prints the frame and name of gpugauge's calls that create, record or wait
 *   images            prints each creation and destruction of an image
 *   unreadable        with `images`: one with TRANSFER_SRC usage cannot be created
 *   counters          has VK_KHR_performance_query, with the counters of counters.c
 *   counters-busy     with `counters`: another program holds the profiling lock
 *   delays            compute pipelines take 90 ms, allocations of 8 MiB 70 ms, and acquire 20 and
 *                     present 25 take 50 ms each
 *   display           a 60 Hz display, which prints "present N is shown at NS", or at 0 if never.
 *                     Any misuse of it ends the program. It takes these words:
 *     ext-timing  google-timing  wait-1  wait-2    the extensions that it has
 *     drops             never shows presents 3, 10, 17 and so on
 *     no-vsync          shows each image at once
 *     withholds         has no results before present 300, and ends no wait
 *     tiny-queue        keeps 4 results, whatever size it is given, and fails further presents
 *     untimed-surface   its surfaces have neither timing extension
 *     plain-instance    enabling VK_KHR_get_surface_capabilities2 is a misuse
 *     plain-device      so is enabling one of its extensions, other than calibrated timestamps
 *     mesa-26.2         the driver's version, which is otherwise 26.1
 *     refuse-flags      a swapchain with flags cannot be created
 *
 * It always accepts VkImageUsageFlags2CreateInfoKHR as the only structure of a swapchain's chain.
 * With $DISGUISE_FAIL=N, gpugauge's Nth call that creates or records runs out of memory, and
 * "failed NAME" is printed.
 */
#pragma once

#include "common/base/macros.h"
#include "hud/vulkan/calls.h"

bool disguised_as(const char *word);
_Noreturn void refuse(const char *what);
/* True if `return_address` is in gpugauge's layer, and not in the game. */
bool called_by_gpugauge(const void *return_address);

extern struct gg_instance_calls below;
PFN_vkVoidFunction next_device_function(const char *name);
#define DEVICE_CALL(name) ((PFN_vk##name)next_device_function("vk" #name))
/* For the display's hooks, which lie over the others: the hook or function below them. */
PFN_vkVoidFunction lower_function(const char *name);
#define LOWER_CALL(name) ((PFN_vk##name)lower_function("vk" #name))

extern const struct gg_vulkan_hook hardware_hooks[], census_hooks[], counter_hooks[], queue_hooks[],
    surface_hooks[], image_hooks[], delay_hooks[], display_hooks[], display_result_hooks[];
/* Ends the program if `info` enables something that the disguise hides. */
VkResult check_device_request(const VkDeviceCreateInfo *info);
/* With `display`. The last checks the request, and clears the features that the driver lacks. */
void add_display_extensions(VkExtensionProperties *listed, uint32_t *count);
void add_display_features(VkPhysicalDeviceFeatures2 *features);
void take_display_request(const VkDeviceCreateInfo *info);
/* With `queues`: appends fake families to the real one. `families` may be NULL, to get the
 * count. */
void add_families(uint32_t *count, uint32_t room, VkQueueFamilyProperties *families);

/* Finds out when a swapchain's images reach the screen, from the best source that it has. */
#pragma once

#include "hud/vulkan/swapchain/swapchain.h"

/* What we may add to a new swapchain. */
struct gg_display_plan {
    VkSwapchainCreateFlagsKHR flags;
    VkPresentStageFlagsEXT stage; /* to query, if `flags` has the bit for present timing */
};

/* One present. It holds what we add to the chain, and so must outlive the real call. */
struct gg_display_request {
    struct gg_display *display; /* NULL if the present is not timed */
    VkPresentInfoKHR *info;
    uint64_t time_ns;
    uint32_t number; /* among the display's awaited presents, or 0 */
    uint64_t id;
    VkPresentIdKHR ids; /* version 2 has the same layout */
    VkPresentTimingsInfoEXT timings;
    VkPresentTimingInfoEXT timing;
    VkPresentTimesInfoGOOGLE google_times;
    VkPresentTimeGOOGLE google_time;
};

struct gg_display_plan gg_display_plan(const struct gg_device_state *device,
                                       const VkSwapchainCreateInfoKHR *info);
/* `info` is the game's, and `plan` what was added to it. NULL if there is no source. */
struct gg_display *gg_display_create(struct gg_device_state *device, VkSwapchainKHR swapchain,
                                     const VkSwapchainCreateInfoKHR *info,
                                     struct gg_display_plan plan);
/* Call before the swapchain is retired or destroyed. It ends our thread, and settles all promises.
 * If the game leaked the swapchain, its window may be gone. `display` may be NULL in these two. */
void gg_display_stop(struct gg_display *display, bool window_exists);
void gg_display_destroy(struct gg_display *display);

/* Asks a source to time a present. `info` is our copy, and `swapchains` our state for its first
 * `count`. Returns the fields to promise; if there are any, call gg_display_promise() next. */
uint32_t gg_display_ask(struct gg_display_request *request, VkPresentInfoKHR *info,
                        struct gg_swapchain *const *swapchains, uint32_t count, uint64_t time_ns);
void gg_display_promise(const struct gg_display_request *request, uint32_t frame);
/* Call after the real present. Returns the result for the game. */
VkResult gg_display_presented(const struct gg_display_request *request, VkResult result);

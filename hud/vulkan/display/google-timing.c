/* Screen times from VK_GOOGLE_display_timing. Reading a result removes it, so if the game has
 * enabled the extension, we only copy what it reads. */
#include "hud/vulkan/display/source.h"
#include "hud/vulkan/hooks.h"

enum {
    RESULTS_PER_READ = 64,
    /* Drivers forget their oldest results: gamescope keeps 15, and Mesa 60. */
    SHORTEST_HISTORY = 8,
};

bool gg_google_timing_ask(struct gg_display *display, struct gg_display_request *request)
{
    if (!(display->device->display_extensions.usable & GG_EXT_GOOGLE_TIMING))
        return false;
    const VkPresentTimesInfoGOOGLE *games =
        gg_find_in_chain(request->info->pNext, VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE);
    if (games) {
        /* These ids need not be unique, but only unique ones identify a present. */
        if (!games->pTimes || games->pTimes->presentID <= display->last_google_id)
            return false;
        request->id = display->last_google_id = games->pTimes->presentID;
        return true;
    }
    if (!display->owns_google_timing)
        return false;
    request->id = request->google_time.presentID = ++display->last_google_id;
    request->google_times =
        (VkPresentTimesInfoGOOGLE){VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE,
                                   request->info->pNext, 1, &request->google_time};
    request->info->pNext = &request->google_times;
    return true;
}

/* gamescope reports nothing about a dropped image. So a gap in the ids is a drop, unless the
 * results before these may have been forgotten. */
static void take_results(struct gg_display *display, const VkPastPresentationTimingGOOGLE *results,
                         uint32_t count, bool are_all)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t number =
            gg_display_find(display, GG_DISPLAY_GOOGLE_TIMING, results[i].presentID);
        if (!number)
            continue;
        gg_display_skip_to(display, number, i > 0 || (are_all && count < SHORTEST_HISTORY));
        gg_display_answer(display, number, results[i].actualPresentTime);
    }
}

void gg_google_timing_collect(struct gg_display *display)
{
    if (!display->owns_google_timing || !display->last_google_id)
        return;
    const struct gg_device_state *device = display->device;
    const PFN_vkGetPastPresentationTimingGOOGLE get = device->vk.GetPastPresentationTimingGOOGLE;
    /* gamescope erases as many results as the count that it is given, even if it has fewer. So the
     * first call must give 0, and the second no more than the first returned. */
    uint32_t available = 0;
    VkResult result = get(device->handle, display->swapchain, &available, NULL);
    VkPastPresentationTimingGOOGLE results[RESULTS_PER_READ];
    uint32_t count = result < 0 ? 0 : GG_MIN(available, RESULTS_PER_READ);
    if (count)
        result = get(device->handle, display->swapchain, &count, results);
    /* As on a surface that is not gamescope's. The next source then takes over. */
    if (result < 0)
        display->owns_google_timing = false;
    else
        take_results(display, results, count, count == available);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_past_timing(VkDevice handle, VkSwapchainKHR swapchain,
                                                      uint32_t *count,
                                                      VkPastPresentationTimingGOOGLE *results)
{
    struct gg_device_state *device = gg_device_of(handle);
    const VkResult result =
        device->vk.GetPastPresentationTimingGOOGLE(handle, swapchain, count, results);
    struct gg_display *display = result >= 0 && results ? gg_display_lock(device, swapchain) : NULL;
    if (display) {
        take_results(display, results, *count, result == VK_SUCCESS);
        gg_display_unlock(display);
    }
    return result;
}

const struct gg_vulkan_hook gg_google_timing_hooks[] = {
    GG_HOOK(GetPastPresentationTimingGOOGLE, get_past_timing),
    {0},
};

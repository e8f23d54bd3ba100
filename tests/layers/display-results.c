/* The three ways to learn what the scripted display showed. */
#include "tests/layers/display.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WITHHELD_PRESENTS 300
#define TINY_QUEUE 4
#define GOOGLE_HISTORY 15

static bool has_result(const struct scripted_swapchain *swapchain, uint32_t index)
{
    return index < swapchain->count && swapchain->presents[index].done_ns <= display_now_ns() &&
           (!disguised_as("withholds") || swapchain->count > WITHHELD_PRESENTS);
}

static struct scripted_swapchain *lock_timed_swapchain(VkSwapchainKHR handle)
{
    struct scripted_swapchain *swapchain = display_lock_swapchain(handle);
    if (!(swapchain->flags & VK_SWAPCHAIN_CREATE_PRESENT_TIMING_BIT_EXT))
        refuse("present timing without the swapchain's flag");
    return swapchain;
}

static VkResult set_queue_size(VkDevice device, VkSwapchainKHR handle, uint32_t size)
{
    (void)device;
    struct scripted_swapchain *swapchain = lock_timed_swapchain(handle);
    if (swapchain->queue_size)
        refuse("a second owner of the result queue");
    swapchain->queue_size = disguised_as("tiny-queue") ? TINY_QUEUE : size;
    pthread_mutex_unlock(&display_lock);
    return VK_SUCCESS;
}

static VkResult get_domains(VkDevice device, VkSwapchainKHR handle,
                            VkSwapchainTimeDomainPropertiesEXT *list, uint64_t *counter)
{
    (void)device;
    lock_timed_swapchain(handle);
    pthread_mutex_unlock(&display_lock);
    list->timeDomainCount = 1;
    *list->pTimeDomains = VK_TIME_DOMAIN_PRESENT_STAGE_LOCAL_EXT;
    *list->pTimeDomainIds = LOCAL_DOMAIN_ID;
    if (counter)
        *counter = 1;
    return VK_SUCCESS;
}

static VkResult calibrate(VkDevice device, uint32_t count,
                          const VkCalibratedTimestampInfoEXT *domains, uint64_t *stamps,
                          uint64_t *deviation)
{
    if (domains->timeDomain != VK_TIME_DOMAIN_PRESENT_STAGE_LOCAL_EXT)
        return LOWER_CALL(GetCalibratedTimestampsEXT)(device, count, domains, stamps, deviation);
    const VkSwapchainCalibratedTimestampInfoEXT *local =
        gg_find_in_chain(domains->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_CALIBRATED_TIMESTAMP_INFO_EXT);
    if (!local || local->timeDomainId != LOCAL_DOMAIN_ID || count != 2 ||
        local->presentStage != VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT ||
        domains[1].timeDomain != VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT)
        refuse("this calibration");
    stamps[1] = display_now_ns();
    stamps[0] = stamps[1] + LOCAL_CLOCK_NS;
    *deviation = 1;
    return VK_SUCCESS;
}

static void write_result(const struct scripted_present *present, VkPastPresentationTimingEXT *out)
{
    uint32_t count = 0;
    for (VkPresentStageFlagsEXT stage = 1; stage <= present->stages; stage <<= 1) {
        if (!(present->stages & stage))
            continue;
        if (count == out->presentStageCount)
            refuse("a result without room for its stages");
        const uint64_t shown_ns = present->dropped ? 0 : present->done_ns + LOCAL_CLOCK_NS;
        out->pPresentStages[count++] = (VkPresentStageTimeEXT){
            stage, stage == VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT ? shown_ns : 1};
    }
    out->presentId = present->id;
    out->presentStageCount = count;
    out->timeDomain = VK_TIME_DOMAIN_PRESENT_STAGE_LOCAL_EXT;
    out->timeDomainId = LOCAL_DOMAIN_ID;
    out->reportComplete = VK_TRUE;
}

static VkResult get_timing(VkDevice device, const VkPastPresentationTimingInfoEXT *info,
                           VkPastPresentationTimingPropertiesEXT *out)
{
    (void)device;
    struct scripted_swapchain *swapchain = lock_timed_swapchain(info->swapchain);
    puts("the display is read");
    uint32_t count = 0;
    for (; has_result(swapchain, swapchain->read) && count < out->presentationTimingCount;
         swapchain->read++) {
        if (swapchain->presents[swapchain->read].stages)
            write_result(&swapchain->presents[swapchain->read],
                         &out->pPresentationTimings[count++]);
    }
    swapchain->queued -= count;
    out->presentationTimingCount = count;
    out->timeDomainsCounter = 1;
    const bool has_more = has_result(swapchain, swapchain->read);
    pthread_mutex_unlock(&display_lock);
    return has_more ? VK_INCOMPLETE : VK_SUCCESS;
}

/* Like gamescope's, this skips dropped images, forgets old results, and cannot bear a count that is
 * larger than what it has. */
static VkResult get_google_timing(VkDevice device, VkSwapchainKHR handle, uint32_t *count,
                                  VkPastPresentationTimingGOOGLE *out)
{
    (void)device;
    display_require("VK_GOOGLE_display_timing");
    if (disguised_as("untimed-surface"))
        return VK_ERROR_SURFACE_LOST_KHR;
    struct scripted_swapchain *swapchain = display_lock_swapchain(handle);
    uint32_t ready[MAX_PRESENTS], ready_count = 0;
    for (uint32_t i = swapchain->read; has_result(swapchain, i); i++) {
        if (swapchain->presents[i].has_google_id && !swapchain->presents[i].dropped)
            ready[ready_count++] = i;
    }
    const uint32_t available = GG_MIN(ready_count, GOOGLE_HISTORY);
    if (*count > (out ? available : 0))
        refuse("a count that erases more results than there are");
    for (uint32_t i = 0; i < *count; i++) {
        const uint32_t index = ready[ready_count - available + i];
        out[i] = (VkPastPresentationTimingGOOGLE){.presentID = swapchain->presents[index].google_id,
                                                  .actualPresentTime =
                                                      swapchain->presents[index].done_ns};
        swapchain->read = index + 1;
    }
    if (!out) {
        puts("the display is read");
        *count = available;
    }
    pthread_mutex_unlock(&display_lock);
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult get_refresh(VkDevice device, VkSwapchainKHR handle,
                            VkRefreshCycleDurationGOOGLE *refresh)
{
    (void)device, (void)handle;
    refresh->refreshDuration = REFRESH_NS;
    return VK_SUCCESS;
}

static _Atomic unsigned waiters_of_gpugauge;
static _Atomic pid_t waiting_process; /* a forked child has none of those threads */

/* A real driver is being torn down by now. */
__attribute__((destructor)) static void check_exit(void)
{
    if (waiters_of_gpugauge && waiting_process == getpid())
        refuse("an exit during a wait");
}

static bool is_thread_of_gpugauge(void)
{
    static bool announced;
    char name[16];
    sigset_t blocked;
    pthread_getname_np(pthread_self(), name, sizeof name);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (strcmp(name, "gpugauge-wait") != 0)
        return false;
    if (!sigismember(&blocked, SIGTERM) || !sigismember(&blocked, SIGUSR1))
        refuse("a thread that takes the game's signals");
    if (!announced)
        puts("gpugauge's thread waits");
    return announced = true;
}

static VkResult wait_for(VkSwapchainKHR handle, uint64_t id, uint64_t timeout_ns,
                         VkSwapchainCreateFlagsKHR needed_flag)
{
    struct scripted_swapchain *swapchain = display_lock_swapchain(handle);
    uint32_t index = 0;
    while (index < swapchain->count && swapchain->presents[index].id != id)
        index++;
    if (swapchain->retired || index == swapchain->count || needed_flag & ~swapchain->flags)
        refuse("this wait for a present");
    const uint64_t done_ns =
        disguised_as("withholds") ? UINT64_MAX : swapchain->presents[index].done_ns;
    const bool is_ours = is_thread_of_gpugauge();
    waiting_process = getpid();
    waiters_of_gpugauge += is_ours;
    swapchain->waiters++;
    pthread_mutex_unlock(&display_lock);

    const uint64_t end_ns = display_now_ns() + GG_MIN(timeout_ns, 1000 * GG_SECOND);
    if (timeout_ns)
        display_sleep_until(GG_MIN(done_ns, end_ns));
    display_lock_swapchain(handle)->waiters--;
    waiters_of_gpugauge -= is_ours;
    pthread_mutex_unlock(&display_lock);
    return done_ns <= end_ns ? VK_SUCCESS : VK_TIMEOUT;
}

static VkResult wait_1(VkDevice device, VkSwapchainKHR handle, uint64_t id, uint64_t timeout_ns)
{
    (void)device;
    display_require("VK_KHR_present_wait");
    return wait_for(handle, id, timeout_ns, 0);
}

static VkResult wait_2(VkDevice device, VkSwapchainKHR handle, const VkPresentWait2InfoKHR *info)
{
    (void)device;
    return wait_for(handle, info->presentId, info->timeout,
                    VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR);
}

const struct gg_vulkan_hook display_result_hooks[] = {
    GG_HOOK(SetSwapchainPresentTimingQueueSizeEXT, set_queue_size),
    GG_HOOK(GetSwapchainTimeDomainPropertiesEXT, get_domains),
    GG_HOOK(GetCalibratedTimestampsEXT, calibrate),
    GG_HOOK(GetPastPresentationTimingEXT, get_timing),
    GG_HOOK(GetPastPresentationTimingGOOGLE, get_google_timing),
    GG_HOOK(GetRefreshCycleDurationGOOGLE, get_refresh),
    GG_HOOK(WaitForPresentKHR, wait_1),
    GG_HOOK(WaitForPresent2KHR, wait_2),
    {0},
};

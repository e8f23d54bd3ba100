/* Screen times from VK_EXT_present_timing. Reading a result removes it, so we either own a
 * swapchain's result queue, or only copy what the game reads from its own. */
#include "hud/common/link.h"
#include "hud/vulkan/display/source.h"
#include "hud/vulkan/hooks.h"

#define SCREEN_STAGES                                                                              \
    (VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT |                                              \
     VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_VISIBLE_BIT_EXT)
#define CALIBRATION_PERIOD_NS GG_SECOND
#define MAX_DEVIATION_NS 50000u

enum {
    QUEUE_SIZE = GG_AWAITED_PRESENTS,
    RESULTS_PER_READ = 8,
    MAX_DOMAINS = 8,
    CALIBRATION_TRIES = 3,
};

void gg_present_timing_start(struct gg_display *display, VkPresentStageFlagsEXT stage)
{
    const struct gg_device_calls *vk = &display->device->vk;
    if (vk->SetSwapchainPresentTimingQueueSizeEXT && vk->GetPastPresentationTimingEXT &&
        vk->GetSwapchainTimeDomainPropertiesEXT &&
        vk->SetSwapchainPresentTimingQueueSizeEXT(display->device->handle, display->swapchain,
                                                  QUEUE_SIZE) == VK_SUCCESS)
        display->timing.stage = stage;
}

/* Prefers our own clock, and otherwise takes the one that every driver has. */
static void choose_domain(struct gg_display *display)
{
    struct gg_present_timing *timing = &display->timing;
    VkTimeDomainEXT domains[MAX_DOMAINS];
    uint64_t ids[MAX_DOMAINS];
    VkSwapchainTimeDomainPropertiesEXT list = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_TIME_DOMAIN_PROPERTIES_EXT, NULL, MAX_DOMAINS, domains, ids};
    if (display->device->vk.GetSwapchainTimeDomainPropertiesEXT(
            display->device->handle, display->swapchain, &list, &timing->domains_counter) < 0)
        return;
    for (uint32_t i = 0; i < list.timeDomainCount; i++) {
        if (domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT ||
            (domains[i] == VK_TIME_DOMAIN_PRESENT_STAGE_LOCAL_EXT && !timing->has_domain)) {
            timing->domain_id = ids[i];
            timing->has_domain = true;
        }
    }
}

static bool game_asks_for_screen_time(const struct gg_display_request *request)
{
    const VkPresentTimingsInfoEXT *timings =
        gg_find_in_chain(request->info->pNext, VK_STRUCTURE_TYPE_PRESENT_TIMINGS_INFO_EXT);
    return timings && timings->pTimingInfos &&
           timings->pTimingInfos->presentStageQueries & SCREEN_STAGES;
}

bool gg_present_timing_ask(struct gg_display *display, struct gg_display_request *request)
{
    struct gg_present_timing *timing = &display->timing;
    if (!(display->flags & VK_SWAPCHAIN_CREATE_PRESENT_TIMING_BIT_EXT))
        return false;
    request->id = gg_display_games_id(request, VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR);
    if (!timing->stage)
        return request->id && game_asks_for_screen_time(request);
    if (!timing->has_domain)
        choose_domain(display);
    /* A request that finds the queue full would fail the present. */
    if (!timing->has_domain || timing->outstanding == QUEUE_SIZE ||
        !(request->id || gg_display_add_id(display, request)))
        return false;
    timing->outstanding++;
    request->timing = (VkPresentTimingInfoEXT){.sType = VK_STRUCTURE_TYPE_PRESENT_TIMING_INFO_EXT,
                                               .timeDomainId = timing->domain_id,
                                               .presentStageQueries = timing->stage};
    request->timings = (VkPresentTimingsInfoEXT){VK_STRUCTURE_TYPE_PRESENT_TIMINGS_INFO_EXT,
                                                 request->info->pNext, 1, &request->timing};
    request->info->pNext = &request->timings;
    return true;
}

static bool calibrate(const struct gg_display *display, struct gg_present_clock *clock)
{
    const struct gg_device_state *device = display->device;
    const bool is_local = clock->domain == VK_TIME_DOMAIN_PRESENT_STAGE_LOCAL_EXT ||
                          clock->domain == VK_TIME_DOMAIN_SWAPCHAIN_LOCAL_EXT;
    const VkSwapchainCalibratedTimestampInfoEXT local = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, display->swapchain,
        clock->stage, clock->domain_id};
    const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, is_local ? &local : NULL, clock->domain},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    /* The device's clock is read in ticks, and not in nanoseconds. */
    if (!device->vk.GetCalibratedTimestamps || clock->domain == VK_TIME_DOMAIN_DEVICE_EXT)
        return false;
    for (int i = 0; i < CALIBRATION_TRIES; i++) {
        uint64_t times[GG_COUNT(domains)], deviation_ns;
        if (device->vk.GetCalibratedTimestamps(device->handle, GG_COUNT(domains), domains, times,
                                               &deviation_ns) == VK_SUCCESS &&
            deviation_ns <= MAX_DEVIATION_NS) {
            clock->offset_ns = times[1] - times[0];
            return true;
        }
    }
    return false;
}

static bool to_monotonic(struct gg_display *display, const VkPastPresentationTimingEXT *result,
                         VkPresentStageTimeEXT *stage)
{
    if (!stage->time || result->timeDomain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT)
        return true;
    struct gg_present_clock *last = &display->timing.clock;
    struct gg_present_clock clock = {result->timeDomain, result->timeDomainId, stage->stage, 0,
                                     gg_clock_ns()};
    if (clock.domain != last->domain || clock.domain_id != last->domain_id ||
        clock.stage != last->stage || clock.read_ns - last->read_ns > CALIBRATION_PERIOD_NS) {
        if (!calibrate(display, &clock))
            return false;
        *last = clock;
    }
    stage->time += last->offset_ns;
    return true;
}

/* The first stage on the screen that has a time, or else any such stage, or else zeros. */
static VkPresentStageTimeEXT find_screen_stage(const VkPastPresentationTimingEXT *result)
{
    VkPresentStageTimeEXT found = {0};
    for (uint32_t i = 0; result->pPresentStages && i < result->presentStageCount; i++) {
        const VkPresentStageTimeEXT *stage = &result->pPresentStages[i];
        if (stage->stage & SCREEN_STAGES &&
            (!found.time || (stage->time && stage->stage < found.stage)))
            found = *stage;
    }
    return found;
}

static void take_result(struct gg_display *display, const VkPastPresentationTimingEXT *result)
{
    const uint32_t number = gg_display_find(display, GG_DISPLAY_PRESENT_TIMING, result->presentId);
    if (!number || !result->reportComplete)
        return;
    /* We read in order. The game may not. */
    if (display->timing.stage)
        gg_display_skip_to(display, number, false);
    VkPresentStageTimeEXT stage = find_screen_stage(result);
    /* In the specification, 0 only means that there is no time. Mesa gives it for a discard. */
    const bool is_known = stage.time || (stage.stage && display->device->physical.is_mesa);
    if (is_known && to_monotonic(display, result, &stage))
        gg_display_answer(display, number, stage.time);
    else
        gg_screen_times_give_up(&display->times, number);
}

/* True if there may be more. */
static bool read_results(struct gg_display *display)
{
    struct gg_present_timing *timing = &display->timing;
    VkPresentStageTimeEXT stages[RESULTS_PER_READ] = {0};
    VkPastPresentationTimingEXT results[RESULTS_PER_READ];
    for (size_t i = 0; i < RESULTS_PER_READ; i++)
        results[i] =
            (VkPastPresentationTimingEXT){.sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_EXT,
                                          .presentStageCount = 1,
                                          .pPresentStages = &stages[i]};
    const VkPastPresentationTimingInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_INFO_EXT,
        .swapchain = display->swapchain};
    VkPastPresentationTimingPropertiesEXT read = {
        .sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_PROPERTIES_EXT,
        .presentationTimingCount = RESULTS_PER_READ,
        .pPresentationTimings = results};
    if (display->device->vk.GetPastPresentationTimingEXT(display->device->handle, &info, &read) < 0)
        return false;
    timing->has_domain &= read.timeDomainsCounter == timing->domains_counter;
    uint32_t complete = 0;
    for (uint32_t i = 0; i < read.presentationTimingCount; i++) {
        complete += results[i].reportComplete != VK_FALSE;
        take_result(display, &results[i]);
    }
    timing->outstanding -= GG_MIN(complete, timing->outstanding);
    return complete == RESULTS_PER_READ;
}

void gg_present_timing_collect(struct gg_display *display)
{
    while (display->timing.stage && display->timing.outstanding && read_results(display))
        continue;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_past_timing(VkDevice handle,
                                                      const VkPastPresentationTimingInfoEXT *info,
                                                      VkPastPresentationTimingPropertiesEXT *read)
{
    struct gg_device_state *device = gg_device_of(handle);
    const VkResult result = device->vk.GetPastPresentationTimingEXT(handle, info, read);
    struct gg_display *display =
        result >= 0 && read->pPresentationTimings ? gg_display_lock(device, info->swapchain) : NULL;
    if (!display)
        return result;
    for (uint32_t i = 0; i < read->presentationTimingCount; i++)
        take_result(display, &read->pPresentationTimings[i]);
    gg_display_unlock(display);
    return result;
}

const struct gg_vulkan_hook gg_present_timing_hooks[] = {
    GG_HOOK(GetPastPresentationTimingEXT, get_past_timing),
    {0},
};

#include "tests/games/vk/pacing.h"

#include "hud/vulkan/newer-api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define ID_2_FLAG VK_SWAPCHAIN_CREATE_PRESENT_ID_2_BIT_KHR
#define CALL(window, name) ((PFN_vk##name)vkGetDeviceProcAddr((window)->gpu->device, "vk" #name))
/* Longer than any image is queued. */
#define DRAIN_US 100000

enum method {
    TIMING,
    GOOGLE,
    WAIT_1,
    WAIT_2,
};

static const struct {
    const char *extensions[4];
    VkStructureType features[2];
    VkSwapchainCreateFlagsKHR flags;
} needs[] = {
    [TIMING] = {{"VK_KHR_present_id2", "VK_KHR_calibrated_timestamps", "VK_EXT_present_timing"},
                {FEATURES(PRESENT_ID_2_FEATURES_KHR), FEATURES(PRESENT_TIMING_FEATURES_EXT)},
                ID_2_FLAG | VK_SWAPCHAIN_CREATE_PRESENT_TIMING_BIT_EXT},
    [GOOGLE] = {{"VK_GOOGLE_display_timing"}, {0}, 0},
    [WAIT_1] = {{"VK_KHR_present_id", "VK_KHR_present_wait"},
                {FEATURES(PRESENT_ID_FEATURES_KHR), FEATURES(PRESENT_WAIT_FEATURES_KHR)},
                0},
    [WAIT_2] = {{"VK_KHR_present_id2", "VK_KHR_present_wait2"},
                {FEATURES(PRESENT_ID_2_FEATURES_KHR), FEATURES(PRESENT_WAIT_2_FEATURES_KHR)},
                ID_2_FLAG | VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR},
};

static const struct use {
    const char *name;
    enum method method;
    uint32_t first_id_at; /* the present that has id 1 */
    uint32_t read_period; /* in presents */
    uint32_t wait_lag;    /* how many presents older the one is that it waits for */
} uses[] = {
    {"timing", TIMING, 0, 1, 0},       {"google", GOOGLE, 0, 1, 0},
    {"rare-google", GOOGLE, 0, 25, 0}, {"wait-1", WAIT_1, 0, 1, 0},
    {"wait-2", WAIT_2, 0, 1, 0},       {"old-waits", WAIT_1, 0, 1, 5},
    {"late-ids", WAIT_1, 10, 1, 1000},
};

struct pacing {
    const struct use *use;
    VkPhysicalDevicePresentTimingFeaturesEXT features[2]; /* the others begin alike */
    uint32_t presents, results;
    uint64_t domain_id;
};

struct pacing *pacing_create(const char *name, struct gpu *gpu, struct window_settings *settings)
{
    const struct use *use = uses;
    while (strcmp(use->name, name) != 0) {
        if (++use == uses + GG_COUNT(uses))
            fail("--uses does not take %s", name);
    }
    struct pacing *pacing = calloc(1, sizeof *pacing);
    if (!pacing)
        fail("out of memory");
    pacing->use = use;
    gpu->api_version = VK_API_VERSION_1_1;
    gpu->extensions = needs[use->method].extensions;
    for (size_t i = 0; i < GG_COUNT(pacing->features) && needs[use->method].features[i]; i++) {
        pacing->features[i] = (VkPhysicalDevicePresentTimingFeaturesEXT){
            needs[use->method].features[i], gpu->features, VK_TRUE, VK_FALSE, VK_FALSE};
        gpu->features = &pacing->features[i];
    }
    settings->flags = needs[use->method].flags;
    return pacing;
}

static void start_timing(struct pacing *pacing, const struct window *window)
{
    VkDevice device = window->gpu->device;
    VkTimeDomainEXT domain;
    VkSwapchainTimeDomainPropertiesEXT list = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_TIME_DOMAIN_PROPERTIES_EXT, NULL, 1, &domain,
        &pacing->domain_id};
    MUST(CALL(window, SetSwapchainPresentTimingQueueSizeEXT)(device, window->swapchain, 16));
    MUST(CALL(window, GetSwapchainTimeDomainPropertiesEXT)(device, window->swapchain, &list, NULL));
}

static bool read_one_timing(struct pacing *pacing, const struct window *window)
{
    VkPresentStageTimeEXT stages[2];
    VkPastPresentationTimingEXT result = {.sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_EXT,
                                          .presentStageCount = GG_COUNT(stages),
                                          .pPresentStages = stages};
    const VkPastPresentationTimingInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_INFO_EXT,
        .swapchain = window->swapchain};
    VkPastPresentationTimingPropertiesEXT read = {
        .sType = VK_STRUCTURE_TYPE_PAST_PRESENTATION_TIMING_PROPERTIES_EXT,
        .presentationTimingCount = 1,
        .pPresentationTimings = &result};
    if (CALL(window, GetPastPresentationTimingEXT)(window->gpu->device, &info, &read) < 0)
        fail("cannot read present timing");
    if (read.presentationTimingCount && result.presentId != ++pacing->results)
        fail("result %u is missing", pacing->results);
    return read.presentationTimingCount;
}

static void read_results(struct pacing *pacing, const struct window *window)
{
    while (pacing->use->method == TIMING && read_one_timing(pacing, window))
        continue;
    if (pacing->use->method != GOOGLE)
        return;
    const PFN_vkGetPastPresentationTimingGOOGLE get = CALL(window, GetPastPresentationTimingGOOGLE);
    VkPastPresentationTimingGOOGLE results[64];
    uint32_t count = 0;
    MUST(get(window->gpu->device, window->swapchain, &count, NULL));
    if (count > GG_COUNT(results) ||
        get(window->gpu->device, window->swapchain, &count, results) < 0)
        fail("cannot read display timing");
    pacing->results += count;
}

static void wait_for(struct pacing *pacing, const struct window *window, uint64_t id)
{
    VkDevice device = window->gpu->device;
    const VkPresentWait2InfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_WAIT_2_INFO_KHR, NULL, id,
                                        UINT64_MAX};
    if (pacing->use->method == WAIT_1)
        MUST(CALL(window, WaitForPresentKHR)(device, window->swapchain, id, UINT64_MAX));
    else
        MUST(CALL(window, WaitForPresent2KHR)(device, window->swapchain, &info));
    pacing->results++;
}

void pacing_present(struct pacing *pacing, struct window *window)
{
    const struct use *use = pacing->use;
    if (use->method == TIMING && !pacing->presents)
        start_timing(pacing, window);
    pacing->presents++;
    const uint64_t id = GG_MAX(pacing->presents, use->first_id_at) - use->first_id_at;
    const VkPresentIdKHR ids = {use->method == WAIT_1 ? VK_STRUCTURE_TYPE_PRESENT_ID_KHR
                                                      : VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR,
                                NULL, 1, &id};
    const VkPresentTimingInfoEXT timing = {.sType = VK_STRUCTURE_TYPE_PRESENT_TIMING_INFO_EXT,
                                           .timeDomainId = pacing->domain_id,
                                           .presentStageQueries =
                                               VK_PRESENT_STAGE_QUEUE_OPERATIONS_END_BIT_EXT |
                                               VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT};
    const VkPresentTimingsInfoEXT timings = {VK_STRUCTURE_TYPE_PRESENT_TIMINGS_INFO_EXT, &ids, 1,
                                             &timing};
    const VkPresentTimeGOOGLE time = {.presentID = 100 + 3 * (uint32_t)id};
    const VkPresentTimesInfoGOOGLE times = {VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE, NULL, 1,
                                            &time};
    const void *chains[] = {
        [TIMING] = &timings, [GOOGLE] = &times, [WAIT_1] = &ids, [WAIT_2] = &ids};
    windows_present_on(window, 1, window->gpu->queue, id ? chains[use->method] : NULL);
    if (ids.pNext || timings.pNext != &ids || times.pNext)
        fail("vkQueuePresentKHR wrote to its constant input");
    if (pacing->presents % use->read_period == 0)
        read_results(pacing, window);
    if (use->method >= WAIT_1 && id > use->wait_lag)
        wait_for(pacing, window, id - use->wait_lag);
}

void pacing_finish(struct pacing *pacing, const struct window *window)
{
    usleep(DRAIN_US);
    read_results(pacing, window);
    printf("%u results\n", pacing->results);
    free(pacing);
}

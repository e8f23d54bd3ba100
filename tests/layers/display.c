/* The scripted display's device, swapchains and presents. */
#include "tests/layers/display.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define ID_2_FLAG VK_SWAPCHAIN_CREATE_PRESENT_ID_2_BIT_KHR
#define WAIT_2_FLAG VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR
#define TIMING_FLAG VK_SWAPCHAIN_CREATE_PRESENT_TIMING_BIT_EXT
#define QUEUED_REFRESHES 2

pthread_mutex_t display_lock = PTHREAD_MUTEX_INITIALIZER;
static struct scripted_swapchain swapchains[8];

static struct extension {
    const char *name, *words[2], *needs[2];
    VkStructureType features; /* or 0 */
    VkSwapchainCreateFlagsKHR flag;
    bool enabled;
} extensions[] = {
    /* clang-format off */
    {"VK_KHR_present_id", {"wait-1"}, {0}, FEATURES(PRESENT_ID_FEATURES_KHR), 0, false},
    {"VK_KHR_present_wait", {"wait-1"}, {"VK_KHR_present_id"},
     FEATURES(PRESENT_WAIT_FEATURES_KHR), 0, false},
    {"VK_KHR_present_id2", {"wait-2", "ext-timing"}, {0},
     FEATURES(PRESENT_ID_2_FEATURES_KHR), ID_2_FLAG, false},
    {"VK_KHR_present_wait2", {"wait-2"}, {"VK_KHR_present_id2"},
     FEATURES(PRESENT_WAIT_2_FEATURES_KHR), WAIT_2_FLAG, false},
    {"VK_KHR_calibrated_timestamps", {"ext-timing"}, {0}, 0, 0, false},
    {"VK_EXT_present_timing", {"ext-timing"}, {"VK_KHR_present_id2", "VK_KHR_calibrated_timestamps"},
     FEATURES(PRESENT_TIMING_FEATURES_EXT), TIMING_FLAG, false},
    {"VK_GOOGLE_display_timing", {"google-timing"}, {0}, 0, 0, false},
    /* clang-format on */
};

uint64_t display_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

void display_sleep_until(uint64_t time_ns)
{
    const struct timespec time = {(time_t)(time_ns / GG_SECOND), (long)(time_ns % GG_SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL))
        continue;
}

static bool is_offered(const struct extension *extension)
{
    return disguised_as(extension->words[0]) ||
           (extension->words[1] && disguised_as(extension->words[1]));
}

void display_require(const char *extension)
{
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        if (strcmp(extension, extensions[i].name) == 0 && extensions[i].enabled)
            return;
    }
    refuse(extension);
}

/* The first VkBool32 of the structure of this type, or NULL. */
static VkBool32 *first_member(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *link = type ? (void *)gg_find_in_chain(chain, type) : NULL;
    return link ? (VkBool32 *)(link + 1) : NULL;
}

static void refuse_duplicates(const void *chain)
{
    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        if (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO &&
            gg_find_in_chain(link->pNext, link->sType))
            refuse("a structure twice in a chain");
    }
}

void add_display_extensions(VkExtensionProperties *listed, uint32_t *count)
{
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        if (is_offered(&extensions[i]))
            snprintf(listed[(*count)++].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s",
                     extensions[i].name);
    }
}

void add_display_features(VkPhysicalDeviceFeatures2 *features)
{
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        VkBool32 *feature = first_member(features, extensions[i].features);
        if (feature && is_offered(&extensions[i]))
            *feature = VK_TRUE;
    }
}

static bool is_named(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], extension) == 0)
            return true;
    }
    return false;
}

void take_display_request(const VkDeviceCreateInfo *info)
{
    refuse_duplicates(info->pNext);
    if (below.GetPhysicalDeviceSurfaceCapabilities2KHR && disguised_as("plain-instance"))
        refuse(VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME);
    for (struct extension *one = extensions; one < extensions + GG_COUNT(extensions); one++) {
        const bool named = is_named(info, one->name);
        VkBool32 *feature = first_member(info->pNext, one->features);
        if ((named && !is_offered(one)) || (feature && *feature && !named))
            refuse(one->name);
        if (named && disguised_as("plain-device") && !strstr(one->name, "calibrated"))
            refuse(one->name);
        for (size_t i = 0; named && i < GG_COUNT(one->needs) && one->needs[i]; i++) {
            if (!is_named(info, one->needs[i]))
                refuse(one->needs[i]);
        }
        one->enabled = named && (!one->features || (feature && *feature));
        if (feature)
            *feature = VK_FALSE;
    }
}

static VkResult get_surface(VkPhysicalDevice physical, const VkPhysicalDeviceSurfaceInfo2KHR *info,
                            VkSurfaceCapabilities2KHR *all)
{
    if (!below.GetPhysicalDeviceSurfaceCapabilities2KHR)
        refuse(VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME);
    const VkResult result = below.GetPhysicalDeviceSurfaceCapabilities2KHR(physical, info, all);
    VkBool32 *ids = first_member(all, VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_PRESENT_ID_2_KHR);
    VkBool32 *wait = first_member(all, VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_PRESENT_WAIT_2_KHR);
    VkPresentTimingSurfaceCapabilitiesEXT *timing =
        (void *)gg_find_in_chain(all, VK_STRUCTURE_TYPE_PRESENT_TIMING_SURFACE_CAPABILITIES_EXT);
    if (ids)
        *ids = VK_TRUE;
    if (wait)
        *wait = VK_TRUE;
    if (timing) {
        timing->presentTimingSupported = !disguised_as("untimed-surface");
        timing->presentStageQueries = VK_PRESENT_STAGE_QUEUE_OPERATIONS_END_BIT_EXT |
                                      VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT;
    }
    return result;
}

struct scripted_swapchain *display_lock_swapchain(VkSwapchainKHR handle)
{
    pthread_mutex_lock(&display_lock);
    for (size_t i = 0; i < GG_COUNT(swapchains); i++) {
        if (swapchains[i].handle == handle)
            return &swapchains[i];
    }
    refuse("an unknown swapchain");
}

static void retire(VkSwapchainKHR handle, bool destroys)
{
    if (!handle)
        return;
    struct scripted_swapchain *swapchain = display_lock_swapchain(handle);
    if (swapchain->waiters)
        refuse("the end of a swapchain during a wait");
    swapchain->retired = true;
    if (destroys)
        swapchain->handle = VK_NULL_HANDLE;
    pthread_mutex_unlock(&display_lock);
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *made)
{
    VkSwapchainCreateInfoKHR plain = *info;
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        if (info->flags & extensions[i].flag)
            display_require(extensions[i].name);
        plain.flags &= ~extensions[i].flag;
    }
    if (info->flags & TIMING_FLAG && disguised_as("untimed-surface"))
        refuse("present timing on this surface");
    retire(info->oldSwapchain, false);
    if (info->flags && disguised_as("refuse-flags"))
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkResult result = LOWER_CALL(CreateSwapchainKHR)(device, &plain, allocator, made);
    if (result == VK_SUCCESS) {
        *display_lock_swapchain(VK_NULL_HANDLE) =
            (struct scripted_swapchain){.handle = *made, .flags = info->flags};
        pthread_mutex_unlock(&display_lock);
    }
    return result;
}

static void destroy_swapchain(VkDevice device, VkSwapchainKHR handle,
                              const VkAllocationCallbacks *allocator)
{
    retire(handle, true);
    DEVICE_CALL(DestroySwapchainKHR)(device, handle, allocator);
}

/* A driver has this in the same library as its timing functions. */
static VkResult get_images(VkDevice device, VkSwapchainKHR handle, uint32_t *count, VkImage *images)
{
    return LOWER_CALL(GetSwapchainImagesKHR)(device, handle, count, images);
}

static uint64_t take_id(struct scripted_swapchain *swapchain, const VkPresentInfoKHR *info)
{
    const VkPresentIdKHR *first = gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    const VkPresentIdKHR *second =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR);
    if (first)
        display_require("VK_KHR_present_id");
    if (second && (first || !(swapchain->flags & ID_2_FLAG)))
        refuse("a present id of version 2");
    const VkPresentIdKHR *ids = first ? first : second;
    if (ids &&
        (ids->swapchainCount != info->swapchainCount || *ids->pPresentIds <= swapchain->last_id))
        refuse("a present id that does not rise");
    return ids ? swapchain->last_id = *ids->pPresentIds : 0;
}

/* False if the queue of results is full. */
static bool take_queries(struct scripted_swapchain *swapchain, const VkPresentInfoKHR *info,
                         struct scripted_present *present)
{
    const VkPresentTimesInfoGOOGLE *google =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE);
    if (google) {
        display_require("VK_GOOGLE_display_timing");
        present->has_google_id = true;
        present->google_id = google->pTimes->presentID;
    }
    const VkPresentTimingsInfoEXT *timings =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PRESENT_TIMINGS_INFO_EXT);
    if (!timings)
        return true;
    if (!(swapchain->flags & TIMING_FLAG) || timings->swapchainCount != info->swapchainCount ||
        timings->pTimingInfos->timeDomainId != LOCAL_DOMAIN_ID || timings->pTimingInfos->targetTime)
        refuse("this VkPresentTimingsInfoEXT");
    if (swapchain->queued >= swapchain->queue_size)
        return false;
    swapchain->queued++;
    present->stages = timings->pTimingInfos->presentStageQueries;
    return true;
}

/* Each image takes the next free refresh. Returns when the call may return. */
static uint64_t schedule(struct scripted_present *present)
{
    static uint64_t taken_ns;
    static unsigned presents;
    const uint64_t now_ns = display_now_ns();
    const bool has_vsync = !disguised_as("no-vsync");
    present->dropped = disguised_as("drops") && presents % 7 == 3;
    present->done_ns =
        has_vsync ? (GG_MAX(now_ns, taken_ns) / REFRESH_NS + 1) * REFRESH_NS : now_ns;
    if (!present->dropped)
        taken_ns = present->done_ns;
    printf("present %u is shown at %" PRIu64 "\n", presents++,
           present->dropped ? 0 : present->done_ns);
    return present->done_ns - QUEUED_REFRESHES * REFRESH_NS;
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    refuse_duplicates(info->pNext);
    VkPresentInfoKHR plain = *info;
    /* Of the chain, the driver gets only the fences, which DXVK waits for. */
    const VkSwapchainPresentFenceInfoEXT *given =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    VkSwapchainPresentFenceInfoEXT fences = given ? *given : (VkSwapchainPresentFenceInfoEXT){0};
    fences.pNext = NULL;
    plain.pNext = given ? &fences : NULL;
    const VkResult result = LOWER_CALL(QueuePresentKHR)(queue, &plain);

    struct scripted_swapchain *swapchain = display_lock_swapchain(*info->pSwapchains);
    if (swapchain->count == MAX_PRESENTS)
        refuse("so many presents");
    struct scripted_present scripted = {.id = take_id(swapchain, info)};
    const bool fits = take_queries(swapchain, info, &scripted);
    if (!fits && !disguised_as("tiny-queue"))
        refuse("a query that the queue has no room for");
    const uint64_t return_ns = schedule(&scripted);
    swapchain->presents[swapchain->count++] = scripted;
    pthread_mutex_unlock(&display_lock);
    display_sleep_until(return_ns);
    if (!fits && info->pResults)
        *info->pResults = VK_ERROR_PRESENT_TIMING_QUEUE_FULL_EXT;
    return fits ? result : VK_ERROR_PRESENT_TIMING_QUEUE_FULL_EXT;
}

const struct gg_vulkan_hook display_hooks[] = {
    GG_HOOK(GetPhysicalDeviceSurfaceCapabilities2KHR, get_surface),
    GG_HOOK(CreateSwapchainKHR, create_swapchain),
    GG_HOOK(DestroySwapchainKHR, destroy_swapchain),
    GG_HOOK(GetSwapchainImagesKHR, get_images),
    GG_HOOK(QueuePresentKHR, present),
    {0},
};

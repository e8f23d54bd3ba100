#include "hud/common/link.h"
#include "hud/common/wayland-feedback.h"
#include "hud/vulkan/display/source.h"

#include <dlfcn.h>
#include <stdlib.h>

#define ID_2_FLAG VK_SWAPCHAIN_CREATE_PRESENT_ID_2_BIT_KHR
#define TIMING_FLAG VK_SWAPCHAIN_CREATE_PRESENT_TIMING_BIT_EXT
/* Mesa and gamescope poll their Wayland connection in each read, so it waits for one of these. */
#define PRESENTS_PER_READ 4u
#define READ_PERIOD_NS (25 * GG_MILLISECOND)

static bool can_be_timed(const struct gg_device_state *device, const VkSwapchainCreateInfoKHR *info)
{
    return gg_link_wants(GG_FEATURE_DISPLAY) && !device->is_device_group &&
           info->presentMode != VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR &&
           info->presentMode != VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
}

static bool may_be_on_wayland(VkSurfaceKHR surface)
{
    return gg_surface_on_wayland(surface).surface || gg_is_in_gamescope();
}

/* A layer that wraps handles, as validation does, passes the functions that are newer than itself
 * on untouched, and the driver would crash on the wrapped swapchain. So a new function must lead to
 * the same library as an old one that takes a swapchain. */
static bool takes_our_handles(const struct gg_device_state *device, PFN_vkVoidFunction function)
{
    Dl_info newer, older;
    return function && dladdr((void *)function, &newer) &&
           dladdr((void *)device->vk.GetSwapchainImagesKHR, &older) &&
           newer.dli_fbase == older.dli_fbase;
}

/* Leaves `capabilities` alone unless the device has the extension. */
static void ask_surface(const struct gg_device_state *device, VkSurfaceKHR surface,
                        enum gg_display_extension extension, void *capabilities)
{
    const VkPhysicalDeviceSurfaceInfo2KHR info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SURFACE_INFO_2_KHR, .surface = surface};
    VkSurfaceCapabilities2KHR all = {.sType = VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_2_KHR,
                                     .pNext = capabilities};
    const PFN_vkGetPhysicalDeviceSurfaceCapabilities2KHR get =
        device->physical.instance->vk.GetPhysicalDeviceSurfaceCapabilities2KHR;
    if (get && device->display_extensions.usable & extension)
        get(device->physical.handle, &info, &all);
}

/* 0 if the surface reports only stages before the screen. */
static VkPresentStageFlagsEXT choose_stage(const struct gg_device_state *device,
                                           VkSurfaceKHR surface)
{
    VkPresentTimingSurfaceCapabilitiesEXT timing = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_TIMING_SURFACE_CAPABILITIES_EXT};
    ask_surface(device, surface, GG_EXT_PRESENT_TIMING, &timing);
    const VkPresentStageFlagsEXT stages =
        timing.presentTimingSupported ? timing.presentStageQueries : 0;
    return stages & VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT
               ? VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT_BIT_EXT
               : stages & VK_PRESENT_STAGE_IMAGE_FIRST_PIXEL_VISIBLE_BIT_EXT;
}

struct gg_display_plan gg_display_plan(const struct gg_device_state *device,
                                       const VkSwapchainCreateInfoKHR *info)
{
    struct gg_display_plan plan = {0};
    if (!can_be_timed(device, info) || !device->physical.is_mesa)
        return plan;
    VkSurfaceCapabilitiesPresentId2KHR ids = {
        VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_PRESENT_ID_2_KHR, NULL,
        (info->flags & ID_2_FLAG) != 0};
    if (!(device->display_extensions.games & GG_EXT_ANY_ID))
        ask_surface(device, info->surface, GG_EXT_PRESENT_ID_2, &ids);
    if (!ids.presentId2Supported)
        return plan;

    VkSurfaceCapabilitiesPresentWait2KHR wait = {
        .sType = VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_PRESENT_WAIT_2_KHR};
    /* In Mesa, the flag would switch off the game's VK_GOOGLE_display_timing. */
    if (!(info->flags & TIMING_FLAG) &&
        !(device->display_extensions.games & GG_EXT_GOOGLE_TIMING) &&
        !device->overflowed_timing_queue &&
        takes_our_handles(device, (PFN_vkVoidFunction)device->vk.GetPastPresentationTimingEXT) &&
        (may_be_on_wayland(info->surface) || gg_is_mesa_without_x11_timing(&device->physical)))
        plan.stage = choose_stage(device, info->surface);
    if (plan.stage)
        plan.flags = ID_2_FLAG | TIMING_FLAG;
    else if (!may_be_on_wayland(info->surface) &&
             takes_our_handles(device, (PFN_vkVoidFunction)device->vk.WaitForPresent2KHR))
        ask_surface(device, info->surface, GG_EXT_PRESENT_WAIT_2, &wait);
    if (wait.presentWait2Supported)
        plan.flags = ID_2_FLAG | VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR;
    plan.flags &= ~info->flags;
    return plan;
}

struct gg_display *gg_display_create(struct gg_device_state *device, VkSwapchainKHR swapchain,
                                     const VkSwapchainCreateInfoKHR *info,
                                     struct gg_display_plan plan)
{
    const struct gg_display_extensions extensions = device->display_extensions;
    /* Feedback concerns the surface's next commit. Only Mesa is known to commit inside the call. */
    const struct gg_wayland_surface wayland = device->physical.is_mesa
                                                  ? gg_surface_on_wayland(info->surface)
                                                  : (struct gg_wayland_surface){0};
    const bool has_source = extensions.usable & ~(uint32_t)GG_EXT_ANY_ID || wayland.surface;
    struct gg_display *display =
        has_source && can_be_timed(device, info) ? calloc(1, sizeof *display) : NULL;
    if (!display)
        return NULL;
    display->device = device;
    display->swapchain = swapchain;
    display->flags = info->flags | plan.flags;
    display->wayland_surface = wayland;
    display->mode = info->presentMode;
    gg_present_wait_start(display, may_be_on_wayland(info->surface));
    display->owns_google_timing = extensions.usable & ~extensions.games & GG_EXT_GOOGLE_TIMING &&
                                  device->vk.GetPastPresentationTimingGOOGLE;
    pthread_mutex_init(&display->lock, NULL);
    if (plan.stage)
        gg_present_timing_start(display, plan.stage);
    return display;
}

static void collect(struct gg_display *display)
{
    const uint64_t now_ns = gg_clock_ns();
    if (display->stopped || ++display->unread_presents >= PRESENTS_PER_READ ||
        now_ns - display->read_ns >= READ_PERIOD_NS) {
        display->unread_presents = 0;
        display->read_ns = now_ns;
        gg_present_timing_collect(display);
        gg_google_timing_collect(display);
    }
    if (display->wayland)
        gg_wayland_feedback_collect(display->wayland, now_ns);
}

void gg_display_stop(struct gg_display *display, bool window_exists)
{
    if (!display || display->stopped)
        return;
    pthread_mutex_lock(&display->lock);
    display->stopped = true;
    if (window_exists)
        collect(display);
    gg_wayland_feedback_destroy(display->wayland, window_exists);
    display->wayland = NULL;
    pthread_mutex_unlock(&display->lock);

    gg_present_wait_stop(display);
    pthread_mutex_lock(&display->lock);
    gg_screen_times_flush(&display->times);
    pthread_mutex_unlock(&display->lock);
}

void gg_display_destroy(struct gg_display *display)
{
    if (display)
        pthread_mutex_destroy(&display->lock);
    free(display);
}

uint64_t gg_display_games_id(const struct gg_display_request *request, VkStructureType type)
{
    const VkPresentIdKHR *ids = gg_find_in_chain(request->info->pNext, type);
    return ids && ids->pPresentIds ? *ids->pPresentIds : 0;
}

bool gg_display_add_id(struct gg_display *display, struct gg_display_request *request)
{
    /* Ids must rise, so one of ours would invalidate the game's, whenever it starts to give any. */
    if (display->device->display_extensions.games & GG_EXT_ANY_ID)
        return false;
    request->id = ++display->last_id;
    request->ids = (VkPresentIdKHR){display->flags & ID_2_FLAG ? VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR
                                                               : VK_STRUCTURE_TYPE_PRESENT_ID_KHR,
                                    request->info->pNext, 1, &request->id};
    request->info->pNext = &request->ids;
    return true;
}

static bool ask_wayland(struct gg_display *display, uint64_t time_ns)
{
    const struct gg_wayland_surface *surface = &display->wayland_surface;
    if (surface->surface && !display->tried_wayland)
        display->wayland =
            gg_wayland_feedback_create(surface->display, surface->surface, &display->times);
    display->tried_wayland = true;
    return display->wayland && gg_wayland_feedback_request(display->wayland, time_ns);
}

/* Adds the present to those awaited, if a source takes it. Returns whether to promise its time. */
static bool ask_best_source(struct gg_display *display, struct gg_display_request *request,
                            enum gg_display_source *source)
{
    static const struct {
        enum gg_display_source source;
        bool (*ask)(struct gg_display *display, struct gg_display_request *request);
    } extensions[] = {{GG_DISPLAY_PRESENT_TIMING, gg_present_timing_ask},
                      {GG_DISPLAY_GOOGLE_TIMING, gg_google_timing_ask},
                      {GG_DISPLAY_PRESENT_WAIT, gg_present_wait_ask}};
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        *source = extensions[i].source;
        if (extensions[i].ask(display, request))
            return gg_screen_times_add(&display->times, request->time_ns);
    }
    *source = GG_DISPLAY_WAYLAND;
    return ask_wayland(display, request->time_ns);
}

static void note_modes(const VkPresentInfoKHR *info, struct gg_swapchain *const *swapchains,
                       uint32_t count)
{
    const VkSwapchainPresentModeInfoEXT *modes =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    for (uint32_t i = 0; modes && i < count; i++) {
        if (swapchains[i] && swapchains[i]->display)
            swapchains[i]->display->mode = modes->pPresentModes[i];
    }
}

uint32_t gg_display_ask(struct gg_display_request *request, VkPresentInfoKHR *info,
                        struct gg_swapchain *const *swapchains, uint32_t count, uint64_t time_ns)
{
    note_modes(info, swapchains, count);
    /* An added structure would concern all of a present's swapchains, whatever each supports. */
    struct gg_display *display = count == 1 && swapchains[0] ? swapchains[0]->display : NULL;
    request->display = NULL;
    if (!display || display->stopped)
        return 0;
    *request = (struct gg_display_request){.display = display, .info = info, .time_ns = time_ns};

    pthread_mutex_lock(&display->lock);
    const uint32_t added = display->times.added;
    enum gg_display_source source;
    const bool promises = ask_best_source(display, request, &source);
    if (display->times.added != added) {
        request->number = display->times.added;
        display->questions[request->number % GG_AWAITED_PRESENTS] =
            (struct gg_display_question){source, request->id};
    }
    pthread_mutex_unlock(&display->lock);

    struct gg_shared *shared = gg_link_shared();
    if (promises && shared && shared->status.display_source != source)
        shared->status.display_source = source;
    return promises ? GG_FIELD_BIT(GG_SCREEN_TIME) : 0;
}

void gg_display_promise(const struct gg_display_request *request, uint32_t frame)
{
    pthread_mutex_lock(&request->display->lock);
    gg_screen_times_promise(&request->display->times, frame);
    pthread_mutex_unlock(&request->display->lock);
}

VkResult gg_display_presented(const struct gg_display_request *request, VkResult result)
{
    struct gg_display *display = request->display;
    if (!display)
        return result;
    pthread_mutex_lock(&display->lock);
    /* Only a driver that ignores the size of our queue can find it full. The game knows no such
     * error, but does know to make a new swapchain, which then goes without the queue. */
    if (result == VK_ERROR_PRESENT_TIMING_QUEUE_FULL_EXT && display->timing.stage) {
        display->device->overflowed_timing_queue = true;
        display->timing.stage = 0;
        result = VK_ERROR_OUT_OF_DATE_KHR;
        if (request->info->pResults)
            *request->info->pResults = result;
    }
    if (result < 0 && request->number)
        gg_screen_times_give_up(&display->times, request->number);
    display->presented = display->times.added;
    if (result >= 0)
        collect(display);
    gg_display_unlock(display);
    gg_present_wait_wake(display);
    return result;
}

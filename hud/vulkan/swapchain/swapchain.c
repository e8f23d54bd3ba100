#include "hud/vulkan/swapchain/swapchain.h"

#include "hud/common/frame.h"
#include "hud/vulkan/capture/screenshot.h"
#include "hud/vulkan/chain.h"
#include "hud/vulkan/display/display.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/overlay/overlay.h"
#include "hud/vulkan/swapchain/surface.h"

#include <stdlib.h>

#define DRAIN_TIMEOUT_NS (10 * GG_SECOND)

static struct gg_swapchain **find_link(struct gg_device_state *device, VkSwapchainKHR handle)
{
    struct gg_swapchain **link = &device->swapchains;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

struct gg_swapchain *gg_swapchain_find(struct gg_device_state *device, VkSwapchainKHR handle)
{
    pthread_mutex_lock(&device->lock);
    struct gg_swapchain *swapchain = *find_link(device, handle);
    pthread_mutex_unlock(&device->lock);
    return swapchain;
}

bool gg_swapchain_finished(const struct gg_swapchain *swapchain, uint64_t submit)
{
    const struct gg_device_state *device = swapchain->device;
    /* Older submits' fences are reused, but gg_swapchain_prepare() has already seen them signal. */
    return !submit || submit + GG_MAX_SUBMITS_IN_FLIGHT <= swapchain->submits + 1 ||
           device->vk.GetFenceStatus(
               device->handle, swapchain->fences[submit % GG_MAX_SUBMITS_IN_FLIGHT]) == VK_SUCCESS;
}

bool gg_swapchain_wait(const struct gg_swapchain *swapchain, uint64_t timeout_ns)
{
    const struct gg_device_state *device = swapchain->device;
    /* Wait for every fence, since submits on different queues can finish in any order. */
    VkFence fences[GG_MAX_SUBMITS_IN_FLIGHT];
    const uint32_t count = (uint32_t)GG_MIN(swapchain->submits, GG_MAX_SUBMITS_IN_FLIGHT - 1);
    for (uint32_t i = 0; i < count; i++)
        fences[i] = swapchain->fences[(swapchain->submits - i) % GG_MAX_SUBMITS_IN_FLIGHT];
    return !count || device->vk.WaitForFences(device->handle, count, fences, VK_TRUE, timeout_ns) !=
                         VK_TIMEOUT;
}

bool gg_swapchain_prepare(struct gg_swapchain *swapchain, uint32_t image)
{
    const struct gg_device_state *device = swapchain->device;
    if (image >= swapchain->image_count)
        return false;
    VkSemaphore *semaphore = &swapchain->images[image].finished;
    VkFence *fence = &swapchain->fences[(swapchain->submits + 1) % GG_MAX_SUBMITS_IN_FLIGHT];
    /* This submit must finish first, so that at most GG_MAX_SUBMITS_IN_FLIGHT - 1 are pending. */
    const uint64_t oldest =
        GG_MAX(swapchain->submits + 2, GG_MAX_SUBMITS_IN_FLIGHT) - GG_MAX_SUBMITS_IN_FLIGHT;
    return (*semaphore || (*semaphore = gg_create_semaphore(device))) &&
           (*fence || (*fence = gg_create_fence(device))) &&
           gg_swapchain_finished(swapchain, oldest);
}

bool gg_swapchain_submit(struct gg_swapchain *swapchain, const struct gg_queue *queue,
                         uint32_t image, VkSubmitInfo batch)
{
    const struct gg_device_state *device = swapchain->device;
    VkFence fence = swapchain->fences[(swapchain->submits + 1) % GG_MAX_SUBMITS_IN_FLIGHT];
    batch.signalSemaphoreCount = 1;
    batch.pSignalSemaphores = &swapchain->images[image].finished;
    if (device->vk.ResetFences(device->handle, 1, &fence) != VK_SUCCESS ||
        device->vk.QueueSubmit(queue->handle, 1, &batch, fence) != VK_SUCCESS)
        return false;
    swapchain->submits++;
    return true;
}

static bool has_compute_only_queue(const struct gg_device_state *device)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if ((device->queues[i].properties.queueFlags & GG_SHADER_QUEUES) == VK_QUEUE_COMPUTE_BIT)
            return true;
    }
    return false;
}

/* The image usage that we can rely on: the game's (`given`), plus what we need and the surface
 * supports. 0 for a swapchain that we must not touch. */
static VkImageUsageFlags choose_usage(const struct gg_device_state *device,
                                      const VkSwapchainCreateInfoKHR *info, VkImageUsageFlags given)
{
    const struct gg_physical *physical = &device->physical;
    const struct gg_instance_calls *vk = &physical->instance->vk;
    const struct gg_shared *shared = gg_link_shared();
    if (!shared || device->is_device_group ||
        (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) ||
        info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
        info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR)
        return 0;

    VkFormatProperties format;
    vk->GetPhysicalDeviceFormatProperties(physical->handle, info->imageFormat, &format);
    VkImageUsageFlags usage = given;
    if (gg_link_wants(GG_FEATURE_HUD) || shared->control.state == GG_LINK_PENDING)
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                 (has_compute_only_queue(device) ? GG_COMPUTE_HUD_USAGE : 0);
    if (gg_link_capture())
        usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    if (!(format.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT))
        usage &= ~(VkImageUsageFlags)VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;

    VkSurfaceCapabilitiesKHR surface;
    if ((usage & ~given) && vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(
                                physical->handle, info->surface, &surface) == VK_SUCCESS)
        return usage & (surface.supportedUsageFlags | given);
    return usage & given;
}

static void find_images(struct gg_swapchain *swapchain)
{
    const struct gg_device_state *device = swapchain->device;
    PFN_vkGetSwapchainImagesKHR get = device->vk.GetSwapchainImagesKHR;
    uint32_t count = 0;
    if (get(device->handle, swapchain->handle, &count, NULL) != VK_SUCCESS)
        return;
    VkImage *handles = calloc(count, sizeof *handles);
    swapchain->images = calloc(count, sizeof *swapchain->images);
    if (handles && swapchain->images &&
        get(device->handle, swapchain->handle, &count, handles) == VK_SUCCESS) {
        for (uint32_t i = 0; i < count; i++)
            swapchain->images[i].handle = handles[i];
        swapchain->image_count = count;
    }
    free(handles);
}

static void track(struct gg_device_state *device, VkSwapchainKHR handle,
                  const VkSwapchainCreateInfoKHR *info, VkImageUsageFlags usage,
                  VkImageUsageFlags game_usage, struct gg_display_plan plan)
{
    struct gg_swapchain *swapchain = malloc(sizeof *swapchain);
    if (!swapchain)
        return;
    *swapchain = (struct gg_swapchain){.device = device,
                                       .handle = handle,
                                       .surface = gg_surface_id(info->surface),
                                       .format = info->imageFormat,
                                       .colour_space = gg_colour_space_of(info),
                                       .extent = info->imageExtent,
                                       .flags = info->flags,
                                       .usage = usage,
                                       .game_usage = game_usage,
                                       .display = gg_display_create(device, handle, info, plan)};
    if (usage)
        find_images(swapchain);
    pthread_mutex_lock(&device->lock);
    swapchain->next = device->swapchains;
    device->swapchains = swapchain;
    pthread_mutex_unlock(&device->lock);
    device->had_swapchain = true;
    gg_frame_note_window_opened();
}

static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *created)
{
    struct gg_device_state *device = gg_device_of(handle);
    /* If chained, this structure overrides imageUsage. */
    const VkImageUsageFlags2CreateInfoKHR *chained =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR);
    const VkImageUsageFlags given = chained ? (VkImageUsageFlags)chained->usage : info->imageUsage;
    VkImageUsageFlags usage = choose_usage(device, info, given);
    VkSwapchainCreateInfoKHR extended = *info;
    VkImageUsageFlags2CreateInfoKHR *copy = NULL;
    if (!chained)
        extended.imageUsage |= usage;
    else if ((copy = gg_chain_copy_link(&extended.pNext, chained, sizeof *chained)))
        copy->usage |= usage;
    else
        usage &= given;
    struct gg_display_plan plan = gg_display_plan(device, info);
    extended.flags |= plan.flags;
    const struct gg_swapchain *old = gg_swapchain_find(device, info->oldSwapchain);
    if (old)
        gg_display_stop(old->display, true);

    VkResult result = device->vk.CreateSwapchainKHR(handle, &extended, allocator, created);
    free(copy);
    if (result != VK_SUCCESS && (usage & ~given || plan.flags)) {
        usage &= given;
        plan = (struct gg_display_plan){0};
        extended = *info;
        extended.oldSwapchain = VK_NULL_HANDLE; /* the failed call has already retired it */
        result = device->vk.CreateSwapchainKHR(handle, &extended, allocator, created);
    }
    if (result == VK_SUCCESS)
        track(device, *created, info, usage, given, plan);
    return result;
}

/* Waits for our work and frees what refers to the images. False if the GPU hangs; we then leak the
 * objects that it may still use. */
static bool release_images(struct gg_swapchain *swapchain)
{
    gg_frame_note_window_closed();
    if (!gg_swapchain_wait(swapchain, DRAIN_TIMEOUT_NS))
        return false;
    gg_overlays_destroy(swapchain);
    gg_screenshot_collect(swapchain);
    return true;
}

static void free_swapchain(struct gg_swapchain *swapchain)
{
    const struct gg_device_state *device = swapchain->device;
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        device->vk.DestroySemaphore(device->handle, swapchain->images[i].finished, NULL);
    for (size_t i = 0; i < GG_MAX_SUBMITS_IN_FLIGHT; i++)
        device->vk.DestroyFence(device->handle, swapchain->fences[i], NULL);
    gg_display_destroy(swapchain->display);
    free(swapchain->images);
    free(swapchain);
}

static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR object,
                                                    const VkAllocationCallbacks *allocator)
{
    struct gg_device_state *device = gg_device_of(handle);
    pthread_mutex_lock(&device->lock);
    struct gg_swapchain **link = find_link(device, object);
    struct gg_swapchain *swapchain = *link;
    if (swapchain)
        *link = swapchain->next;
    pthread_mutex_unlock(&device->lock);

    if (swapchain)
        gg_display_stop(swapchain->display, true);
    const bool released = swapchain && release_images(swapchain);
    device->vk.DestroySwapchainKHR(handle, object, allocator);
    /* A present may wait for our semaphores until the swapchain is destroyed, so free them last. */
    if (released)
        free_swapchain(swapchain);
}

void gg_swapchains_finish(struct gg_device_state *device)
{
    for (struct gg_swapchain *swapchain; (swapchain = device->swapchains);) {
        device->swapchains = swapchain->next;
        gg_display_stop(swapchain->display, false);
        if (release_images(swapchain))
            free_swapchain(swapchain);
    }
    gg_overlay_pipelines_finish(device);
}

const struct gg_vulkan_hook gg_swapchain_hooks[] = {
    GG_HOOK(CreateSwapchainKHR, create_swapchain),
    GG_HOOK(DestroySwapchainKHR, destroy_swapchain),
    {0},
};

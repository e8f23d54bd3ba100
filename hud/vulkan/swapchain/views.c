#include "hud/vulkan/swapchain/views.h"

#include "hud/vulkan/swapchain/swapchain.h"

bool gg_enables_imageless_framebuffers(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *core =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    return core
               ? core->imagelessFramebuffer
               : gg_has_first_feature(
                     info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);
}

VkResult gg_create_view_with_usage(PFN_vkCreateImageView create, VkDevice device,
                                   const VkImageViewCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkImageView *created,
                                   VkImageUsageFlags usage)
{
    const VkImageViewUsageCreateInfo link = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                             info->pNext, usage};
    VkImageViewCreateInfo changed = *info;
    if (!gg_find_in_chain(info->pNext, link.sType))
        changed.pNext = &link;
    return create(device, &changed, allocator, created);
}

/* 0 unless the image is of a swapchain to which we added usage. */
static VkImageUsageFlags game_usage_of(struct gg_device_state *device, VkImage image)
{
    VkImageUsageFlags usage = 0;
    pthread_mutex_lock(&device->lock);
    for (const struct gg_swapchain *swapchain = device->swapchains; swapchain;
         swapchain = swapchain->next) {
        for (uint32_t i = 0; i < swapchain->image_count; i++) {
            if (swapchain->images[i].handle == image && (swapchain->usage & ~swapchain->game_usage))
                usage = swapchain->game_usage;
        }
    }
    pthread_mutex_unlock(&device->lock);
    return usage;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice handle,
                                                  const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkImageView *created)
{
    struct gg_device_state *device = gg_device_of(handle);
    const VkImageUsageFlags usage = game_usage_of(device, info->image);
    return usage ? gg_create_view_with_usage(device->vk.CreateImageView, handle, info, allocator,
                                             created, usage)
                 : device->vk.CreateImageView(handle, info, allocator, created);
}

const struct gg_vulkan_hook gg_swapchain_view_hooks[] = {
    GG_HOOK(CreateImageView, create_view),
    {0},
};

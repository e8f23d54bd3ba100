/* What surfaces and swapchains claim to be. */
#include "tests/layers/disguise.h"

static VkFormat real_format(VkFormat format)
{
    return disguised_as("ten-bits") && format == VK_FORMAT_A2R10G10B10_UNORM_PACK32
               ? VK_FORMAT_B8G8R8A8_UNORM
               : format;
}

static VkResult get_surface(VkPhysicalDevice physical, VkSurfaceKHR surface,
                            VkSurfaceCapabilitiesKHR *limits)
{
    VkResult result = below.GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, limits);
    if (disguised_as("transfer-surface"))
        limits->supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    return result;
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *made)
{
    VkSwapchainCreateInfoKHR plain = *info;
    const VkImageUsageFlags2CreateInfoKHR *usage =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR);
    if (usage) {
        plain.pNext = NULL;
        plain.imageUsage = (VkImageUsageFlags)usage->usage;
    }
    const bool added = plain.imageUsage != VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (added && disguised_as("transfer-surface"))
        refuse("the images' usage");
    if (added && disguised_as("refuse-additions"))
        return VK_ERROR_INITIALIZATION_FAILED;
    if (disguised_as("any-colour-space"))
        plain.imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
    plain.imageFormat = real_format(plain.imageFormat);
    return DEVICE_CALL(CreateSwapchainKHR)(device, &plain, allocator, made);
}

static VkResult create_view(VkDevice device, const VkImageViewCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkImageView *made)
{
    VkImageViewCreateInfo plain = *info;
    plain.format = real_format(plain.format);
    return DEVICE_CALL(CreateImageView)(device, &plain, allocator, made);
}

static VkResult create_pass(VkDevice device, const VkRenderPassCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    VkRenderPassCreateInfo plain = *info;
    VkAttachmentDescription attachment;
    if (info->attachmentCount == 1) {
        attachment = *info->pAttachments;
        attachment.format = real_format(attachment.format);
        plain.pAttachments = &attachment;
    }
    return DEVICE_CALL(CreateRenderPass)(device, &plain, allocator, made);
}

const struct gg_vulkan_hook surface_hooks[] = {
    GG_HOOK(GetPhysicalDeviceSurfaceCapabilitiesKHR, get_surface),
    GG_HOOK(CreateSwapchainKHR, create_swapchain),
    GG_HOOK(CreateImageView, create_view),
    GG_HOOK(CreateRenderPass, create_pass),
    {0},
};

/* Logs the lives of images, and can refuse those that may be copied from. */
#include "tests/layers/disguise.h"

#include <stdio.h>

static VkResult create_image(VkDevice device, const VkImageCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImage *created)
{
    if (disguised_as("unreadable") && (info->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    puts("an image is created");
    return DEVICE_CALL(CreateImage)(device, info, allocator, created);
}

static void destroy_image(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    if (image)
        puts("an image is destroyed");
    DEVICE_CALL(DestroyImage)(device, image, allocator);
}

const struct gg_vulkan_hook image_hooks[] = {
    GG_HOOK(CreateImage, create_image),
    GG_HOOK(DestroyImage, destroy_image),
    {0},
};

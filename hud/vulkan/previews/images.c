/* Tracks the images that can be drawn to and their views, and makes the images readable. */
#include "hud/vulkan/previews/targets.h"
#include "hud/vulkan/swapchain/swapchain.h"
#include "hud/vulkan/swapchain/views.h"

#include <stdlib.h>

#define TARGET_USAGE                                                                               \
    (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
/* Other usage forbids copies, or shows the game how the image is laid out. */
#define PLAIN_USAGE                                                                                \
    (TARGET_USAGE | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |                 \
     VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |                            \
     VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT)
#define PLAIN_FLAGS                                                                                \
    (VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |                    \
     VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT |        \
     VK_IMAGE_CREATE_EXTENDED_USAGE_BIT | VK_IMAGE_CREATE_ALIAS_BIT)

struct image {
    struct gg_map_entry entry;
    struct gg_target_image description;
};

struct view {
    struct gg_map_entry entry;
    struct gg_target_view description;
};

/* Another process or API must create a shared image with the same usage. */
static bool has_plain_chain(const VkBaseInStructure *link)
{
    for (; link; link = link->pNext) {
        const bool is_private =
            link->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO &&
            !((const VkExternalMemoryImageCreateInfo *)link)->handleTypes;
        if (!is_private && link->sType != VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO &&
            link->sType != VK_STRUCTURE_TYPE_IMAGE_ALIGNMENT_CONTROL_CREATE_INFO_MESA &&
            link->sType != VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_IMAGE_CREATE_INFO_NV)
            return false;
    }
    return true;
}

/* Depends on `info` alone, so that equal images keep equal memory requirements. */
static VkImageCreateInfo made_readable(const struct gg_preview_stage *stage,
                                       const VkImageCreateInfo *info)
{
    /* Multisampled depth is read as an attachment. */
    const VkImageUsageFlags copied =
        info->samples == VK_SAMPLE_COUNT_1_BIT ? TARGET_USAGE : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (!(info->usage & copied) || (info->usage & ~(VkFlags)PLAIN_USAGE) ||
        (info->flags & ~(VkFlags)PLAIN_FLAGS) || info->tiling != VK_IMAGE_TILING_OPTIMAL ||
        !has_plain_chain(info->pNext))
        return *info;
    VkImageCreateInfo readable = *info;
    readable.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    const struct gg_physical *physical = &stage->device->physical;
    VkImageFormatProperties limits;
    const bool allowed =
        physical->instance->vk.GetPhysicalDeviceImageFormatProperties(
            physical->handle, info->format, info->imageType, info->tiling, readable.usage,
            info->flags, &limits) == VK_SUCCESS &&
        (limits.sampleCounts & info->samples) && info->extent.width <= limits.maxExtent.width &&
        info->extent.height <= limits.maxExtent.height &&
        info->extent.depth <= limits.maxExtent.depth && info->mipLevels <= limits.maxMipLevels &&
        info->arrayLayers <= limits.maxArrayLayers;
    return allowed ? readable : *info;
}

/* The flags in a structure of VK_KHR_extended_flags override those `given`. */
static VkFlags flags_of(const void *chain, VkStructureType type, VkFlags given)
{
    const VkImageUsageFlags2CreateInfoKHR *chained = gg_find_in_chain(chain, type);
    return chained ? (VkFlags)chained->usage : given;
}

static void track_image(struct gg_preview_stage *stage, const struct gg_target_image *description)
{
    struct image *image = description->game_usage & TARGET_USAGE ? malloc(sizeof *image) : NULL;
    if (!image)
        return;
    image->description = *description;
    gg_map_add(&stage->images, &image->entry, (uint64_t)description->handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice device, const VkImageCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkImage *created)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    const VkImageCreateInfo readable = made_readable(stage, info);
    VkImageUsageFlags added = readable.usage & ~info->usage;
    VkResult result = stage->next.CreateImage(device, &readable, allocator, created);
    if (result != VK_SUCCESS && added) {
        added = 0;
        result = stage->next.CreateImage(device, info, allocator, created);
    }
    if (result != VK_SUCCESS)
        return result;
    const VkImageUsageFlags usage =
        flags_of(info->pNext, VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR, info->usage);
    const struct gg_target_image image = {
        .handle = *created,
        .type = info->imageType,
        .format = info->format,
        .size = {info->extent.width, info->extent.height},
        .layers = GG_MAX(info->arrayLayers, info->extent.depth),
        .samples = info->samples,
        .flags = flags_of(info->pNext, VK_STRUCTURE_TYPE_IMAGE_CREATE_FLAGS_2_CREATE_INFO_KHR,
                          info->flags),
        .usage = usage | added,
        .game_usage = usage,
        .has_optimal_tiling = info->tiling == VK_IMAGE_TILING_OPTIMAL,
        .is_concurrent = info->sharingMode == VK_SHARING_MODE_CONCURRENT};
    track_image(stage, &image);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_image(VkDevice device, VkImage image,
                                                const VkAllocationCallbacks *allocator)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    free(gg_map_remove(&stage->images, (uint64_t)image));
    stage->next.DestroyImage(device, image, allocator);
}

#define GET_REQUIREMENTS(name)                                                                     \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkDevice device,                                 \
                                                  const VkDeviceImageMemoryRequirements *info,     \
                                                  VkMemoryRequirements2 *requirements)             \
    {                                                                                              \
        const struct gg_preview_stage *stage = gg_preview_stage_of(device);                        \
        const VkImageCreateInfo readable = made_readable(stage, info->pCreateInfo);                \
        VkDeviceImageMemoryRequirements changed = *info;                                           \
        changed.pCreateInfo = &readable;                                                           \
        stage->next.name(device, &changed, requirements);                                          \
    }
GET_REQUIREMENTS(GetDeviceImageMemoryRequirements)
GET_REQUIREMENTS(GetDeviceImageMemoryRequirementsKHR)

/* The hook below this one adds the usage. */
static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice device,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *created)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    const VkResult result = stage->next.CreateSwapchainKHR(device, info, allocator, created);
    const struct gg_swapchain *swapchain =
        result == VK_SUCCESS ? gg_swapchain_find(stage->device, *created) : NULL;
    for (uint32_t i = 0; swapchain && i < swapchain->image_count; i++) {
        track_image(stage,
                    &(struct gg_target_image){.handle = swapchain->images[i].handle,
                                              .type = VK_IMAGE_TYPE_2D,
                                              .format = info->imageFormat,
                                              .size = info->imageExtent,
                                              .layers = info->imageArrayLayers,
                                              .samples = VK_SAMPLE_COUNT_1_BIT,
                                              .usage = swapchain->usage | swapchain->game_usage,
                                              .game_usage = swapchain->game_usage,
                                              .has_optimal_tiling = true});
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice device, VkSwapchainKHR handle,
                                                    const VkAllocationCallbacks *allocator)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    const struct gg_swapchain *swapchain = gg_swapchain_find(stage->device, handle);
    for (uint32_t i = 0; swapchain && i < swapchain->image_count; i++)
        free(gg_map_remove(&stage->images, (uint64_t)swapchain->images[i].handle));
    stage->next.DestroySwapchainKHR(device, handle, allocator);
}

static void track_view(struct gg_preview_stage *stage, VkImageView handle,
                       const VkImageViewCreateInfo *info, const struct gg_target_image *image)
{
    struct view *view = malloc(sizeof *view);
    if (!view)
        return;
    const VkImageSubresourceRange *range = &info->subresourceRange;
    const uint32_t level = range->baseMipLevel;
    const uint32_t layers =
        image->type == VK_IMAGE_TYPE_3D ? GG_MAX(image->layers >> level, 1) : image->layers;
    view->description = (struct gg_target_view){
        .handle = handle,
        .image = *image,
        .format = info->format,
        .size = {GG_MAX(image->size.width >> level, 1), GG_MAX(image->size.height >> level, 1)},
        .level = level,
        .first_layer = range->baseArrayLayer,
        .layers = GG_MIN(range->layerCount, layers - range->baseArrayLayer)};
    gg_map_add(&stage->views, &view->entry, (uint64_t)handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice device,
                                                  const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkImageView *created)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    const struct image *image = gg_map_find(&stage->images, (uint64_t)info->image);
    if (!image)
        return stage->next.CreateImageView(device, info, allocator, created);
    const struct gg_target_image *made = &image->description;
    const VkResult result =
        stage->device->has_imageless_framebuffers && made->usage != made->game_usage
            ? gg_create_view_with_usage(stage->next.CreateImageView, device, info, allocator,
                                        created, made->game_usage)
            : stage->next.CreateImageView(device, info, allocator, created);
    if (result == VK_SUCCESS)
        track_view(stage, *created, info, &image->description);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_view(VkDevice device, VkImageView view,
                                               const VkAllocationCallbacks *allocator)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    free(gg_map_remove(&stage->views, (uint64_t)view));
    stage->next.DestroyImageView(device, view, allocator);
}

const struct gg_target_view *gg_target_view_find(struct gg_preview_stage *stage, VkImageView view)
{
    const struct view *found = gg_map_find(&stage->views, (uint64_t)view);
    return found ? &found->description : NULL;
}

const struct gg_vulkan_hook gg_preview_image_hooks[] = {
    GG_HOOK(CreateImage, create_image),
    GG_HOOK(DestroyImage, destroy_image),
    GG_HOOK(GetDeviceImageMemoryRequirements, hook_GetDeviceImageMemoryRequirements),
    GG_HOOK(GetDeviceImageMemoryRequirementsKHR, hook_GetDeviceImageMemoryRequirementsKHR),
    GG_HOOK(CreateSwapchainKHR, create_swapchain),
    GG_HOOK(DestroySwapchainKHR, destroy_swapchain),
    GG_HOOK(CreateImageView, create_view),
    GG_HOOK(DestroyImageView, destroy_view),
    {0},
};

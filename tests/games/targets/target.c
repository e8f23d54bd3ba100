#include "tests/games/targets/pass.h"

static VkImageAspectFlags depth_aspects(VkFormat format)
{
    return VK_IMAGE_ASPECT_DEPTH_BIT |
           (format >= VK_FORMAT_D16_UNORM_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

static VkImageCreateInfo describe(const struct settings *settings, unsigned role)
{
    const bool volume = settings->volume && role == COLOUR;
    const uint32_t layers = settings->layer + 1 + settings->multiview;
    return (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = (volume ? VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT : 0) |
                 (settings->view && !is_depth(role) ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0),
        .imageType = volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = is_depth(role) ? settings->depth : settings->colour,
        .extent = {settings->width << settings->level, settings->height << settings->level,
                   volume ? layers << settings->level : 1},
        .mipLevels = settings->level + 1,
        .arrayLayers = volume ? 1 : layers,
        .samples = is_drawn(role) ? settings->samples : 1,
        .usage =
            (is_depth(role) ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                            : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) |
            (settings->transient && is_drawn(role) ? VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT : 0) |
            (settings->noise ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : 0) |
            (settings->check ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : 0)};
}

static void bind_memory(struct target *target, const struct gpu *gpu)
{
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, target->image, &needs);
    if (gpu->api_version >= VK_API_VERSION_1_3) {
        VkDeviceImageMemoryRequirements question = {
            .sType = VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
            .pCreateInfo = &target->info};
        VkMemoryRequirements2 answer = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
        vkGetDeviceImageMemoryRequirements(gpu->device, &question, &answer);
        if (answer.memoryRequirements.size != needs.size)
            fail("an image needs other memory than its create info");
    }
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    MUST(vkAllocateMemory(gpu->device, &memory, NULL, &target->memory));
    MUST(vkBindImageMemory(gpu->device, target->image, target->memory, 0));
}

void target_init(struct target *target, const struct pass *pass, unsigned role)
{
    static const char *const names[TARGETS] = {"albedo", "z-buffer", "resolved", "resolved depth"};
    const struct settings *settings = &pass->settings;
    VkDevice device = pass->gpu->device;
    const VkImageLayout optimal = is_depth(role) ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
                                                 : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    *target = (struct target){.info = describe(settings, role),
                              .aspects = is_depth(role) ? depth_aspects(settings->depth)
                                                        : VK_IMAGE_ASPECT_COLOR_BIT,
                              .layout = settings->general ? VK_IMAGE_LAYOUT_GENERAL : optimal};
    target->format = settings->view && !is_depth(role) ? settings->view : target->info.format;
    MUST(vkCreateImage(device, &target->info, NULL, &target->image));
    bind_memory(target, pass->gpu);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = target->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                  .format = target->format,
                                  .subresourceRange = {target->aspects, settings->level, 1,
                                                       settings->layer, 1 + settings->multiview}};
    MUST(vkCreateImageView(device, &view, NULL, &target->view));

    const bool names_view = is_depth(role);
    VkDebugUtilsObjectNameInfoEXT name = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
        names_view ? VK_OBJECT_TYPE_IMAGE_VIEW : VK_OBJECT_TYPE_IMAGE,
        names_view ? (uint64_t)target->view : (uint64_t)target->image, names[role]};
    PFN_vkSetDebugUtilsObjectNameEXT set_name =
        (PFN_vkSetDebugUtilsObjectNameEXT)vkGetDeviceProcAddr(device,
                                                              "vkSetDebugUtilsObjectNameEXT");
    MUST(set_name(device, &name));
}

void target_finish(const struct target *target, const struct gpu *gpu)
{
    vkDestroyImageView(gpu->device, target->view, NULL);
    vkDestroyImage(gpu->device, target->image, NULL);
    vkFreeMemory(gpu->device, target->memory, NULL);
}

void target_change_layout(const struct target *target, VkCommandBuffer commands, VkImageLayout from,
                          VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = target->image,
                                    .subresourceRange = {target->aspects, 0, target->info.mipLevels,
                                                         0, VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

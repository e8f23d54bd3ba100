#include "tests/games/vk/transfers.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define ATLAS_SIDE 2560
#define SIDE 16
#define BYTES (4 * SIDE * SIDE)

static const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
static const VkExtent3D tile_size = {SIDE, SIDE, 1};

static VkImageSubresourceRange range_of(enum transfer_image index)
{
    return (VkImageSubresourceRange){
        index == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
}

static VkImage create_image(const struct gpu *gpu, enum transfer_image index)
{
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = index == DEPTH ? VK_FORMAT_D16_UNORM : VK_FORMAT_R8G8B8A8_UNORM,
        .extent = index == ATLAS ? (VkExtent3D){ATLAS_SIDE, ATLAS_SIDE, 1} : tile_size,
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = index == EDGES ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (index == DEPTH ? 0 : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)};
    VkImage image;
    MUST(vkCreateImage(gpu->device, &info, NULL, &image));
    return image;
}

void transfers_init(struct transfers *transfers, const struct gpu *gpu)
{
    static const char *const names[TRANSFER_IMAGES] = {"atlas", NULL, "edges", "depth"};
    *transfers = (struct transfers){.gpu = gpu,
                                    .staging = gpu_create_buffer(gpu, BYTES),
                                    .spare = gpu_create_buffer(gpu, BYTES)};
    for (enum transfer_image i = 0; i < TRANSFER_IMAGES; i++) {
        VkImage earlier = create_image(gpu, i);
        gpu_name(gpu, VK_OBJECT_TYPE_IMAGE, (uint64_t)earlier, "destroyed");
        vkDestroyImage(gpu->device, earlier, NULL);
        VkImage image = transfers->images[i] = create_image(gpu, i);
        if (names[i])
            gpu_name(gpu, VK_OBJECT_TYPE_IMAGE, (uint64_t)image, names[i]);
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(gpu->device, image, &needs);
        const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                             needs.size,
                                             (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
        MUST(vkAllocateMemory(gpu->device, &memory, NULL, &transfers->memories[i]));
        MUST(vkBindImageMemory(gpu->device, image, transfers->memories[i], 0));
    }
}

void transfers_finish(const struct transfers *transfers)
{
    for (size_t i = 0; transfers->gpu && i < TRANSFER_IMAGES; i++) {
        vkDestroyImage(transfers->gpu->device, transfers->images[i], NULL);
        vkFreeMemory(transfers->gpu->device, transfers->memories[i], NULL);
    }
    if (transfers->gpu) {
        gpu_destroy_buffer(transfers->gpu, &transfers->staging);
        gpu_destroy_buffer(transfers->gpu, &transfers->spare);
    }
}

#define THEN(call) (commands_barrier(commands), call)

static void record_version1(const struct transfers *transfers, VkCommandBuffer commands)
{
    const VkImage *images = transfers->images;
    VkBuffer staging = transfers->staging.handle;
    const VkBufferImageCopy texels = {.imageSubresource = layer, .imageExtent = tile_size};
    const VkImageBlit blit = {
        layer, {{0}, {SIDE, SIDE, 1}}, layer, {{0}, {ATLAS_SIDE, ATLAS_SIDE, 1}}};
    const VkImageCopy copy = {layer, {0}, layer, {0}, tile_size};
    const VkImageResolve resolve = {layer, {0}, layer, {0}, tile_size};
    THEN(vkCmdCopyBuffer(commands, staging, transfers->spare.handle, 1,
                         &(VkBufferCopy){.size = BYTES}));
    THEN(vkCmdCopyBufferToImage(commands, staging, images[TILE], GENERAL, 1, &texels));
    THEN(vkCmdBlitImage(commands, images[TILE], GENERAL, images[ATLAS], GENERAL, 1, &blit,
                        VK_FILTER_LINEAR));
    THEN(vkCmdCopyImage(commands, images[TILE], GENERAL, images[ATLAS], GENERAL, 1, &copy));
    THEN(vkCmdResolveImage(commands, images[EDGES], GENERAL, images[TILE], GENERAL, 1, &resolve));
    THEN(vkCmdCopyImageToBuffer(commands, images[TILE], GENERAL, staging, 1, &texels));
}

#define INFO(Type, TYPE, ...) (&(Type){VK_STRUCTURE_TYPE_##TYPE##_2, NULL, __VA_ARGS__})

static void record_version2(const struct transfers *transfers, VkCommandBuffer commands)
{
    const VkImage *images = transfers->images;
    VkBuffer staging = transfers->staging.handle;
    const VkBufferCopy2 *bytes = INFO(VkBufferCopy2, BUFFER_COPY, 0, 0, BYTES);
    const VkBufferImageCopy2 *texels =
        INFO(VkBufferImageCopy2, BUFFER_IMAGE_COPY, 0, 0, 0, layer, {0}, tile_size);
    const VkImageBlit2 *blit = INFO(VkImageBlit2, IMAGE_BLIT, layer, {{0}, {SIDE, SIDE, 1}}, layer,
                                    {{0}, {ATLAS_SIDE, ATLAS_SIDE, 1}});
    const VkImageCopy2 *copy = INFO(VkImageCopy2, IMAGE_COPY, layer, {0}, layer, {0}, tile_size);
    const VkImageResolve2 *resolve =
        INFO(VkImageResolve2, IMAGE_RESOLVE, layer, {0}, layer, {0}, tile_size);
    THEN(vkCmdCopyBuffer2(commands, INFO(VkCopyBufferInfo2, COPY_BUFFER_INFO, staging,
                                         transfers->spare.handle, 1, bytes)));
    THEN(vkCmdCopyBufferToImage2(commands, INFO(VkCopyBufferToImageInfo2, COPY_BUFFER_TO_IMAGE_INFO,
                                                staging, images[TILE], GENERAL, 1, texels)));
    THEN(vkCmdBlitImage2(commands, INFO(VkBlitImageInfo2, BLIT_IMAGE_INFO, images[TILE], GENERAL,
                                        images[ATLAS], GENERAL, 1, blit, VK_FILTER_LINEAR)));
    THEN(vkCmdCopyImage2(commands, INFO(VkCopyImageInfo2, COPY_IMAGE_INFO, images[TILE], GENERAL,
                                        images[ATLAS], GENERAL, 1, copy)));
    THEN(vkCmdResolveImage2(commands, INFO(VkResolveImageInfo2, RESOLVE_IMAGE_INFO, images[EDGES],
                                           GENERAL, images[TILE], GENERAL, 1, resolve)));
    THEN(vkCmdCopyImageToBuffer2(commands, INFO(VkCopyImageToBufferInfo2, COPY_IMAGE_TO_BUFFER_INFO,
                                                images[TILE], GENERAL, staging, 1, texels)));
}

void transfers_record(const struct transfers *transfers, VkCommandBuffer commands)
{
    for (enum transfer_image i = 0; i < TRANSFER_IMAGES; i++) {
        const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                              .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                              .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                              .newLayout = GENERAL,
                                              .image = transfers->images[i],
                                              .subresourceRange = range_of(i)};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    }
    const VkImageSubresourceRange colour = range_of(EDGES), depth = range_of(DEPTH);
    THEN(vkCmdClearColorImage(commands, transfers->images[EDGES], GENERAL,
                              &(VkClearColorValue){{1, 0, 0, 1}}, 1, &colour));
    THEN(vkCmdClearDepthStencilImage(commands, transfers->images[DEPTH], GENERAL,
                                     &(VkClearDepthStencilValue){1, 0}, 1, &depth));
    THEN(vkCmdFillBuffer(commands, transfers->staging.handle, 0, BYTES, 7));
    THEN(vkCmdUpdateBuffer(commands, transfers->staging.handle, 0, 4, "word"));
    (transfers->gpu->submit2 ? record_version2 : record_version1)(transfers, commands);
    commands_barrier(commands);
}

#include "tests/games/tiles/resources.h"

static const VkImageSubresourceRange all_levels = {VK_IMAGE_ASPECT_COLOR_BIT, 0,
                                                   VK_REMAINING_MIP_LEVELS, 0, 1};

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = image,
                                    .subresourceRange = all_levels};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static VkDeviceMemory allocate(const struct gpu *gpu, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &types);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (types.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) != wanted)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

static void create_buffer(struct resources *resources)
{
    VkDevice device = resources->gpu->device;
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = sizeof *resources->data,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT};
    MUST(vkCreateBuffer(device, &info, NULL, &resources->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, resources->buffer, &needs);
    resources->buffer_memory =
        allocate(resources->gpu, needs,
                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(device, resources->buffer, resources->buffer_memory, 0));
    void *mapped;
    MUST(vkMapMemory(device, resources->buffer_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    struct tile_data *data = resources->data = mapped;
    *data = (struct tile_data){.draw_count = 1};
    for (uint32_t i = 0; i < TILE_VERTICES; i++)
        data->indices[i] = i;
    for (uint32_t tile = 0; tile < TILES; tile++) {
        data->draws[tile] = (VkDrawIndirectCommand){TILE_VERTICES, 1, tile * TILE_VERTICES, 0};
        data->indexed_draws[tile] =
            (VkDrawIndexedIndirectCommand){TILE_VERTICES, 1, 0, (int32_t)tile * TILE_VERTICES, 0};
    }
}

static void paint_image(const struct resources *resources)
{
    const VkClearColorValue colours[] = {{.float32 = {0, 1, 0, 1}}, {.float32 = {0, 0, 1, 1}}};
    const VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkCommandBuffer commands = gpu_allocate_commands(resources->gpu, resources->gpu->pool);
    commands_begin(commands, 0);
    change_layout(commands, resources->image, VK_IMAGE_LAYOUT_UNDEFINED, layout);
    for (uint32_t level = 0; level < GG_COUNT(colours); level++)
        vkCmdClearColorImage(commands, resources->image, layout, &colours[level], 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, 1});
    change_layout(commands, resources->image, layout, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    MUST(vkEndCommandBuffer(commands));
    gpu_submit_commands(resources->gpu, commands, VK_NULL_HANDLE);
    gpu_wait_idle(resources->gpu);
}

/* `info` needs only its format, extent, levels and usage. */
static VkImageView create_viewed_image(const struct gpu *gpu, VkImageCreateInfo info,
                                       VkImage *image, VkDeviceMemory *memory)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.imageType = VK_IMAGE_TYPE_2D;
    info.arrayLayers = 1;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    MUST(vkCreateImage(gpu->device, &info, NULL, image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, *image, &needs);
    *memory = allocate(gpu, needs, 0);
    MUST(vkBindImageMemory(gpu->device, *image, *memory, 0));
    VkImageViewCreateInfo view_info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = *image,
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
                                       .subresourceRange = all_levels};
    VkImageView view;
    MUST(vkCreateImageView(gpu->device, &view_info, NULL, &view));
    return view;
}

void offscreen_init(struct offscreen *offscreen, const struct gpu *gpu)
{
    const VkImageCreateInfo info = {.format = VK_FORMAT_B8G8R8A8_UNORM,
                                    .extent = {TILES * TILE_SIDE, TILE_SIDE, 1},
                                    .mipLevels = 1,
                                    .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    offscreen->view = create_viewed_image(gpu, info, &offscreen->image, &offscreen->memory);
    offscreen->commands = gpu_allocate_commands(gpu, gpu->pool);
}

void offscreen_finish(const struct offscreen *offscreen, const struct gpu *gpu)
{
    vkDestroyImageView(gpu->device, offscreen->view, NULL);
    vkDestroyImage(gpu->device, offscreen->image, NULL);
    vkFreeMemory(gpu->device, offscreen->memory, NULL);
}

static void create_image(struct resources *resources)
{
    VkDevice device = resources->gpu->device;
    const VkImageCreateInfo info = {.format = VK_FORMAT_R8G8B8A8_UNORM,
                                    .extent = {2, 2, 1},
                                    .mipLevels = 2,
                                    .usage = VK_IMAGE_USAGE_SAMPLED_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    resources->view =
        create_viewed_image(resources->gpu, info, &resources->image, &resources->image_memory);
    VkSamplerCreateInfo sampler = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .maxLod = VK_LOD_CLAMP_NONE};
    MUST(vkCreateSampler(device, &sampler, NULL, &resources->sampler));
    paint_image(resources);
}

static void create_set(struct resources *resources, VkDescriptorSetLayout layout)
{
    VkDevice device = resources->gpu->device;
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 2, .pPoolSizes = sizes};
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &resources->descriptors));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       resources->descriptors, 1, &layout};
    MUST(vkAllocateDescriptorSets(device, &set, &resources->set));
    const VkDescriptorImageInfo image = {resources->sampler, resources->view,
                                         VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkDescriptorBufferInfo counts = {resources->buffer, offsetof(struct tile_data, fragments),
                                           2 * sizeof(uint32_t)};
    for (uint32_t i = 0; i < GG_COUNT(sizes); i++) {
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = resources->set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = sizes[i].type,
                                      .pImageInfo = &image,
                                      .pBufferInfo = &counts};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

void resources_init(struct resources *resources, struct gpu *gpu, VkDescriptorSetLayout layout)
{
    *resources = (struct resources){.gpu = gpu};
    create_buffer(resources);
    create_image(resources);
    create_set(resources, layout);
    VkQueryPoolCreateInfo pool = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1};
    MUST(vkCreateQueryPool(gpu->device, &pool, NULL, &resources->occlusion));
}

void resources_finish(const struct resources *resources)
{
    VkDevice device = resources->gpu->device;
    vkDestroyQueryPool(device, resources->occlusion, NULL);
    vkDestroyDescriptorPool(device, resources->descriptors, NULL);
    vkDestroySampler(device, resources->sampler, NULL);
    vkDestroyImageView(device, resources->view, NULL);
    vkDestroyImage(device, resources->image, NULL);
    vkFreeMemory(device, resources->image_memory, NULL);
    vkDestroyBuffer(device, resources->buffer, NULL);
    vkFreeMemory(device, resources->buffer_memory, NULL);
}

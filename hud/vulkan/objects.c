#include "hud/vulkan/objects.h"

#include "hud/vulkan/device.h"

const struct gg_image_state gg_image_presentable = {
    VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
    {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT}};
const struct gg_image_state gg_image_copy_source = {
    VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT}};

static uint32_t find_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed,
                                 VkMemoryPropertyFlags wanted)
{
    const VkMemoryPropertyFlags needs_feature =
        VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        const VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        if ((allowed >> i & 1) && (flags & (wanted | needs_feature)) == wanted)
            return i;
    }
    return UINT32_MAX;
}

VkDeviceMemory gg_allocate_memory(const struct gg_device_state *device,
                                  const VkMemoryRequirements *requirements,
                                  VkMemoryPropertyFlags needed, VkMemoryPropertyFlags preferred)
{
    const VkMemoryPropertyFlags choices[] = {needed | preferred, needed};
    for (size_t i = 0; i < GG_COUNT(choices); i++) {
        VkMemoryAllocateInfo info = {
            VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, requirements->size,
            find_memory_type(&device->physical.memory, requirements->memoryTypeBits, choices[i])};
        VkDeviceMemory memory;
        if (info.memoryTypeIndex != UINT32_MAX &&
            device->vk.AllocateMemory(device->handle, &info, NULL, &memory) == VK_SUCCESS)
            return memory;
    }
    return VK_NULL_HANDLE;
}

/* On failure, the caller must still destroy whatever was created. */
static bool create_buffer(struct gg_device_buffer *buffer, const struct gg_device_state *device,
                          VkDeviceSize size, VkBufferUsageFlags usage, VkMemoryPropertyFlags needed,
                          VkMemoryPropertyFlags preferred)
{
    *buffer = (struct gg_device_buffer){0};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    if (!GG_CREATE(device, CreateBuffer, &info, &buffer->handle))
        return false;
    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer->handle, &requirements);
    buffer->memory = gg_allocate_memory(device, &requirements, needed, preferred);
    return buffer->memory && device->vk.BindBufferMemory(device->handle, buffer->handle,
                                                         buffer->memory, 0) == VK_SUCCESS;
}

bool gg_device_buffer_init(struct gg_device_buffer *buffer, const struct gg_device_state *device,
                           VkDeviceSize size, VkBufferUsageFlags usage)
{
    if (create_buffer(buffer, device, size, usage, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        return true;
    gg_device_buffer_finish(buffer, device);
    return false;
}

void gg_device_buffer_finish(struct gg_device_buffer *buffer, const struct gg_device_state *device)
{
    device->vk.DestroyBuffer(device->handle, buffer->handle, NULL);
    device->vk.FreeMemory(device->handle, buffer->memory, NULL);
    *buffer = (struct gg_device_buffer){0};
}

bool gg_host_buffer_init(struct gg_host_buffer *buffer, const struct gg_device_state *device,
                         VkDeviceSize size, VkBufferUsageFlags usage)
{
    struct gg_device_buffer created;
    const bool bound = create_buffer(
        &created, device, size, usage,
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0);
    *buffer =
        (struct gg_host_buffer){.handle = created.handle, .memory = created.memory, .size = size};
    if (bound && device->vk.MapMemory(device->handle, created.memory, 0, VK_WHOLE_SIZE, 0,
                                      &buffer->bytes) == VK_SUCCESS)
        return true;
    gg_host_buffer_finish(buffer, device);
    return false;
}

void gg_host_buffer_finish(struct gg_host_buffer *buffer, const struct gg_device_state *device)
{
    device->vk.DestroyBuffer(device->handle, buffer->handle, NULL);
    device->vk.FreeMemory(device->handle, buffer->memory, NULL);
    *buffer = (struct gg_host_buffer){0};
}

VkFence gg_create_fence(const struct gg_device_state *device)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    GG_CREATE(device, CreateFence, &info, &fence);
    return fence;
}

VkSemaphore gg_create_semaphore(const struct gg_device_state *device)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    GG_CREATE(device, CreateSemaphore, &info, &semaphore);
    return semaphore;
}

VkQueryPool gg_create_query_pool(const struct gg_device_state *device, VkQueryType type,
                                 uint32_t count, VkQueryPipelineStatisticFlags statistics)
{
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = type,
                                  .queryCount = count,
                                  .pipelineStatistics = statistics};
    VkQueryPool pool;
    GG_CREATE(device, CreateQueryPool, &info, &pool);
    return pool;
}

VkCommandPool gg_create_command_pool(const struct gg_device_state *device, uint32_t family,
                                     VkCommandPoolCreateFlags flags)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, flags,
                                    family};
    VkCommandPool pool;
    GG_CREATE(device, CreateCommandPool, &info, &pool);
    return pool;
}

VkCommandBuffer gg_allocate_commands(const struct gg_device_state *device, VkCommandPool pool)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    if (pool && device->vk.AllocateCommandBuffers(device->handle, &info, &commands) == VK_SUCCESS &&
        device->vk.SetDeviceLoaderData(device->handle, commands) == VK_SUCCESS)
        return commands;
    return VK_NULL_HANDLE;
}

bool gg_begin_commands(const struct gg_device_state *device, VkCommandBuffer commands,
                       VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                     NULL};
    return commands && device->vk.BeginCommandBuffer(commands, &info) == VK_SUCCESS;
}

VkCommandBuffer gg_start_commands(const struct gg_device_state *device, VkCommandPool pool,
                                  VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = gg_allocate_commands(device, pool);
    return gg_begin_commands(device, commands, usage) ? commands : VK_NULL_HANDLE;
}

void gg_record_transfer_barrier(const struct gg_device_state *device, VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                  VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                  &barrier, 0, NULL, 0, NULL);
}

void gg_record_buffer_barrier(const struct gg_device_state *device, VkCommandBuffer commands,
                              VkBuffer buffer, struct gg_stage_access before,
                              struct gg_stage_access after)
{
    VkBufferMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                     .srcAccessMask = before.mask,
                                     .dstAccessMask = after.mask,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .buffer = buffer,
                                     .size = VK_WHOLE_SIZE};
    device->vk.CmdPipelineBarrier(commands, before.stage, after.stage, 0, 0, NULL, 1, &barrier, 0,
                                  NULL);
}

void gg_record_image_barrier(const struct gg_device_state *device, VkCommandBuffer commands,
                             VkImage image, struct gg_image_state before,
                             struct gg_image_state after)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = before.access.mask,
                                    .dstAccessMask = after.access.mask,
                                    .oldLayout = before.layout,
                                    .newLayout = after.layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    device->vk.CmdPipelineBarrier(commands, before.access.stage, after.access.stage, 0, 0, NULL, 0,
                                  NULL, 1, &barrier);
}

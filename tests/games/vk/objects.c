#include "tests/games/vk/gpu.h"

VkCommandPool gpu_create_pool(const struct gpu *gpu)
{
    VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = gpu->family};
    VkCommandPool pool;
    MUST(vkCreateCommandPool(gpu->device, &info, NULL, &pool));
    return pool;
}

VkCommandBuffer gpu_allocate_commands(const struct gpu *gpu, VkCommandPool pool)
{
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    return commands;
}

VkFence gpu_create_fence(const struct gpu *gpu, VkFenceCreateFlags flags)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = flags};
    VkFence fence;
    MUST(vkCreateFence(gpu->device, &info, NULL, &fence));
    return fence;
}

VkSemaphore gpu_create_semaphore(const struct gpu *gpu)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    MUST(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    return semaphore;
}

static uint32_t find_host_memory(const struct gpu *gpu, uint32_t allowed_types)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if ((allowed_types >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    }
    fail("the device has no memory that the host can see");
}

struct buffer gpu_create_buffer(const struct gpu *gpu, VkDeviceSize size)
{
    return gpu_create_buffer_for(gpu, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
}

struct buffer gpu_create_buffer_for(const struct gpu *gpu, VkDeviceSize size,
                                    VkBufferUsageFlags usage)
{
    const VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    struct buffer buffer;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    MUST(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .pNext = gpu->addresses ? &addressed : NULL,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = find_host_memory(gpu, needs.memoryTypeBits)};
    MUST(vkAllocateMemory(gpu->device, &memory, NULL, &buffer.memory));
    MUST(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    void *mapped;
    MUST(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    buffer.words = mapped;
    return buffer;
}

void gpu_destroy_buffer(const struct gpu *gpu, const struct buffer *buffer)
{
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
    const VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                NULL, type, handle, name};
    MUST(((PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkSetDebugUtilsObjectNameEXT"))(gpu->device, &info));
}

void commands_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = usage};
    MUST(vkBeginCommandBuffer(commands, &info));
}

void commands_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                VK_ACCESS_MEMORY_WRITE_BIT |
                                                VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

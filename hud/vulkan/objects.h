/* Creates the layer's own Vulkan objects. A failure returns a null handle or false, and the finish
 * functions accept an object that failed to initialize. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>
#include <string.h>

struct gg_device_state;

/* Calls a vkCreate function; true on success. Zeroes the handle on failure, where a driver may
 * leave garbage. */
#define GG_CREATE(device, function, info, created)                                                 \
    gg_succeeded((device)->vk.function((device)->handle, info, NULL, created), created,            \
                 sizeof *(created))

static inline bool gg_succeeded(VkResult result, void *created, size_t size)
{
    if (result != VK_SUCCESS)
        memset(created, 0, size);
    return result == VK_SUCCESS;
}

VkDeviceMemory gg_allocate_memory(const struct gg_device_state *device,
                                  const VkMemoryRequirements *requirements,
                                  VkMemoryPropertyFlags needed, VkMemoryPropertyFlags preferred);

/* A buffer that is mapped and host-coherent. */
struct gg_host_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
    VkDeviceSize size;
};

/* `usage` is TRANSFER_SRC for what the host writes, and TRANSFER_DST for what it reads. */
bool gg_host_buffer_init(struct gg_host_buffer *buffer, const struct gg_device_state *device,
                         VkDeviceSize size, VkBufferUsageFlags usage);
void gg_host_buffer_finish(struct gg_host_buffer *buffer, const struct gg_device_state *device);

/* A buffer in device-local memory if possible, and otherwise in any memory. */
struct gg_device_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
};

bool gg_device_buffer_init(struct gg_device_buffer *buffer, const struct gg_device_state *device,
                           VkDeviceSize size, VkBufferUsageFlags usage);
void gg_device_buffer_finish(struct gg_device_buffer *buffer, const struct gg_device_state *device);

VkFence gg_create_fence(const struct gg_device_state *device);
VkSemaphore gg_create_semaphore(const struct gg_device_state *device);
VkQueryPool gg_create_query_pool(const struct gg_device_state *device, VkQueryType type,
                                 uint32_t count, VkQueryPipelineStatisticFlags statistics);
VkCommandPool gg_create_command_pool(const struct gg_device_state *device, uint32_t family,
                                     VkCommandPoolCreateFlags flags);
VkCommandBuffer gg_allocate_commands(const struct gg_device_state *device, VkCommandPool pool);
bool gg_begin_commands(const struct gg_device_state *device, VkCommandBuffer commands,
                       VkCommandBufferUsageFlags usage);
/* Allocates a command buffer and begins it. */
VkCommandBuffer gg_start_commands(const struct gg_device_state *device, VkCommandPool pool,
                                  VkCommandBufferUsageFlags usage);
/* Makes earlier transfer writes visible to later transfer writes and to the host's reads. */
void gg_record_transfer_barrier(const struct gg_device_state *device, VkCommandBuffer commands);

struct gg_stage_access {
    VkPipelineStageFlags stage;
    VkAccessFlags mask;
};

struct gg_image_state {
    VkImageLayout layout;
    struct gg_stage_access access;
};

extern const struct gg_image_state gg_image_presentable, gg_image_copy_source;

void gg_record_buffer_barrier(const struct gg_device_state *device, VkCommandBuffer commands,
                              VkBuffer buffer, struct gg_stage_access before,
                              struct gg_stage_access after);
void gg_record_image_barrier(const struct gg_device_state *device, VkCommandBuffer commands,
                             VkImage image, struct gg_image_state before,
                             struct gg_image_state after);

/* The command buffers of one of our own batches. */
struct gg_command_list {
    VkCommandBuffer items[6];
    uint32_t count;
};

/* An instance, a device and its queues. Every failure ends the program with status 1. */
#pragma once

#include "common/base/macros.h"

#include <pthread.h>
#include <vulkan/vulkan.h>

#define MUST(call) must_succeed(call, #call)
void must_succeed(VkResult result, const char *call);
_Noreturn void fail(const char *format, ...) GG_PRINTF(1, 2);

enum {
    MAX_FAMILIES = 8
};

/* Set the first group of fields, and zero the rest, before gpu_init. */
struct gpu {
    uint32_t api_version; /* 0 is the lowest that has the features below */
    bool submit2; /* gpu_submit uses vkQueueSubmit2; dynamic rendering and multiview are on */
    bool timelines;
    bool imageless; /* such framebuffers, and separate layouts for depth and stencil */
    bool statistics;
    bool addresses; /* bufferDeviceAddress */
    const char *engine;
    bool all_families; /* creates a queue in every family */
    bool device_group; /* vkQueueSubmit's batches have a VkDeviceGroupSubmitInfo */
    bool surface_info; /* enables VK_KHR_get_surface_capabilities2 */
    uint32_t chained;  /* if not 0, a zeroed structure of this type leads the device's features */
    const char *const *extensions; /* up to 7 more for the device, ending in NULL; or NULL */
    void *features;                /* their chain, for Vulkan 1.1 or 1.3 */
    const VkPhysicalDeviceFeatures2 *all_features; /* replaces all others, from Vulkan 1.2 */

    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice device;
    VkQueue queue;
    uint32_t family_count;
    VkQueue queues[MAX_FAMILIES]; /* by family, with `all_families` */
    pthread_mutex_t queue_lock;
    VkCommandPool pool; /* the main thread's */
};

enum {
    BATCH_LIMIT = 8
};

struct batch {
    uint32_t wait_count, command_count, signal_count;
    VkSemaphore waits[BATCH_LIMIT];
    VkCommandBuffer commands[BATCH_LIMIT];
    VkSemaphore signals[BATCH_LIMIT];
    uint64_t wait_value; /* not 0 if the waits are timeline semaphores */
};

/* Visible to the host, and mapped. */
struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
};

void gpu_init(struct gpu *gpu);
void gpu_finish(struct gpu *gpu);

/* Any thread may call these. */
void gpu_submit(struct gpu *gpu, const struct batch *batch, VkFence fence);
void gpu_submit_commands(struct gpu *gpu, VkCommandBuffer commands, VkFence fence);
void gpu_wait_idle(struct gpu *gpu);
void gpu_wait_and_reset(const struct gpu *gpu, VkFence fence);

VkCommandPool gpu_create_pool(const struct gpu *gpu);
VkCommandBuffer gpu_allocate_commands(const struct gpu *gpu, VkCommandPool pool);
VkFence gpu_create_fence(const struct gpu *gpu, VkFenceCreateFlags flags);
VkSemaphore gpu_create_semaphore(const struct gpu *gpu);
struct buffer gpu_create_buffer(const struct gpu *gpu, VkDeviceSize size);
/* Likewise, with more kinds of usage. */
struct buffer gpu_create_buffer_for(const struct gpu *gpu, VkDeviceSize size,
                                    VkBufferUsageFlags usage);
void gpu_destroy_buffer(const struct gpu *gpu, const struct buffer *buffer);
void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name);

/* A function of a device extension. */
#define GPU_CALL(gpu, name) ((PFN_vk##name)vkGetDeviceProcAddr((gpu)->device, "vk" #name))

void commands_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* A full memory barrier, which also covers the host's reads. */
void commands_barrier(VkCommandBuffer commands);

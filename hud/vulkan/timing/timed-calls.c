/* Times the calls that compile, allocate or wait for a swapchain image. */
#include "hud/common/timed-calls.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"

/* A pipeline that failed, or that the game forbade to compile, is VK_NULL_HANDLE. */
static uint32_t count_pipelines(const VkPipeline *pipelines, uint32_t count)
{
    uint32_t made = 0;
    for (uint32_t i = 0; i < count; i++)
        made += pipelines[i] != VK_NULL_HANDLE;
    return made;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LIST(...) __VA_ARGS__
/* Defines the hook of a device function that returns a VkResult. `count` and `bytes` may use
 * `result` and the parameters. */
#define TIMED(hook, name, kind, count, bytes, parameters, arguments)                               \
    static VKAPI_ATTR VkResult VKAPI_CALL hook(VkDevice handle, LIST parameters)                   \
    {                                                                                              \
        const struct gg_device_state *device = gg_device_of(handle);                               \
        const uint64_t begin_ns = gg_clock_ns();                                                   \
        const VkResult result = device->vk.name(handle, LIST arguments);                           \
        gg_timed_call_end(kind, begin_ns, count, bytes);                                           \
        return result;                                                                             \
    }
#define TIMED_PIPELINES(hook, name, info_type)                                                     \
    TIMED(hook, name, GG_CALL_PIPELINE, count_pipelines(made, count), 0,                           \
          (VkPipelineCache cache, uint32_t count, const info_type *infos,                          \
           const VkAllocationCallbacks *allocator, VkPipeline *made),                              \
          (cache, count, infos, allocator, made))
#define TIMED_OBJECT(hook, name, kind, bytes, info_type, object_type)                              \
    TIMED(hook, name, kind, result == VK_SUCCESS, result == VK_SUCCESS ? (bytes) : 0,              \
          (const info_type *info, const VkAllocationCallbacks *allocator, object_type *made),      \
          (info, allocator, made))
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
TIMED_PIPELINES(create_graphics, CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)
TIMED_PIPELINES(create_compute, CreateComputePipelines, VkComputePipelineCreateInfo)
TIMED_PIPELINES(create_ray_tracing_nv, CreateRayTracingPipelinesNV,
                VkRayTracingPipelineCreateInfoNV)
/* Deferred pipelines are written later, by the threads that join the operation. */
TIMED(create_ray_tracing, CreateRayTracingPipelinesKHR, GG_CALL_PIPELINE,
      result == VK_OPERATION_DEFERRED_KHR ? count : count_pipelines(made, count), 0,
      (VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
       const VkRayTracingPipelineCreateInfoKHR *infos, const VkAllocationCallbacks *allocator,
       VkPipeline *made),
      (operation, cache, count, infos, allocator, made))
TIMED(create_shaders, CreateShadersEXT, GG_CALL_SHADER, result == VK_SUCCESS ? count : 0, 0,
      (uint32_t count, const VkShaderCreateInfoEXT *infos, const VkAllocationCallbacks *allocator,
       VkShaderEXT *made),
      (count, infos, allocator, made))
TIMED_OBJECT(create_module, CreateShaderModule, GG_CALL_SHADER, 0, VkShaderModuleCreateInfo,
             VkShaderModule)
TIMED_OBJECT(allocate_memory, AllocateMemory, GG_CALL_MEMORY, info->allocationSize,
             VkMemoryAllocateInfo, VkDeviceMemory)
/* Buffers and images add no bytes, since their memory is counted when it is allocated. */
TIMED_OBJECT(create_buffer, CreateBuffer, GG_CALL_BUFFER, 0, VkBufferCreateInfo, VkBuffer)
TIMED_OBJECT(create_image, CreateImage, GG_CALL_TEXTURE, 0, VkImageCreateInfo, VkImage)
/* clang-format on */

static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice handle, VkDeviceMemory memory,
                                              const VkAllocationCallbacks *allocator)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const uint64_t begin_ns = gg_clock_ns();
    device->vk.FreeMemory(handle, memory, allocator);
    gg_timed_call_end(GG_CALL_MEMORY, begin_ns, 0, 0);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_sparse(VkQueue queue, uint32_t count,
                                                  const VkBindSparseInfo *infos, VkFence fence)
{
    const struct gg_device_state *device = gg_device_of(queue);
    const uint64_t begin_ns = gg_clock_ns();
    const VkResult result = device->vk.QueueBindSparse(queue, count, infos, fence);
    gg_timed_call_end(GG_CALL_MEMORY, begin_ns, 0, 0);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice handle, VkSwapchainKHR swapchain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *image)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const uint64_t begin_ns = gg_clock_ns();
    const VkResult result =
        device->vk.AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, image);
    gg_timed_calls_add_present(gg_clock_ns() - begin_ns);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire2(VkDevice handle,
                                               const VkAcquireNextImageInfoKHR *info,
                                               uint32_t *image)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const uint64_t begin_ns = gg_clock_ns();
    const VkResult result = device->vk.AcquireNextImage2KHR(handle, info, image);
    gg_timed_calls_add_present(gg_clock_ns() - begin_ns);
    return result;
}

const struct gg_vulkan_hook gg_timed_call_hooks[] = {
    GG_HOOK(CreateGraphicsPipelines, create_graphics),
    GG_HOOK(CreateComputePipelines, create_compute),
    GG_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    GG_HOOK(CreateRayTracingPipelinesNV, create_ray_tracing_nv),
    GG_HOOK(CreateShadersEXT, create_shaders),
    GG_HOOK(CreateShaderModule, create_module),
    GG_HOOK(AllocateMemory, allocate_memory),
    GG_HOOK(FreeMemory, free_memory),
    GG_HOOK(QueueBindSparse, bind_sparse),
    GG_HOOK(CreateBuffer, create_buffer),
    GG_HOOK(CreateImage, create_image),
    GG_HOOK(AcquireNextImageKHR, acquire),
    GG_HOOK(AcquireNextImage2KHR, acquire2),
    {0},
};

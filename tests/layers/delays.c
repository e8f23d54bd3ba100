/* Slows the calls that gpugauge times. */
#include "tests/layers/disguise.h"

#include <unistd.h>

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    usleep(90000);
    return DEVICE_CALL(CreateComputePipelines)(device, cache, count, infos, allocator, made);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    if (info->allocationSize >= 8 << 20)
        usleep(70000);
    return DEVICE_CALL(AllocateMemory)(device, info, allocator, made);
}

static VkResult acquire(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *image)
{
    static unsigned acquires;
    if (acquires++ == 20)
        usleep(50000);
    return DEVICE_CALL(AcquireNextImageKHR)(device, swapchain, timeout, semaphore, fence, image);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    static unsigned presents;
    if (presents++ == 25)
        usleep(50000);
    return DEVICE_CALL(QueuePresentKHR)(queue, info);
}

const struct gg_vulkan_hook delay_hooks[] = {
    GG_HOOK(CreateComputePipelines, create_pipelines),
    GG_HOOK(AllocateMemory, allocate),
    GG_HOOK(AcquireNextImageKHR, acquire),
    GG_HOOK(QueuePresentKHR, present),
    {0},
};

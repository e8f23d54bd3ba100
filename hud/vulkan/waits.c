/* The calls in which a game waits for the GPU or the display, which is no work of the CPU's. */
#include "hud/frame.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"

#define WAIT_HOOK(name, parameters, arguments)                                                     \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name parameters                                   \
    {                                                                                              \
        const uint64_t begin_ns = gg_frame_begin_wait();                                           \
        const VkResult result = gg_device_of(handle)->vk.name arguments;                           \
        gg_frame_end_wait(begin_ns);                                                               \
        return result;                                                                             \
    }

WAIT_HOOK(WaitForFences,
          (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
          (handle, count, fences, all, timeout))
WAIT_HOOK(WaitSemaphores, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout),
          (handle, info, timeout))
WAIT_HOOK(WaitSemaphoresKHR, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout),
          (handle, info, timeout))
WAIT_HOOK(WaitForPresentKHR,
          (VkDevice handle, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout),
          (handle, swapchain, id, timeout))
WAIT_HOOK(WaitForPresent2KHR,
          (VkDevice handle, VkSwapchainKHR swapchain, const VkPresentWait2InfoKHR *info),
          (handle, swapchain, info))
WAIT_HOOK(AcquireNextImageKHR,
          (VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
           VkFence fence, uint32_t *index),
          (handle, swapchain, timeout, semaphore, fence, index))
WAIT_HOOK(AcquireNextImage2KHR,
          (VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index),
          (handle, info, index))
WAIT_HOOK(GetQueryPoolResults,
          (VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
           void *data, VkDeviceSize stride, VkQueryResultFlags flags),
          (handle, pool, first, count, size, data, stride, flags))
WAIT_HOOK(QueueWaitIdle, (VkQueue handle), (handle))
WAIT_HOOK(DeviceWaitIdle, (VkDevice handle), (handle))

/* A game that is about to pause or exit does this, and may not present again. */
static VKAPI_ATTR VkResult VKAPI_CALL device_wait_idle(VkDevice handle)
{
    const VkResult result = hook_DeviceWaitIdle(handle);
    gg_devices_collect();
    return result;
}

#define ROW(name) GG_HOOK(name, hook_##name)

const struct gg_hook gg_wait_hooks[] = {
    ROW(WaitForFences),
    ROW(WaitSemaphores),
    ROW(WaitSemaphoresKHR),
    ROW(WaitForPresentKHR),
    ROW(WaitForPresent2KHR),
    ROW(AcquireNextImageKHR),
    ROW(AcquireNextImage2KHR),
    ROW(GetQueryPoolResults),
    ROW(QueueWaitIdle),
    GG_HOOK(DeviceWaitIdle, device_wait_idle),
    {0},
};

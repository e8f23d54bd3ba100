/* Clears a window with Vulkan. */
#include "bench/overhead/frames.h"
#include "tests/games/vk/window.h"

static struct gpu gpu;
static struct window window;
static PFN_vkAcquireNextImageKHR acquire;
static PFN_vkQueueSubmit submit;
static PFN_vkQueuePresentKHR present;

/* The window's code calls these three in place of the loader's. */
VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                               VkSemaphore semaphore, VkFence fence, uint32_t *pImageIndex)
{
    frames_enter_driver();
    const VkResult result = acquire(device, swapchain, timeout, semaphore, fence, pImageIndex);
    frames_leave_driver();
    return result;
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits,
                       VkFence fence)
{
    frames_enter_driver();
    const VkResult result = submit(queue, submitCount, pSubmits, fence);
    frames_leave_driver();
    return result;
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *pPresentInfo)
{
    frames_enter_driver();
    const VkResult result = present(queue, pPresentInfo);
    frames_leave_driver();
    return result;
}

static void draw(void)
{
    window_draw(&window);
    windows_present(&window, 1);
}

int main(int argc, char **argv)
{
    gpu_init(&gpu);
    acquire = (PFN_vkAcquireNextImageKHR)vkGetDeviceProcAddr(gpu.device, "vkAcquireNextImageKHR");
    submit = (PFN_vkQueueSubmit)vkGetDeviceProcAddr(gpu.device, "vkQueueSubmit");
    present = (PFN_vkQueuePresentKHR)vkGetDeviceProcAddr(gpu.device, "vkQueuePresentKHR");
    window_init(&window, &gpu,
                (struct window_settings){.size = {WINDOW_SIDE, WINDOW_SIDE}, .colour = 0x336699});
    const int status = frames_run(argc, argv, draw);
    window_finish(&window);
    gpu_finish(&gpu);
    return status;
}

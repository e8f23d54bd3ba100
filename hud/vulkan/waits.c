/* A game that is about to pause or exit waits for the device, and may not present again. */
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"

static VKAPI_ATTR VkResult VKAPI_CALL device_wait_idle(VkDevice handle)
{
    const VkResult result = gg_device_of(handle)->vk.DeviceWaitIdle(handle);
    gg_devices_collect();
    return result;
}

const struct gg_hook gg_wait_hooks[] = {
    GG_HOOK(DeviceWaitIdle, device_wait_idle),
    {0},
};

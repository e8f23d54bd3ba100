#include "hud/vulkan/swapchain/frame-generation.h"

#include "hud/vulkan/hooks.h"

uint32_t gg_frame_generation_flags(struct gg_device_state *device, const struct gg_queue *queue,
                                   const VkPresentInfoKHR *info)
{
    /* VK_NV_present_metering: the first present of a batch says how many presents the batch has. */
    const struct gg_set_present_config_nv *config =
        gg_find_in_chain(info->pNext, GG_STRUCTURE_TYPE_SET_PRESENT_CONFIG_NV);
    uint32_t remaining = device->metered_presents;
    if (config)
        remaining = config->numFramesPerBatch > 1 ? config->numFramesPerBatch : 0;
    if (config || remaining)
        device->metered_presents = remaining ? remaining - 1 : 0;
    return remaining || (queue && queue->presents_out_of_band) ? GG_PRESENT_GENERATION : 0;
}

/* vkd3d-proton marks one queue as out of band for both rendering and presenting, in either order,
 * so the flag is never cleared. */
static VKAPI_ATTR void VKAPI_CALL notify_out_of_band(VkQueue handle,
                                                     const VkOutOfBandQueueTypeInfoNV *info)
{
    const struct gg_device_state *device = gg_device_of(handle);
    struct gg_queue *queue = gg_device_find_queue(device, handle);
    if (queue && info->queueType == VK_OUT_OF_BAND_QUEUE_TYPE_PRESENT_NV)
        queue->presents_out_of_band = true;
    device->vk.QueueNotifyOutOfBandNV(handle, info);
}

const struct gg_vulkan_hook gg_frame_generation_hooks[] = {
    GG_HOOK(QueueNotifyOutOfBandNV, notify_out_of_band),
    {0},
};

/* The parts of Vulkan that we use and that are newer than some distributions' headers. */
#pragma once

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_device_generated_commands
typedef struct VkGeneratedCommandsInfoEXT VkGeneratedCommandsInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdExecuteGeneratedCommandsEXT)(VkCommandBuffer, VkBool32,
                                                              const VkGeneratedCommandsInfoEXT *);
#endif
#ifndef VK_EXT_fragment_density_map_offset
typedef struct VkRenderingEndInfoEXT VkRenderingEndInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdEndRendering2EXT)(VkCommandBuffer, const VkRenderingEndInfoEXT *);
#endif
#ifndef VK_KHR_maintenance10
typedef PFN_vkCmdEndRendering2EXT PFN_vkCmdEndRendering2KHR;
#endif

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
typedef struct VkShaderCreateInfoEXT VkShaderCreateInfoEXT;
typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice, uint32_t,
                                                    const VkShaderCreateInfoEXT *,
                                                    const VkAllocationCallbacks *, VkShaderEXT *);
#endif

#ifndef VK_NV_low_latency2
#define VK_STRUCTURE_TYPE_OUT_OF_BAND_QUEUE_TYPE_INFO_NV ((VkStructureType)1000505006)
typedef enum VkOutOfBandQueueTypeNV {
    VK_OUT_OF_BAND_QUEUE_TYPE_RENDER_NV = 0,
    VK_OUT_OF_BAND_QUEUE_TYPE_PRESENT_NV = 1,
} VkOutOfBandQueueTypeNV;
typedef struct VkOutOfBandQueueTypeInfoNV {
    VkStructureType sType;
    const void *pNext;
    VkOutOfBandQueueTypeNV queueType;
} VkOutOfBandQueueTypeInfoNV;
typedef void(VKAPI_PTR *PFN_vkQueueNotifyOutOfBandNV)(VkQueue, const VkOutOfBandQueueTypeInfoNV *);
#endif

/* Some headers have VK_NV_present_metering only as provisional, so we use our own names. */
#define GG_STRUCTURE_TYPE_SET_PRESENT_CONFIG_NV ((VkStructureType)1000613000)
struct gg_set_present_config_nv {
    VkStructureType sType;
    const void *pNext;
    uint32_t numFramesPerBatch;
    uint32_t presentConfigFeedback;
};

#ifndef VK_KHR_extended_flags
#define VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR ((VkStructureType)1000668002)
typedef struct VkImageUsageFlags2CreateInfoKHR {
    VkStructureType sType;
    void *pNext;
    VkFlags64 usage;
} VkImageUsageFlags2CreateInfoKHR;
#endif

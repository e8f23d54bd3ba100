/* Dispatch tables of the next layer's functions. A function that it lacks is NULL. */
#pragma once

#define VK_NO_PROTOTYPES
#include "hud/vulkan/newer-api.h"

#include <vulkan/vk_layer.h>

struct wl_display;
struct wl_surface;
#include <vulkan/vulkan_wayland.h>

/* clang-format off */
#define GG_INSTANCE_CALLS(X) \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceFeatures) \
    X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(DestroySurfaceKHR) \
    X(CreateWaylandSurfaceKHR) X(GetPhysicalDeviceImageFormatProperties) \
    X(CmdInsertDebugUtilsLabelEXT) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT) \
    X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR) \
    X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)

#define GG_DEVICE_CALLS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2) \
    X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueuePresentKHR) \
    X(QueueNotifyOutOfBandNV) X(DeviceWaitIdle) X(WaitForFences) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(GetSwapchainImagesKHR) \
    X(CreateFence) X(DestroyFence) X(GetFenceStatus) X(ResetFences) \
    X(CreateSemaphore) X(DestroySemaphore) \
    X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(CreateImageView) X(DestroyImageView) \
    X(CreateRenderPass) X(DestroyRenderPass) X(CreateFramebuffer) X(DestroyFramebuffer) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateGraphicsPipelines) X(DestroyPipeline) \
    X(CreateComputePipelines) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) \
    X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets) \
    X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults) X(CmdFillBuffer) \
    X(CmdPipelineBarrier) X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) \
    X(CmdBeginRenderPass) X(CmdEndRenderPass) X(CmdBindPipeline) X(CmdBindDescriptorSets) \
    X(CmdPushConstants) X(CmdSetViewport) X(CmdSetScissor) X(CmdDraw) X(CmdDispatch) \
    X(CreateRayTracingPipelinesKHR) X(CreateRayTracingPipelinesNV) X(CreateShadersEXT) \
    X(CreateImage) X(QueueBindSparse) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) \
    X(SetSwapchainPresentTimingQueueSizeEXT) X(GetSwapchainTimeDomainPropertiesEXT) \
    X(GetPastPresentationTimingEXT) X(GetPastPresentationTimingGOOGLE) \
    X(WaitForPresentKHR) X(WaitForPresent2KHR) \
    GG_RECORDING_CALLS(X)

/* The functions that only queries and captures need. */
#define GG_RECORDING_CALLS(X) \
    X(AcquireProfilingLockKHR) X(ReleaseProfilingLockKHR) \
    X(ResetCommandPool) X(ResetCommandBuffer) \
    X(CreateRenderPass2) X(CreateRenderPass2KHR) X(CmdExecuteCommands) \
    X(CmdBeginQuery) X(CmdEndQuery) X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT) \
    X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) \
    X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdNextSubpass2KHR) \
    X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdEndRendering) X(CmdEndRenderingKHR) \
    X(CmdEndRendering2EXT) X(CmdEndRendering2KHR) \
    X(CmdDispatchIndirect) X(CmdDispatchBase) X(CmdDispatchBaseKHR) \
    X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) \
    X(CmdDrawIndexed) X(CmdDrawIndirect) X(CmdDrawIndexedIndirect) X(CmdDrawMultiEXT) \
    X(CmdDrawMultiIndexedEXT) X(CmdDrawIndirectByteCountEXT) \
    X(CmdDrawIndirectCount) X(CmdDrawIndirectCountKHR) X(CmdDrawIndirectCountAMD) \
    X(CmdDrawIndexedIndirectCount) X(CmdDrawIndexedIndirectCountKHR) \
    X(CmdDrawIndexedIndirectCountAMD) \
    X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectEXT) X(CmdDrawMeshTasksIndirectCountEXT) \
    X(CmdDrawMeshTasksNV) X(CmdDrawMeshTasksIndirectNV) X(CmdDrawMeshTasksIndirectCountNV) \
    X(CmdBindShadersEXT) X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT) \
    X(CmdTraceRaysIndirect2KHR) X(CmdTraceRaysNV) X(CmdCopyImage) X(CmdResolveImage) \
    X(CmdBlitImage) X(CmdUpdateBuffer) X(CmdClearColorImage) X(CmdClearDepthStencilImage) \
    X(CmdClearAttachments) X(CmdCopyBuffer2) X(CmdCopyBuffer2KHR) X(CmdCopyImage2) \
    X(CmdCopyImage2KHR) X(CmdResolveImage2) X(CmdResolveImage2KHR) X(CmdBlitImage2) \
    X(CmdBlitImage2KHR) X(CmdCopyBufferToImage2) X(CmdCopyBufferToImage2KHR) \
    X(CmdCopyImageToBuffer2) X(CmdCopyImageToBuffer2KHR) X(CmdCopyAccelerationStructureKHR) \
    X(CmdCopyAccelerationStructureNV) X(CmdCopyAccelerationStructureToMemoryKHR) \
    X(CmdCopyMemoryToAccelerationStructureKHR) X(CmdBuildAccelerationStructuresKHR) \
    X(CmdBuildAccelerationStructuresIndirectKHR) X(CmdBuildAccelerationStructureNV) \
    X(CmdBuildMicromapsEXT) \
    X(CmdExecuteGeneratedCommandsNV) X(CmdExecuteGeneratedCommandsEXT) \
    X(CmdInsertDebugUtilsLabelEXT) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)

/* Recent commands whose structures we only pass on: X(name, parameters after the first). */
#define GG_OPAQUE_COMMANDS(X) \
    X(CmdDispatchIndirect2KHR, const void *) X(CmdDrawIndirect2KHR, const void *) \
    X(CmdDrawIndexedIndirect2KHR, const void *) X(CmdDrawIndirectCount2KHR, const void *) \
    X(CmdDrawIndexedIndirectCount2KHR, const void *) \
    X(CmdDrawMeshTasksIndirect2EXT, const void *) \
    X(CmdDrawMeshTasksIndirectCount2EXT, const void *) X(CmdCopyMemoryKHR, const void *) \
    X(CmdCopyMemoryToImageKHR, const void *) X(CmdCopyImageToMemoryKHR, const void *) \
    X(CmdCopyMemoryIndirectKHR, const void *) X(CmdCopyMemoryToImageIndirectKHR, const void *) \
    X(CmdBuildClusterAccelerationStructureIndirectNV, const void *) \
    X(CmdBuildPartitionedAccelerationStructuresNV, const void *) \
    X(CmdFillMemoryKHR, const void *, VkFlags, uint32_t) \
    X(CmdUpdateMemoryKHR, const void *, VkFlags, VkDeviceSize, const void *) \
    X(CmdDrawIndirectByteCount2EXT, uint32_t, uint32_t, const void *, uint32_t, uint32_t)
/* clang-format on */

#define GG_DECLARE_CALL(name) PFN_vk##name name;
#define GG_DECLARE_OPAQUE_COMMAND(name, ...) void(VKAPI_PTR * name)(VkCommandBuffer, __VA_ARGS__);

struct gg_instance_calls {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    GG_INSTANCE_CALLS(GG_DECLARE_CALL)
    /* Loaded under the core name or the extension's, whichever the instance has. */
    PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
    PFN_vkGetPhysicalDeviceFeatures2 GetPhysicalDeviceFeatures2;
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT GetTimeDomainsEXT, GetTimeDomainsKHR;
    /* NULL unless the game has enabled the extension. */
    PFN_vkGetPhysicalDeviceSurfaceCapabilities2KHR GetPhysicalDeviceSurfaceCapabilities2KHR;
};

struct gg_device_calls {
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    PFN_vkSetDeviceLoaderData SetDeviceLoaderData;
    GG_DEVICE_CALLS(GG_DECLARE_CALL)
    GG_OPAQUE_COMMANDS(GG_DECLARE_OPAQUE_COMMAND)
    /* NULL unless the feature is enabled. */
    PFN_vkResetQueryPool ResetQueryPool;
    PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps;
};

/* A table of hooks ends with an empty row. */
struct gg_vulkan_hook {
    const char *name;
    PFN_vkVoidFunction function;
};

/* clang-format off */
#define GG_HOOK(name, function) {"vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)0)}
/* clang-format on */

/* The first structure of this type in a pNext chain, or NULL. */
static inline const void *gg_find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* Whether the chain has a structure of features of this type, whose first is enabled. */
static inline VkBool32 gg_has_first_feature(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *features = gg_find_in_chain(chain, type);
    return features && *(const VkBool32 *)(features + 1);
}

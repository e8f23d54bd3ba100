/* A Vulkan device, with the loader opened at run time so that the tool starts without it. */
#pragma once

#include <gpugauge.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

/* clang-format off */
#define GG_VULKAN_FUNCTIONS(X) \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice) \
    X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(CreateBuffer) X(DestroyBuffer) \
    X(GetBufferMemoryRequirements) X(AllocateMemory) X(FreeMemory) X(BindBufferMemory) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) \
    X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets) \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateShaderModule) X(DestroyShaderModule) \
    X(CreateComputePipelines) X(DestroyPipeline) X(CreateQueryPool) X(DestroyQueryPool) \
    X(GetQueryPoolResults) X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdResetQueryPool) X(CmdWriteTimestamp) \
    X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdDispatch) \
    X(CreateFence) X(DestroyFence) X(WaitForFences) X(ResetFences) \
    X(GetPhysicalDeviceFeatures) X(CreateRenderPass) X(DestroyRenderPass) X(CreateFramebuffer) \
    X(DestroyFramebuffer) X(CreateGraphicsPipelines) X(CmdBeginRenderPass) X(CmdDraw) \
    X(CmdEndRenderPass)
/* clang-format on */

struct gg_vulkan {
#define X(name) PFN_vk##name name;
    GG_VULKAN_FUNCTIONS(X)
#undef X
    VkInstance instance;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    uint32_t timestamp_bits;
    bool can_draw; /* the queue does graphics, and fragment shaders may write to buffers */
    VkPhysicalDeviceProperties properties;
};

/* Opens the device that is `gpu`, or with NULL the first. Failure sets the last error. */
bool gg_vulkan_init(struct gg_vulkan *vk, const struct gpugauge_gpu *gpu);
void gg_vulkan_finish(struct gg_vulkan *vk);
/* False, with the last error set and errno EIO, unless `result` is VK_SUCCESS. */
bool gg_vulkan_check(VkResult result, const char *call);
#define GG_VK(vk, name, ...) gg_vulkan_check((vk)->name(__VA_ARGS__), "vk" #name)

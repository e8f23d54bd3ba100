/* Logs, and can fail, the calls that gpugauge must not make in a steady frame. */
#include "tests/layers/disguise.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned presents;

static bool fails(const char *name, const void *caller)
{
    static long calls;
    if (!called_by_gpugauge(caller))
        return false;
    if (disguised_as("census"))
        printf("frame %u calls %s\n", presents, name);
    const char *chosen = getenv("DISGUISE_FAIL");
    if (!chosen || name[0] == 'W' || ++calls != strtol(chosen, NULL, 10))
        return false;
    printf("failed %s\n", name);
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments come with theirs. */
#define WATCH(name, parameters, arguments)                                                         \
    static VkResult watch_##name parameters                                                        \
    {                                                                                              \
        if (fails(#name, __builtin_return_address(0)))                                             \
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;                                                  \
        return DEVICE_CALL(name) arguments;                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define OBJECTS(X) \
    X(Buffer) X(CommandPool) X(DescriptorPool) X(DescriptorSetLayout) X(Fence) X(Framebuffer) \
    X(ImageView) X(PipelineLayout) X(QueryPool) X(RenderPass) X(Semaphore) \
    X(ShaderModule)
/* clang-format on */

#define WATCH_CREATION(Type)                                                                       \
    WATCH(Create##Type,                                                                            \
          (VkDevice device, const Vk##Type##CreateInfo *info,                                      \
           const VkAllocationCallbacks *allocator, Vk##Type *made),                                \
          (device, info, allocator, made))

OBJECTS(WATCH_CREATION)
WATCH(AllocateMemory,
      (VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
       VkDeviceMemory *made),
      (device, info, allocator, made))
WATCH(AllocateCommandBuffers,
      (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made),
      (device, info, made))
WATCH(BeginCommandBuffer, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info),
      (commands, info))

static VkResult watch_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                                    VkBool32 all, uint64_t timeout)
{
    fails("WaitForFences", __builtin_return_address(0));
    return DEVICE_CALL(WaitForFences)(device, count, fences, all, timeout);
}

static VkResult count_present(VkQueue queue, const VkPresentInfoKHR *info)
{
    presents++;
    return DEVICE_CALL(QueuePresentKHR)(queue, info);
}

#define ROW(name) GG_HOOK(name, watch_##name),
#define CREATION_ROW(Type) ROW(Create##Type)

/* clang-format off */
const struct gg_vulkan_hook census_hooks[] = {
    OBJECTS(CREATION_ROW)
    ROW(AllocateMemory) ROW(AllocateCommandBuffers) ROW(BeginCommandBuffer) ROW(WaitForFences)
    GG_HOOK(QueuePresentKHR, count_present),
    {0},
};
/* clang-format on */

/* Fakes more queue families than lavapipe's one. Supports only one thread, and only
 * vkQueueSubmit. */
#include "tests/layers/disguise.h"

enum family {
    GRAPHICS,
    COMPUTE,
    TRANSFER,
    VIDEO,
    FAMILY_COUNT
};

/* A queue's handle points to one of these, which the loader fills in. */
static void *dispatch_tables[FAMILY_COUNT];
static VkQueue real_queue;

/* The family of each pool and command buffer, the newest last. */
static struct {
    uint64_t handle;
    uint32_t family;
} owners[4096];
static size_t owner_count;

static void note_family(uint64_t handle, uint32_t family)
{
    if (owner_count == GG_COUNT(owners))
        refuse("so many command buffers");
    owners[owner_count].handle = handle;
    owners[owner_count++].family = family;
}

static uint32_t family_of(uint64_t handle)
{
    for (size_t i = owner_count; i-- > 0;) {
        if (owners[i].handle == handle)
            return owners[i].family;
    }
    refuse("an unknown handle");
}

void add_families(uint32_t *count, uint32_t room, VkQueueFamilyProperties *families)
{
    static const VkQueueFlags flags[FAMILY_COUNT] = {
        [COMPUTE] = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
        [TRANSFER] = VK_QUEUE_TRANSFER_BIT,
        [VIDEO] = 0x20, /* VK_QUEUE_VIDEO_DECODE_BIT_KHR */
    };
    *count = families ? GG_MIN(room, FAMILY_COUNT) : FAMILY_COUNT;
    for (uint32_t i = COMPUTE; families && i < *count; i++) {
        families[i] = families[GRAPHICS];
        families[i].queueFlags = flags[i];
        if (i == VIDEO)
            families[i].timestampValidBits = 0;
    }
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    DEVICE_CALL(GetDeviceQueue)(device, GRAPHICS, index, &real_queue);
    /* Layers further down find their state by this pointer. */
    dispatch_tables[family] = *(void **)real_queue = *(void **)device;
    *queue = (VkQueue)&dispatch_tables[family];
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
    VkCommandPoolCreateInfo plain = *info;
    plain.queueFamilyIndex = GRAPHICS;
    const VkResult result = DEVICE_CALL(CreateCommandPool)(device, &plain, allocator, made);
    note_family((uint64_t)*made, info->queueFamilyIndex);
    return result;
}

static VkResult allocate(VkDevice device, const VkCommandBufferAllocateInfo *info,
                         VkCommandBuffer *made)
{
    const VkResult result = DEVICE_CALL(AllocateCommandBuffers)(device, info, made);
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        note_family((uintptr_t)made[i], family_of((uint64_t)info->commandPool));
    return result;
}

static void begin_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                       VkSubpassContents contents)
{
    if (family_of((uintptr_t)commands) != GRAPHICS)
        refuse("a render pass on a queue without graphics");
    DEVICE_CALL(CmdBeginRenderPass)(commands, info, contents);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    const uint32_t family = (uint32_t)((void **)queue - dispatch_tables);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < batches[i].commandBufferCount; k++) {
            if (family_of((uintptr_t)batches[i].pCommandBuffers[k]) != family)
                refuse("another family's command buffer");
        }
    }
    if (family == COMPUTE && disguised_as("compute-stalls"))
        return VK_SUCCESS;
    return DEVICE_CALL(QueueSubmit)(real_queue, count, batches, fence);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    static unsigned presents;
    const unsigned number = presents++;
    (void)queue;
    const VkResult result = DEVICE_CALL(QueuePresentKHR)(real_queue, info);
    if (!disguised_as("present-errors") || (number != 3 && number != 5))
        return result;
    return info->pResults[info->swapchainCount - 1] =
               number == 3 ? VK_ERROR_OUT_OF_DATE_KHR : VK_SUBOPTIMAL_KHR;
}

static void notify_out_of_band(VkQueue queue, const VkOutOfBandQueueTypeInfoNV *info)
{
    (void)queue;
    (void)info;
}

const struct gg_vulkan_hook queue_hooks[] = {
    GG_HOOK(GetDeviceQueue, get_queue),
    GG_HOOK(CreateCommandPool, create_pool),
    GG_HOOK(AllocateCommandBuffers, allocate),
    GG_HOOK(CmdBeginRenderPass, begin_pass),
    GG_HOOK(QueueSubmit, submit),
    GG_HOOK(QueuePresentKHR, present),
    GG_HOOK(QueueNotifyOutOfBandNV, notify_out_of_band),
    {0},
};

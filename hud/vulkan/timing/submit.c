/* Puts our command buffers around those of each batch. Semaphores and fences stay as they are. */
#include "hud/common/frame.h"
#include "hud/vulkan/chain.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/queries/readback.h"

#include <stdlib.h>
#include <string.h>

enum {
    ADDED_LIMIT = 3 /* command buffers that we add to a batch */
};

/* A batch's list of command buffers, which vkQueueSubmit and vkQueueSubmit2 spell differently. */
struct list {
    const void *items;
    uint32_t count;
};

struct dialect {
    size_t batch_size, item_size;
    size_t handle_offset; /* in an item */
    struct list (*get_list)(const void *batch);
    void (*set_list)(void *batch, struct list list);
    void (*set_item)(void *item, VkCommandBuffer commands);
    bool (*takes_ours)(const void *batch);
};

static struct list get_list1(const void *batch)
{
    const VkSubmitInfo *info = batch;
    return (struct list){info->pCommandBuffers, info->commandBufferCount};
}

static void set_list1(void *batch, struct list list)
{
    VkSubmitInfo *info = batch;
    info->pCommandBuffers = list.items;
    info->commandBufferCount = list.count;
}

static void set_item1(void *item, VkCommandBuffer commands)
{
    *(VkCommandBuffer *)item = commands;
}

static bool takes_ours1(const void *batch)
{
    const VkProtectedSubmitInfo *protection = gg_find_in_chain(
        ((const VkSubmitInfo *)batch)->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return !(protection && protection->protectedSubmit);
}

static struct list get_list2(const void *batch)
{
    const VkSubmitInfo2 *info = batch;
    return (struct list){info->pCommandBufferInfos, info->commandBufferInfoCount};
}

static void set_list2(void *batch, struct list list)
{
    VkSubmitInfo2 *info = batch;
    info->pCommandBufferInfos = list.items;
    info->commandBufferInfoCount = list.count;
}

static void set_item2(void *item, VkCommandBuffer commands)
{
    *(VkCommandBufferSubmitInfo *)item = (VkCommandBufferSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands};
}

static bool takes_ours2(const void *batch)
{
    return !(((const VkSubmitInfo2 *)batch)->flags & VK_SUBMIT_PROTECTED_BIT);
}

static const struct dialect submit1 = {
    sizeof(VkSubmitInfo), sizeof(VkCommandBuffer), 0, get_list1, set_list1, set_item1, takes_ours1};
static const struct dialect submit2 = {sizeof(VkSubmitInfo2),
                                       sizeof(VkCommandBufferSubmitInfo),
                                       offsetof(VkCommandBufferSubmitInfo, commandBuffer),
                                       get_list2,
                                       set_list2,
                                       set_item2,
                                       takes_ours2};

/* A device group's structure has a mask for each command buffer, and none for ours. It says nothing
 * on one GPU, the only kind of device that we time, so it is left out. */
static const VkBaseInStructure *find_device_group(const void *batch)
{
    return gg_find_in_chain(((const VkBaseInStructure *)batch)->pNext,
                            VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static size_t room_for_chain(const void *batch)
{
    const void *group = find_device_group(batch);
    return group ? gg_chain_room(((const VkBaseInStructure *)batch)->pNext, group) : 0;
}

static void remove_device_group(VkBaseInStructure *batch, void *room)
{
    const VkBaseInStructure *group = find_device_group(batch);
    if (group)
        batch->pNext = gg_chain_splice(room, batch->pNext, group, group->pNext);
}

static void note_untimed_batch(const struct gg_queue *queue)
{
    if (!queue->side)
        gg_frame_add_untimed_work();
}

static bool reserve_scratch(struct gg_queue *queue, const struct dialect *dialect,
                            const char *batches, uint32_t count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *batch = batches + i * dialect->batch_size;
        const size_t chain_room = room_for_chain(batch);
        size += dialect->batch_size + (chain_room == GG_CHAIN_UNKNOWN ? 0 : chain_room) +
                (dialect->get_list(batch).count + ADDED_LIMIT) * dialect->item_size;
    }
    if (size > queue->scratch_size) {
        free(queue->scratch);
        size = GG_MAX(2 * size, 4096);
        queue->scratch = malloc(size);
        queue->scratch_size = queue->scratch ? size : 0;
    }
    return queue->scratch;
}

static struct gg_buffers buffers_of(const struct dialect *dialect, const void *batch)
{
    const struct list list = dialect->get_list(batch);
    return (struct gg_buffers){list.items, dialect->item_size, dialect->handle_offset, list.count};
}

/* Writes the batch's new chain and list at `items`, and returns where they end. */
static char *amend_batch(struct gg_queue *queue, const struct dialect *dialect, void *batch,
                         char *items, uint64_t submit_ns)
{
    const struct list list = dialect->get_list(batch);
    if (!list.count)
        return items;
    const size_t chain_room = room_for_chain(batch);
    struct gg_stamp_slot *slot =
        dialect->takes_ours(batch) && chain_room != GG_CHAIN_UNKNOWN
            ? gg_stamps_claim(queue, submit_ns, queue->side ? GG_BATCH_SIDE_QUEUE : 0)
            : NULL;
    if (!slot) {
        note_untimed_batch(queue);
        return items;
    }
    remove_device_group(batch, items);
    items += chain_room;
    VkCommandBuffer reading = queue->device->queries && !queue->side
                                  ? gg_job_start(queue, slot, buffers_of(dialect, batch))
                                  : NULL;
    const size_t size = dialect->item_size;
    uint32_t count = 1 + list.count;
    dialect->set_item(items, slot->first);
    memcpy(items + size, list.items, list.count * size);
    if (reading)
        dialect->set_item(items + count++ * size, reading);
    dialect->set_item(items + count++ * size, slot->last);
    dialect->set_list(batch, (struct list){items, count});
    return items + count * size;
}

/* Replaces `batches` by our copy. Returns the queue, locked, or NULL to leave the submit alone. */
static struct gg_queue *begin_submit(const struct gg_device_state *device, VkQueue handle,
                                     const struct dialect *dialect, const void **batches,
                                     uint32_t count)
{
    /* Queries that are in the game's commands need this even after the monitor has gone. */
    for (uint32_t i = 0; device->queries && i < count; i++)
        gg_command_recordings_prepare(
            device->queries, buffers_of(dialect, (const char *)*batches + i * dialect->batch_size));
    if (!count || !gg_link_shared() || !gg_frame_counts_device(device->description_id))
        return NULL;
    const uint64_t submit_ns = gg_clock_ns();
    struct gg_queue *queue = gg_device_find_queue(device, handle);
    if (!queue) {
        gg_frame_add_untimed_work();
        return NULL;
    }
    pthread_mutex_lock(&queue->lock);
    if (reserve_scratch(queue, dialect, *batches, count)) {
        char *copy = memcpy(queue->scratch, *batches, count * dialect->batch_size);
        char *items = copy + count * dialect->batch_size;
        for (uint32_t i = 0; i < count; i++)
            items = amend_batch(queue, dialect, copy + i * dialect->batch_size, items, submit_ns);
        *batches = copy;
    } else {
        note_untimed_batch(queue);
    }
    gg_frame_add_overhead(submit_ns);
    return queue;
}

static VkResult end_submit(struct gg_queue *queue, VkResult result)
{
    if (queue) {
        const uint64_t returned_ns = gg_clock_ns();
        gg_stamps_submitted(queue, result);
        pthread_mutex_unlock(&queue->lock);
        gg_frame_add_overhead(returned_ns);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit(VkQueue handle, uint32_t count,
                                                   const VkSubmitInfo *given, VkFence fence)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const void *batches = given;
    struct gg_queue *queue = begin_submit(device, handle, &submit1, &batches, count);
    return end_submit(queue, device->vk.QueueSubmit(handle, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2(VkQueue handle, uint32_t count,
                                                    const VkSubmitInfo2 *given, VkFence fence)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const void *batches = given;
    struct gg_queue *queue = begin_submit(device, handle, &submit2, &batches, count);
    return end_submit(queue, device->vk.QueueSubmit2(handle, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2_khr(VkQueue handle, uint32_t count,
                                                        const VkSubmitInfo2 *given, VkFence fence)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const void *batches = given;
    struct gg_queue *queue = begin_submit(device, handle, &submit2, &batches, count);
    return end_submit(queue, device->vk.QueueSubmit2KHR(handle, count, batches, fence));
}

/* A game that is about to pause or exit waits for the device, and may not present again. */
static VKAPI_ATTR VkResult VKAPI_CALL device_wait_idle(VkDevice handle)
{
    const VkResult result = gg_device_of(handle)->vk.DeviceWaitIdle(handle);
    gg_devices_collect();
    return result;
}

const struct gg_vulkan_hook gg_submit_hooks[] = {
    GG_HOOK(QueueSubmit, queue_submit),
    GG_HOOK(QueueSubmit2, queue_submit2),
    GG_HOOK(QueueSubmit2KHR, queue_submit2_khr),
    GG_HOOK(DeviceWaitIdle, device_wait_idle),
    {0},
};

/* The vkQueueSubmit hooks: put our command buffers around the game's in each batch. Semaphores and
 * fences are unchanged. */
#include "hud/common/frame.h"
#include "hud/vulkan/chain.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/queries/readback.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ADDED_BUFFERS = 3 /* that we add to a batch, besides the resets for each of the game's */
};

/* A batch's command buffers. The item type differs between vkQueueSubmit and vkQueueSubmit2. */
struct buffer_list {
    const void *items;
    uint32_t count;
};

struct submit_api {
    size_t batch_size, item_size;
    size_t handle_offset; /* in an item */
    struct buffer_list (*get_list)(const void *batch);
    void (*set_list)(void *batch, struct buffer_list list);
    void (*set_item)(void *item, VkCommandBuffer commands);
    bool (*accepts_timestamps)(const void *batch);
};

static struct buffer_list get_list1(const void *batch)
{
    const VkSubmitInfo *info = batch;
    return (struct buffer_list){info->pCommandBuffers, info->commandBufferCount};
}

static void set_list1(void *batch, struct buffer_list list)
{
    VkSubmitInfo *info = batch;
    info->pCommandBuffers = list.items;
    info->commandBufferCount = list.count;
}

static void set_item1(void *item, VkCommandBuffer commands)
{
    *(VkCommandBuffer *)item = commands;
}

static bool accepts_timestamps1(const void *batch)
{
    const VkProtectedSubmitInfo *protection = gg_find_in_chain(
        ((const VkSubmitInfo *)batch)->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return !(protection && protection->protectedSubmit);
}

static struct buffer_list get_list2(const void *batch)
{
    const VkSubmitInfo2 *info = batch;
    return (struct buffer_list){info->pCommandBufferInfos, info->commandBufferInfoCount};
}

static void set_list2(void *batch, struct buffer_list list)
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

static bool accepts_timestamps2(const void *batch)
{
    return !(((const VkSubmitInfo2 *)batch)->flags & VK_SUBMIT_PROTECTED_BIT);
}

static const struct submit_api submit1 = {
    sizeof(VkSubmitInfo), sizeof(VkCommandBuffer), 0, get_list1, set_list1, set_item1,
    accepts_timestamps1};
static const struct submit_api submit2 = {sizeof(VkSubmitInfo2),
                                          sizeof(VkCommandBufferSubmitInfo),
                                          offsetof(VkCommandBufferSubmitInfo, commandBuffer),
                                          get_list2,
                                          set_list2,
                                          set_item2,
                                          accepts_timestamps2};

/* VkDeviceGroupSubmitInfo has a device mask for each of the game's command buffers, and none for
 * ours. We time only single-GPU devices, where it has no effect, so we remove it from the chain. */
static const VkBaseInStructure *find_device_group(const void *batch)
{
    return gg_find_in_chain(((const VkBaseInStructure *)batch)->pNext,
                            VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static size_t chain_prefix_size(const void *batch)
{
    const void *group = find_device_group(batch);
    return group ? gg_chain_prefix_size(((const VkBaseInStructure *)batch)->pNext, group) : 0;
}

static void remove_device_group(VkBaseInStructure *batch, void *storage)
{
    const VkBaseInStructure *group = find_device_group(batch);
    if (group)
        batch->pNext = gg_chain_splice(storage, batch->pNext, group, group->pNext);
}

static void note_untimed_batch(const struct gg_queue *queue)
{
    if (!queue->is_side_queue)
        gg_frame_add_untimed_work();
}

static bool reserve_scratch(struct gg_queue *queue, const struct submit_api *api,
                            const char *batches, uint32_t count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *batch = batches + i * api->batch_size;
        const size_t prefix_size = chain_prefix_size(batch);
        size += api->batch_size + (prefix_size == GG_CHAIN_UNKNOWN ? 0 : prefix_size) +
                ((1 + GG_MAX_RESETS) * (size_t)api->get_list(batch).count + MAX_ADDED_BUFFERS) *
                    api->item_size;
    }
    if (size > queue->scratch_size) {
        free(queue->scratch);
        size = GG_MAX(2 * size, 4096);
        queue->scratch = malloc(size);
        queue->scratch_size = queue->scratch ? size : 0;
    }
    return queue->scratch;
}

static struct gg_batch_buffers buffers_of(const struct submit_api *api, const void *batch)
{
    const struct buffer_list list = api->get_list(batch);
    return (struct gg_batch_buffers){list.items, api->item_size, api->handle_offset, list.count};
}

/* This and the next return how many items they wrote. */
static uint32_t add_resets(const struct submit_api *api, struct gg_resets resets, char *items)
{
    for (uint32_t i = 0; i < resets.count; i++)
        api->set_item(items + i * api->item_size, resets.items[i]);
    return resets.count;
}

static uint32_t copy_buffers(struct gg_queries *queries, const struct submit_api *api,
                             struct gg_batch_buffers buffers, char *items)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < buffers.count; i++) {
        count += add_resets(api, gg_batch_resets(queries, buffers, i, GG_RESET_BEFORE_BUFFER),
                            items + count * api->item_size);
        memcpy(items + count++ * api->item_size, buffers.items + i * buffers.stride,
               api->item_size);
    }
    return count;
}

/* Writes the batch's new pNext chain and command buffer array at `items`, and returns their end. */
static char *instrument_batch(struct gg_queue *queue, const struct submit_api *api, void *batch,
                              char *items, uint64_t submit_ns, bool is_timed)
{
    const struct gg_batch_buffers buffers = buffers_of(api, batch);
    if (!buffers.count)
        return items;
    const size_t prefix_size = chain_prefix_size(batch);
    const bool can_add = api->accepts_timestamps(batch) && prefix_size != GG_CHAIN_UNKNOWN;
    struct gg_timestamp_slot *slot =
        can_add && is_timed
            ? gg_timestamps_claim(queue, submit_ns, queue->is_side_queue ? GG_BATCH_SIDE_QUEUE : 0)
            : NULL;
    if (is_timed && !slot)
        note_untimed_batch(queue);
    struct gg_queries *queries = queue->device->queries;
    if (!can_add)
        gg_batch_submit_resets(queries, queue->handle, buffers);
    if (!slot && !(can_add && queries))
        return items;
    remove_device_group(batch, items);
    items += prefix_size;
    VkCommandBuffer readback =
        slot && queries && !queue->is_side_queue ? gg_readback_start(queue, slot, buffers) : NULL;
    const size_t size = api->item_size;
    uint32_t count = 0;
    for (uint32_t i = 0; queries && i < buffers.count; i++)
        count += add_resets(api, gg_batch_resets(queries, buffers, i, GG_RESET_BEFORE_BATCH),
                            items + count * size);
    if (slot)
        api->set_item(items + count++ * size, slot->first);
    count += copy_buffers(queries, api, buffers, items + count * size);
    if (readback)
        api->set_item(items + count++ * size, readback);
    if (slot)
        api->set_item(items + count++ * size, slot->last);
    api->set_list(batch, (struct buffer_list){items, count});
    return items + count * size;
}

static void submit_resets(const struct gg_device_state *device, VkQueue queue,
                          const struct submit_api *api, const char *batches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        gg_batch_submit_resets(device->queries, queue,
                               buffers_of(api, batches + i * api->batch_size));
}

/* Replaces `*batches` by an instrumented copy. Returns the queue, locked, or NULL if the submit is
 * passed on unchanged. */
static struct gg_queue *begin_submit(const struct gg_device_state *device, VkQueue handle,
                                     const struct submit_api *api, const void **batches,
                                     uint32_t count)
{
    /* Queries already recorded in the game's buffers need this even after the monitor has gone. */
    bool needs_reset = false;
    const uint64_t submit = device->queries ? ++device->queries->submits : 0;
    for (uint32_t i = 0; device->queries && i < count; i++)
        needs_reset |=
            gg_batch_prepare(device->queries, handle, submit,
                             buffers_of(api, (const char *)*batches + i * api->batch_size));
    const bool is_timed =
        count && gg_link_shared() && gg_frame_counts_device(device->description_id);
    if (!is_timed && !needs_reset)
        return NULL;
    const uint64_t submit_ns = gg_clock_ns();
    struct gg_queue *queue = gg_device_find_queue(device, handle);
    if (!queue) {
        submit_resets(device, handle, api, *batches, count);
        gg_frame_add_untimed_work();
        return NULL;
    }
    pthread_mutex_lock(&queue->lock);
    if (reserve_scratch(queue, api, *batches, count)) {
        char *copy = memcpy(queue->scratch, *batches, count * api->batch_size);
        char *items = copy + count * api->batch_size;
        for (uint32_t i = 0; i < count; i++)
            items = instrument_batch(queue, api, copy + i * api->batch_size, items, submit_ns,
                                     is_timed);
        *batches = copy;
    } else {
        submit_resets(device, handle, api, *batches, count);
        note_untimed_batch(queue);
    }
    gg_frame_add_overhead(submit_ns);
    return queue;
}

static VkResult end_submit(struct gg_queue *queue, VkResult result)
{
    if (queue) {
        const uint64_t returned_ns = gg_clock_ns();
        gg_timestamps_submitted(queue, result);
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

/* Collect results here too: a game that is about to pause or exit may not present again. */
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

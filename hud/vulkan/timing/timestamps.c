#include "hud/vulkan/timing/timestamps.h"

#include "hud/common/capture.h"
#include "hud/common/frame.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/queries/readback.h"

#include <stdlib.h>

/* A batch that is this far behind the presents, in both frames and time, is waiting for something
 * that the game has yet to signal. It is reported as lost, so that later frames need not wait. */
#define OVERDUE_FRAMES 16
#define OVERDUE_TIMEOUT_NS (100 * GG_MILLISECOND)

enum {
    BLOCK_SLOTS = 32,
    MAX_BLOCKS = 128,
    INITIAL_BLOCKS = 2, /* one is in use while the other's results are pending */
};

struct block_slot {
    struct gg_timestamp_slot base;
    uint64_t submit_ns;
    uint32_t thread, flags;
};

struct copied_timestamps {
    uint64_t ticks[2];
    _Atomic uint32_t done;
    uint32_t padding;
};

struct timestamp_result {
    uint64_t ticks, available;
};

struct gg_timestamp_block {
    struct gg_timestamp_block *next;
    VkQueryPool queries;
    struct gg_host_buffer copies;
    /* Submitted after the last slot: only a fence proves that command buffers may be reused. */
    VkFence fence;
    bool fenced;
    /* For GG_TIMESTAMPS_READ_AFTER_GPU_RESET. Results are stale until `reset_fence` signals. */
    VkCommandBuffer reset;
    VkFence reset_fence;
    bool resetting;
    uint32_t claimed, submitted, sent;
    struct block_slot slots[BLOCK_SLOTS];
};

void gg_timestamps_init(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    const bool software = device->physical.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!queue->properties.timestampValidBits)
        return;
    if (device->vk.ResetQueryPool && !software)
        queue->timestamps.method = GG_TIMESTAMPS_READ;
    else if (!queue->is_side_queue) /* a transfer queue cannot reset queries */
        queue->timestamps.method =
            software ? GG_TIMESTAMPS_COPIED : GG_TIMESTAMPS_READ_AFTER_GPU_RESET;
}

static void destroy_blocks(const struct gg_device_state *device, struct gg_timestamp_block *block)
{
    while (block) {
        struct gg_timestamp_block *next = block->next;
        device->vk.DestroyQueryPool(device->handle, block->queries, NULL);
        device->vk.DestroyFence(device->handle, block->fence, NULL);
        device->vk.DestroyFence(device->handle, block->reset_fence, NULL);
        gg_host_buffer_finish(&block->copies, device);
        for (size_t i = 0; i < BLOCK_SLOTS; i++)
            gg_readback_destroy(block->slots[i].base.readback);
        free(block);
        block = next;
    }
}

static bool record_slot(const struct gg_queue *queue, struct gg_timestamp_block *block,
                        uint32_t index)
{
    const struct gg_device_state *device = queue->device;
    const struct gg_device_calls *vk = &device->vk;
    const bool copied = queue->timestamps.method == GG_TIMESTAMPS_COPIED;
    /* At TOP_OF_PIPE, the first timestamp would include the end of the previous batch. */
    const VkPipelineStageFlagBits stage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    struct gg_timestamp_slot *slot = &block->slots[index].base;

    if (!(slot->first = gg_start_commands(device, queue->timestamps.pool, 0)))
        return false;
    if (copied)
        vk->CmdResetQueryPool(slot->first, block->queries, 2 * index, 1);
    vk->CmdWriteTimestamp(slot->first, stage, block->queries, 2 * index);
    if (copied) {
        /* lavapipe takes a timestamp only at its next flush. A dispatch does not flush, but a
         * barrier does unless it is the last command. On hardware this barrier is a no-op. */
        vk->CmdPipelineBarrier(slot->first, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stage, 0, 0, NULL, 0,
                               NULL, 0, NULL);
        vk->CmdResetQueryPool(slot->first, block->queries, 2 * index + 1, 1);
    }
    if (vk->EndCommandBuffer(slot->first) != VK_SUCCESS ||
        !(slot->last =
              gg_start_commands(device, queue->timestamps.pool, device->physical.trailing_usage)))
        return false;

    vk->CmdWriteTimestamp(slot->last, stage, block->queries, 2 * index + 1);
    if (copied) {
        const VkDeviceSize offset = index * sizeof(struct copied_timestamps);
        vk->CmdCopyQueryPoolResults(slot->last, block->queries, 2 * index, 2, block->copies.handle,
                                    offset, sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        gg_record_transfer_barrier(device, slot->last);
        vk->CmdFillBuffer(slot->last, block->copies.handle,
                          offset + offsetof(struct copied_timestamps, done), sizeof(uint32_t), 1);
        gg_record_transfer_barrier(device, slot->last);
    }
    return vk->EndCommandBuffer(slot->last) == VK_SUCCESS;
}

static bool record_reset(const struct gg_queue *queue, struct gg_timestamp_block *block)
{
    const struct gg_device_state *device = queue->device;
    if (!(block->reset_fence = gg_create_fence(device)) ||
        !(block->reset = gg_start_commands(device, queue->timestamps.pool, 0)))
        return false;
    device->vk.CmdResetQueryPool(block->reset, block->queries, 0, 2 * BLOCK_SLOTS);
    return device->vk.EndCommandBuffer(block->reset) == VK_SUCCESS;
}

static bool submit_reset(const struct gg_queue *queue, struct gg_timestamp_block *block)
{
    const struct gg_device_state *device = queue->device;
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &block->reset};
    block->resetting =
        device->vk.ResetFences(device->handle, 1, &block->reset_fence) == VK_SUCCESS &&
        device->vk.QueueSubmit(queue->handle, 1, &batch, block->reset_fence) == VK_SUCCESS;
    return block->resetting;
}

static void add_to_spares(struct gg_queue *queue, struct gg_timestamp_block *block)
{
    const struct gg_device_state *device = queue->device;
    if (queue->timestamps.method == GG_TIMESTAMPS_COPIED)
        memset(block->copies.bytes, 0, (size_t)block->copies.size);
    else if (queue->timestamps.method == GG_TIMESTAMPS_READ)
        device->vk.ResetQueryPool(device->handle, block->queries, 0, 2 * BLOCK_SLOTS);
    block->claimed = block->submitted = block->sent = 0;
    block->fenced = false;
    block->next = queue->timestamps.spare;
    queue->timestamps.spare = block;
}

static void add_block(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    struct gg_timestamps *timestamps = &queue->timestamps;
    struct gg_timestamp_block *block = calloc(1, sizeof *block);
    if (!timestamps->pool)
        timestamps->pool = gg_create_command_pool(device, queue->family, 0);
    bool created =
        block && (block->fence = gg_create_fence(device)) &&
        (block->queries =
             gg_create_query_pool(device, VK_QUERY_TYPE_TIMESTAMP, 2 * BLOCK_SLOTS, 0)) &&
        (timestamps->method != GG_TIMESTAMPS_READ_AFTER_GPU_RESET || record_reset(queue, block)) &&
        (timestamps->method != GG_TIMESTAMPS_COPIED ||
         gg_host_buffer_init(&block->copies, device, BLOCK_SLOTS * sizeof(struct copied_timestamps),
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    for (uint32_t i = 0; created && i < BLOCK_SLOTS; i++)
        created = record_slot(queue, block, i);
    /* After a failure, create no more blocks, and leave the remaining memory to the game. */
    timestamps->block_count = created ? timestamps->block_count + 1 : MAX_BLOCKS;
    if (created)
        add_to_spares(queue, block);
    else
        destroy_blocks(device, block);
}

/* VK_NOT_READY until the batch has finished. */
static VkResult read_slot(const struct gg_queue *queue, struct gg_timestamp_block *block,
                          uint32_t index, uint64_t ticks[2])
{
    const struct gg_device_state *device = queue->device;
    if (queue->timestamps.method == GG_TIMESTAMPS_COPIED) {
        const struct copied_timestamps *copy =
            (struct copied_timestamps *)block->copies.bytes + index;
        if (!copy->done)
            return VK_NOT_READY;
        memcpy(ticks, copy->ticks, sizeof copy->ticks);
        return VK_SUCCESS;
    }
    if (block->resetting) {
        const VkResult reset = device->vk.GetFenceStatus(device->handle, block->reset_fence);
        if (reset != VK_SUCCESS)
            return reset;
        block->resetting = false;
    }
    struct timestamp_result read[2] = {{0}};
    VkResult result = device->vk.GetQueryPoolResults(
        device->handle, block->queries, 2 * index, 2, sizeof read, read, sizeof *read,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    ticks[0] = read[0].ticks;
    ticks[1] = read[1].ticks;
    return result < 0 ? result : read[0].available && read[1].available ? VK_SUCCESS : VK_NOT_READY;
}

static bool is_overdue(const struct block_slot *slot)
{
    return gg_frame_number() - slot->base.frame > OVERDUE_FRAMES &&
           gg_clock_ns() - slot->submit_ns > OVERDUE_TIMEOUT_NS;
}

static bool send_slot(struct gg_queue *queue, struct gg_timestamp_block *block, uint32_t index)
{
    const struct block_slot *slot = &block->slots[index];
    uint64_t ticks[2];
    VkResult result =
        slot->flags & GG_BATCH_LOST ? VK_ERROR_UNKNOWN : read_slot(queue, block, index, ticks);
    if (result == VK_SUCCESS && !gg_readback_is_ready(slot->base.readback))
        result = VK_NOT_READY;
    if (result == VK_NOT_READY && !is_overdue(slot))
        return false;
    struct gg_gpu_interval interval;
    const bool known = result == VK_SUCCESS &&
                       gg_clock_convert(queue->device, queue->properties.timestampValidBits,
                                        slot->submit_ns, ticks[0], ticks[1], &interval);
    const struct gg_batch batch = {.submit_ns = slot->submit_ns,
                                   .begin_ns = known ? interval.begin_ns : 0,
                                   .end_ns = known ? interval.end_ns : 0,
                                   .queue = queue->family << 16 | queue->index,
                                   .flags = slot->flags | (known ? 0 : GG_BATCH_LOST)};
    if (slot->base.readback)
        gg_readback_send(slot->base.readback, slot->thread, &batch);
    if (slot->base.slowed_by_capture)
        gg_capture_end_work();
    gg_frame_send_batch(slot->base.frame, slot->thread, &batch);
    return true;
}

void gg_timestamps_collect(struct gg_queue *queue)
{
    for (struct gg_timestamp_block *block = queue->timestamps.oldest; block; block = block->next) {
        for (; block->sent < block->submitted; block->sent++) {
            if (!send_slot(queue, block, block->sent))
                return;
        }
    }
}

static void recycle_blocks(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    struct gg_timestamps *timestamps = &queue->timestamps;
    gg_timestamps_collect(queue);
    for (struct gg_timestamp_block *block; (block = timestamps->oldest);) {
        if (block->sent < BLOCK_SLOTS || !block->fenced ||
            device->vk.GetFenceStatus(device->handle, block->fence) != VK_SUCCESS ||
            device->vk.ResetFences(device->handle, 1, &block->fence) != VK_SUCCESS)
            return;
        timestamps->oldest = block->next;
        if (!timestamps->oldest)
            timestamps->newest = NULL;
        add_to_spares(queue, block);
    }
}

static struct gg_timestamp_block *block_with_room(struct gg_queue *queue)
{
    struct gg_timestamps *timestamps = &queue->timestamps;
    if (timestamps->newest && timestamps->newest->claimed < BLOCK_SLOTS)
        return timestamps->newest;
    recycle_blocks(queue);
    while (timestamps->block_count < (timestamps->spare ? INITIAL_BLOCKS : MAX_BLOCKS))
        add_block(queue);
    struct gg_timestamp_block *block = timestamps->spare;
    if (!block || (block->reset && !submit_reset(queue, block)))
        return NULL;
    timestamps->spare = block->next;
    block->next = NULL;
    *(timestamps->newest ? &timestamps->newest->next : &timestamps->oldest) = block;
    return timestamps->newest = block;
}

struct gg_timestamp_slot *gg_timestamps_claim(struct gg_queue *queue, uint64_t submit_ns,
                                              uint32_t flags)
{
    struct gg_timestamp_block *block =
        queue->timestamps.method == GG_TIMESTAMPS_NONE ? NULL : block_with_room(queue);
    if (!block)
        return NULL;
    struct block_slot *slot = &block->slots[block->claimed++];
    slot->submit_ns = submit_ns;
    if (flags & GG_BATCH_HUD)
        slot->base.frame = gg_frame_number() - 1;
    else
        slot->base.frame = flags & GG_BATCH_SIDE_QUEUE ? gg_frame_number() : gg_frame_add_batch();
    slot->base.slowed_by_capture = false;
    slot->thread = gg_thread_id();
    slot->flags = flags;
    return &slot->base;
}

void gg_timestamps_submitted(struct gg_queue *queue, VkResult result)
{
    for (struct gg_timestamp_block *block = queue->timestamps.oldest; block; block = block->next) {
        for (; block->submitted < block->claimed; block->submitted++) {
            if (result != VK_SUCCESS)
                block->slots[block->submitted].flags |= GG_BATCH_LOST;
            else
                gg_readback_submitted(block->slots[block->submitted].base.readback);
        }
        if (block->submitted == BLOCK_SLOTS && !block->fenced && result == VK_SUCCESS)
            block->fenced =
                queue->device->vk.QueueSubmit(queue->handle, 0, NULL, block->fence) == VK_SUCCESS;
    }
}

void gg_timestamps_finish(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    gg_timestamps_collect(queue);
    /* The queue is idle, so any batch that is still unfinished was lost with the device. */
    for (struct gg_timestamp_block *block = queue->timestamps.oldest; block; block = block->next) {
        for (uint32_t i = block->sent; i < block->submitted; i++)
            block->slots[i].flags |= GG_BATCH_LOST;
    }
    gg_timestamps_collect(queue);
    device->vk.DestroyCommandPool(device->handle, queue->timestamps.pool, NULL);
    destroy_blocks(device, queue->timestamps.oldest);
    destroy_blocks(device, queue->timestamps.spare);
}

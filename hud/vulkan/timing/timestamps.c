#include "hud/vulkan/timing/timestamps.h"

#include "hud/common/frame.h"
#include "hud/vulkan/capture/capture.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/queries/readback.h"

#include <stdlib.h>

/* A batch that is this far behind the presents, in both frames and time, waits for something that
 * the game has yet to signal. It is reported as lost, so that later frames need not wait for it. */
#define OVERDUE_FRAMES 16
#define OVERDUE_NS (100 * GG_MILLISECOND)

enum {
    BLOCK_SLOTS = 32,
    BLOCK_LIMIT = 128,
    FIRST_BLOCKS = 2, /* one fills while the other drains */
};

struct slot {
    struct gg_stamp_slot lent;
    uint64_t submit_ns;
    uint32_t thread, flags;
};

struct copied_stamps {
    uint64_t ticks[2];
    _Atomic uint32_t done;
    uint32_t padding;
};

struct read_stamp {
    uint64_t ticks, available;
};

struct gg_stamp_block {
    struct gg_stamp_block *next;
    VkQueryPool queries;
    struct gg_host_buffer copies;
    /* Submitted after the last slot: only a fence proves that command buffers may be used again. */
    VkFence fence;
    bool fenced;
    /* With GG_STAMPS_READ_AFTER_GPU_RESET. Until the fence signals, the queries hold old results.
     */
    VkCommandBuffer reset;
    VkFence reset_fence;
    bool resetting;
    uint32_t claimed, submitted, sent;
    struct slot slots[BLOCK_SLOTS];
};

void gg_stamps_init(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    const bool software = device->physical.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!queue->abilities.timestampValidBits)
        return;
    if (device->vk.ResetQueryPool && !software)
        queue->stamps.method = GG_STAMPS_READ;
    else if (!queue->side) /* a transfer queue cannot reset queries */
        queue->stamps.method = software ? GG_STAMPS_COPIED : GG_STAMPS_READ_AFTER_GPU_RESET;
}

static void destroy_blocks(const struct gg_device_state *device, struct gg_stamp_block *block)
{
    while (block) {
        struct gg_stamp_block *next = block->next;
        device->vk.DestroyQueryPool(device->handle, block->queries, NULL);
        device->vk.DestroyFence(device->handle, block->fence, NULL);
        device->vk.DestroyFence(device->handle, block->reset_fence, NULL);
        gg_host_buffer_finish(&block->copies, device);
        for (size_t i = 0; i < BLOCK_SLOTS; i++)
            gg_job_destroy(block->slots[i].lent.job);
        free(block);
        block = next;
    }
}

static bool record_slot(const struct gg_queue *queue, struct gg_stamp_block *block, uint32_t index)
{
    const struct gg_device_state *device = queue->device;
    const struct gg_device_calls *vk = &device->vk;
    const bool copied = queue->stamps.method == GG_STAMPS_COPIED;
    /* At the top of the pipe, the first stamp would count the tail of the batch before. */
    const VkPipelineStageFlagBits stage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    struct gg_stamp_slot *slot = &block->slots[index].lent;

    if (!(slot->first = gg_start_commands(device, queue->stamps.pool, 0)))
        return false;
    if (copied)
        vk->CmdResetQueryPool(slot->first, block->queries, 2 * index, 1);
    vk->CmdWriteTimestamp(slot->first, stage, block->queries, 2 * index);
    if (copied) {
        /* lavapipe takes a stamp only when it next flushes, which a dispatch does not make it do.
         * A barrier does, unless it comes last. On hardware this one orders nothing. */
        vk->CmdPipelineBarrier(slot->first, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stage, 0, 0, NULL, 0,
                               NULL, 0, NULL);
        vk->CmdResetQueryPool(slot->first, block->queries, 2 * index + 1, 1);
    }
    if (vk->EndCommandBuffer(slot->first) != VK_SUCCESS ||
        !(slot->last = gg_start_commands(device, queue->stamps.pool, 0)))
        return false;

    vk->CmdWriteTimestamp(slot->last, stage, block->queries, 2 * index + 1);
    if (copied) {
        const VkDeviceSize offset = index * sizeof(struct copied_stamps);
        vk->CmdCopyQueryPoolResults(slot->last, block->queries, 2 * index, 2, block->copies.handle,
                                    offset, sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        gg_record_transfer_barrier(device, slot->last);
        vk->CmdFillBuffer(slot->last, block->copies.handle,
                          offset + offsetof(struct copied_stamps, done), sizeof(uint32_t), 1);
        gg_record_transfer_barrier(device, slot->last);
    }
    return vk->EndCommandBuffer(slot->last) == VK_SUCCESS;
}

static bool record_reset(const struct gg_queue *queue, struct gg_stamp_block *block)
{
    const struct gg_device_state *device = queue->device;
    if (!(block->reset_fence = gg_create_fence(device)) ||
        !(block->reset = gg_start_commands(device, queue->stamps.pool, 0)))
        return false;
    device->vk.CmdResetQueryPool(block->reset, block->queries, 0, 2 * BLOCK_SLOTS);
    return device->vk.EndCommandBuffer(block->reset) == VK_SUCCESS;
}

static bool submit_reset(const struct gg_queue *queue, struct gg_stamp_block *block)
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

static void make_spare(struct gg_queue *queue, struct gg_stamp_block *block)
{
    const struct gg_device_state *device = queue->device;
    if (queue->stamps.method == GG_STAMPS_COPIED)
        memset(block->copies.bytes, 0, (size_t)block->copies.size);
    else if (queue->stamps.method == GG_STAMPS_READ)
        device->vk.ResetQueryPool(device->handle, block->queries, 0, 2 * BLOCK_SLOTS);
    block->claimed = block->submitted = block->sent = 0;
    block->fenced = false;
    block->next = queue->stamps.spare;
    queue->stamps.spare = block;
}

static void add_block(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    struct gg_stamps *stamps = &queue->stamps;
    struct gg_stamp_block *block = calloc(1, sizeof *block);
    if (!stamps->pool)
        stamps->pool = gg_create_command_pool(device, queue->family, 0);
    bool made =
        block && (block->fence = gg_create_fence(device)) &&
        (block->queries = gg_create_queries(device, VK_QUERY_TYPE_TIMESTAMP, 2 * BLOCK_SLOTS, 0)) &&
        (stamps->method != GG_STAMPS_READ_AFTER_GPU_RESET || record_reset(queue, block)) &&
        (stamps->method != GG_STAMPS_COPIED ||
         gg_host_buffer_init(&block->copies, device, BLOCK_SLOTS * sizeof(struct copied_stamps),
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    for (uint32_t i = 0; made && i < BLOCK_SLOTS; i++)
        made = record_slot(queue, block, i);
    /* Memory is short: leave the rest of it to the game. */
    stamps->block_count = made ? stamps->block_count + 1 : BLOCK_LIMIT;
    if (made)
        make_spare(queue, block);
    else
        destroy_blocks(device, block);
}

/* VK_NOT_READY until the batch has finished. */
static VkResult read_slot(const struct gg_queue *queue, struct gg_stamp_block *block,
                          uint32_t index, uint64_t ticks[2])
{
    const struct gg_device_state *device = queue->device;
    if (queue->stamps.method == GG_STAMPS_COPIED) {
        const struct copied_stamps *copy = (struct copied_stamps *)block->copies.bytes + index;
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
    struct read_stamp read[2] = {{0}};
    VkResult result = device->vk.GetQueryPoolResults(
        device->handle, block->queries, 2 * index, 2, sizeof read, read, sizeof *read,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    ticks[0] = read[0].ticks;
    ticks[1] = read[1].ticks;
    return result < 0 ? result : read[0].available && read[1].available ? VK_SUCCESS : VK_NOT_READY;
}

static bool is_overdue(const struct slot *slot)
{
    return gg_frame_number() - slot->lent.frame > OVERDUE_FRAMES &&
           gg_clock_ns() - slot->submit_ns > OVERDUE_NS;
}

static bool send_slot(struct gg_queue *queue, struct gg_stamp_block *block, uint32_t index)
{
    const struct slot *slot = &block->slots[index];
    uint64_t ticks[2];
    VkResult result =
        slot->flags & GG_BATCH_LOST ? VK_ERROR_UNKNOWN : read_slot(queue, block, index, ticks);
    if (result == VK_NOT_READY && !is_overdue(slot))
        return false;
    struct gg_gpu_interval interval;
    const bool known =
        result == VK_SUCCESS && gg_clock_convert(queue->device, queue->abilities.timestampValidBits,
                                                 slot->submit_ns, ticks[0], ticks[1], &interval);
    const struct gg_batch batch = {.submit_ns = slot->submit_ns,
                                   .begin_ns = known ? interval.begin_ns : 0,
                                   .end_ns = known ? interval.end_ns : 0,
                                   .queue = queue->family << 16 | queue->index,
                                   .flags = slot->flags | (known ? 0 : GG_BATCH_LOST)};
    if (slot->lent.job)
        gg_job_send(slot->lent.job, slot->thread, &batch);
    if (slot->lent.slowed_by_capture)
        gg_capture_end_work();
    gg_frame_send_batch(slot->lent.frame, slot->thread, &batch);
    return true;
}

void gg_stamps_collect(struct gg_queue *queue)
{
    for (struct gg_stamp_block *block = queue->stamps.oldest; block; block = block->next) {
        for (; block->sent < block->submitted; block->sent++) {
            if (!send_slot(queue, block, block->sent))
                return;
        }
    }
}

static void recycle_blocks(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    struct gg_stamps *stamps = &queue->stamps;
    gg_stamps_collect(queue);
    for (struct gg_stamp_block *block; (block = stamps->oldest);) {
        if (block->sent < BLOCK_SLOTS || !block->fenced ||
            device->vk.GetFenceStatus(device->handle, block->fence) != VK_SUCCESS ||
            device->vk.ResetFences(device->handle, 1, &block->fence) != VK_SUCCESS)
            return;
        stamps->oldest = block->next;
        if (!stamps->oldest)
            stamps->newest = NULL;
        make_spare(queue, block);
    }
}

static struct gg_stamp_block *block_with_room(struct gg_queue *queue)
{
    struct gg_stamps *stamps = &queue->stamps;
    if (stamps->newest && stamps->newest->claimed < BLOCK_SLOTS)
        return stamps->newest;
    recycle_blocks(queue);
    while (stamps->block_count < (stamps->spare ? FIRST_BLOCKS : BLOCK_LIMIT))
        add_block(queue);
    struct gg_stamp_block *block = stamps->spare;
    if (!block || (block->reset && !submit_reset(queue, block)))
        return NULL;
    stamps->spare = block->next;
    block->next = NULL;
    *(stamps->newest ? &stamps->newest->next : &stamps->oldest) = block;
    return stamps->newest = block;
}

struct gg_stamp_slot *gg_stamps_claim(struct gg_queue *queue, uint64_t submit_ns, uint32_t flags)
{
    struct gg_stamp_block *block =
        queue->stamps.method == GG_STAMPS_NONE ? NULL : block_with_room(queue);
    if (!block)
        return NULL;
    struct slot *slot = &block->slots[block->claimed++];
    slot->submit_ns = submit_ns;
    if (flags & GG_BATCH_HUD)
        slot->lent.frame = gg_frame_number() - 1;
    else
        slot->lent.frame = flags & GG_BATCH_SIDE_QUEUE ? gg_frame_number() : gg_frame_add_batch();
    slot->lent.slowed_by_capture = false;
    slot->thread = gg_thread_id();
    slot->flags = flags;
    return &slot->lent;
}

void gg_stamps_submitted(struct gg_queue *queue, VkResult result)
{
    for (struct gg_stamp_block *block = queue->stamps.oldest; block; block = block->next) {
        for (; block->submitted < block->claimed; block->submitted++) {
            if (result != VK_SUCCESS)
                block->slots[block->submitted].flags |= GG_BATCH_LOST;
        }
        if (block->submitted == BLOCK_SLOTS && !block->fenced && result == VK_SUCCESS)
            block->fenced =
                queue->device->vk.QueueSubmit(queue->handle, 0, NULL, block->fence) == VK_SUCCESS;
    }
}

void gg_stamps_finish(struct gg_queue *queue)
{
    const struct gg_device_state *device = queue->device;
    gg_stamps_collect(queue);
    /* What an idle queue has not finished went down with a lost device. */
    for (struct gg_stamp_block *block = queue->stamps.oldest; block; block = block->next) {
        for (uint32_t i = block->sent; i < block->submitted; i++)
            block->slots[i].flags |= GG_BATCH_LOST;
    }
    gg_stamps_collect(queue);
    device->vk.DestroyCommandPool(device->handle, queue->stamps.pool, NULL);
    destroy_blocks(device, queue->stamps.oldest);
    destroy_blocks(device, queue->stamps.spare);
}

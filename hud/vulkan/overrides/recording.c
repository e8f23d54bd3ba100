/* The lifetime of command buffers, and the counts of their draws. */
#include "hud/vulkan/overrides/recording.h"

#include "hud/common/override.h"
#include "hud/vulkan/record-mode.h"

#include <stdlib.h>
#include <string.h>

/* The game must synchronize its use of a pool, so the list needs no lock. */
struct pool {
    struct gg_map_entry entry;
    struct gg_override_recording *first;
};

void gg_override_recording_free(void *recording)
{
    free(((struct gg_override_recording *)recording)->targets.items);
    free(recording);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle,
                                                  const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *made)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    const VkResult result = overrides->next.CreateCommandPool(handle, info, allocator, made);
    struct pool *pool = result == VK_SUCCESS ? calloc(1, sizeof *pool) : NULL;
    if (pool)
        gg_map_add(&overrides->pools, &pool->entry, (uint64_t)*made);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool destroyed,
                                               const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    struct pool *pool = gg_map_remove(&overrides->pools, (uint64_t)destroyed);
    for (struct gg_override_recording *recording; pool && (recording = pool->first);) {
        pool->first = recording->next_in_pool;
        gg_map_remove(&overrides->buffers, recording->entry.key);
        gg_override_recording_free(recording);
    }
    free(pool);
    overrides->next.DestroyCommandPool(handle, destroyed, allocator);
}

static void add_recording(struct gg_overrides *overrides, struct pool *pool, VkCommandBuffer handle,
                          VkCommandBufferLevel level)
{
    struct gg_override_recording *recording = malloc(sizeof *recording);
    if (!recording)
        return;
    *recording =
        (struct gg_override_recording){.next_in_pool = pool->first,
                                       .link_in_pool = &pool->first,
                                       .overrides = overrides,
                                       .handle = handle,
                                       .is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
    if (pool->first)
        pool->first->link_in_pool = &recording->next_in_pool;
    pool->first = recording;
    gg_map_add(&overrides->buffers, &recording->entry, (uintptr_t)handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *made)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    const VkResult result = overrides->next.AllocateCommandBuffers(handle, info, made);
    struct pool *pool = gg_map_find(&overrides->pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; pool && result == VK_SUCCESS && i < info->commandBufferCount; i++)
        add_recording(overrides, pool, made[i], info->level);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *buffers)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct gg_override_recording *recording =
            gg_map_remove(&overrides->buffers, (uintptr_t)buffers[i]);
        if (!recording)
            continue;
        *recording->link_in_pool = recording->next_in_pool;
        if (recording->next_in_pool)
            recording->next_in_pool->link_in_pool = recording->link_in_pool;
        gg_override_recording_free(recording);
    }
    overrides->next.FreeCommandBuffers(handle, pool, count, buffers);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer commands,
                                                   const VkCommandBufferBeginInfo *info)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    if (recording) {
        recording->override = gg_record_mode().override;
        memset(recording->draws, 0, sizeof recording->draws);
        gg_draw_state_forget(recording);
        recording->targets.count = recording->drawn_targets = 0;
        recording->spares_pass = recording->had_window = false;
        if (recording->is_secondary &&
            (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
            gg_override_inherit_pass(recording, info->pInheritanceInfo);
    }
    return overrides->next.BeginCommandBuffer(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL execute_secondaries(VkCommandBuffer commands, uint32_t count,
                                                      const VkCommandBuffer *buffers)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    for (uint32_t i = 0; recording && i < count; i++) {
        const struct gg_override_recording *secondary =
            gg_override_recording_of(overrides, buffers[i]);
        for (size_t k = 0; secondary && k < secondary->drawn_targets; k++)
            gg_target_list_add(&recording->targets, secondary->targets.items[k]);
        recording->drawn_targets = recording->targets.count;
        for (size_t override = 0; secondary && override < GG_OVERRIDES; override++) {
            for (size_t outcome = 0; outcome < GG_DRAW_OUTCOMES; outcome++)
                recording->draws[override][outcome] += secondary->draws[override][outcome];
        }
    }
    if (recording)
        gg_draw_state_forget(recording);
    overrides->next.CmdExecuteCommands(commands, count, buffers);
}

static void note_draws(struct gg_overrides *overrides, VkCommandBuffer commands)
{
    const struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    if (!recording)
        return;
    for (enum gg_override override = 0; override < GG_OVERRIDES; override++)
        gg_override_note_draws(override, recording->draws[override]);
    gg_targets_note_drawn(overrides, recording->targets.items, recording->drawn_targets);
}

/* The hooks count first: once a buffer is submitted, another thread may see it end and free it. */
static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
                                             const VkSubmitInfo *batches, VkFence fence)
{
    struct gg_overrides *overrides = gg_overrides_of(queue);
    for (uint32_t batch = 0; batch < count; batch++) {
        for (uint32_t i = 0; i < batches[batch].commandBufferCount; i++)
            note_draws(overrides, batches[batch].pCommandBuffers[i]);
    }
    return overrides->next.QueueSubmit(queue, count, batches, fence);
}

static void note_batches(struct gg_overrides *overrides, uint32_t count,
                         const VkSubmitInfo2 *batches)
{
    for (uint32_t batch = 0; batch < count; batch++) {
        for (uint32_t i = 0; i < batches[batch].commandBufferInfoCount; i++)
            note_draws(overrides, batches[batch].pCommandBufferInfos[i].commandBuffer);
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
                                              const VkSubmitInfo2 *batches, VkFence fence)
{
    struct gg_overrides *overrides = gg_overrides_of(queue);
    note_batches(overrides, count, batches);
    return overrides->next.QueueSubmit2(queue, count, batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2_khr(VkQueue queue, uint32_t count,
                                                  const VkSubmitInfo2 *batches, VkFence fence)
{
    struct gg_overrides *overrides = gg_overrides_of(queue);
    note_batches(overrides, count, batches);
    return overrides->next.QueueSubmit2KHR(queue, count, batches, fence);
}

const struct gg_vulkan_hook gg_override_buffer_hooks[] = {
    GG_HOOK(CreateCommandPool, create_pool),
    GG_HOOK(DestroyCommandPool, destroy_pool),
    GG_HOOK(AllocateCommandBuffers, allocate_buffers),
    GG_HOOK(FreeCommandBuffers, free_buffers),
    GG_HOOK(BeginCommandBuffer, begin_buffer),
    GG_HOOK(CmdExecuteCommands, execute_secondaries),
    GG_HOOK(QueueSubmit, submit),
    GG_HOOK(QueueSubmit2, submit2),
    GG_HOOK(QueueSubmit2KHR, submit2_khr),
    {0},
};

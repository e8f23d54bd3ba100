#include "hud/vulkan/replay/buffers.h"

#include "hud/common/frame.h"
#include "hud/common/link.h"
#include "hud/common/thread-slot.h"
#include "hud/vulkan/replay/commands.h"
#include "hud/vulkan/replay/substitutes.h"

#include <stdlib.h>

enum {
    /* A game that reuses its buffers first runs each of them once, so a few first runs say little.
     */
    REUSE_BALANCE_LIMIT = 32,
    SINGLE_USE_BALANCE = -16,
};

/* Needs no lock: Vulkan makes the game synchronize a command pool and its buffers. */
struct pool {
    struct gg_map_entry entry;
    uint32_t family;
    struct gg_buffer *buffers;
};

/* Changes whenever a handle may come to mean another buffer. */
static _Atomic uint64_t generation;

struct gg_buffer *gg_buffer_find(struct gg_replay *replay, VkCommandBuffer commands)
{
    return gg_map_find(&replay->buffers, (uintptr_t)commands);
}

static struct gg_target find_target(VkCommandBuffer commands)
{
    struct gg_replay *replay = gg_replay_of(commands);
    return (struct gg_target){replay, gg_buffer_find(replay, commands)};
}

struct gg_target gg_replay_target(VkCommandBuffer commands)
{
    static struct gg_thread_slot slot = {.release = free};
    struct {
        VkCommandBuffer commands;
        uint64_t generation;
        struct gg_target target;
    } *last = gg_thread_slot_get(&slot);
    if (!last && (!(last = calloc(1, sizeof *last)) || !gg_thread_slot_set(&slot, last))) {
        free(last);
        return find_target(commands);
    }
    const uint64_t now = generation;
    if (last->commands != commands || last->generation != now) {
        last->commands = commands;
        last->generation = now;
        last->target = find_target(commands);
    }
    return last->target;
}

bool gg_buffer_note_run(struct gg_buffer *buffer)
{
    struct gg_recording *recording = &buffer->recording;
    const bool is_first = recording->runs == 0;
    if (recording->runs < 2)
        recording->runs++;
    if (recording->is_one_time || !recording->draws)
        return is_first;
    const int balance = buffer->replay->reuse_balance + (is_first ? -1 : 1);
    if (abs(balance) <= REUSE_BALANCE_LIMIT)
        buffer->replay->reuse_balance = balance;
    return is_first;
}

struct gg_record_mode gg_buffer_mode_of_run(struct gg_buffer *buffer, struct gg_record_mode mode)
{
    const uint32_t frame = gg_frame_number();
    struct gg_target_history frames = buffer->recording.frames;
    gg_target_history_note(&frames, frame);
    buffer->recording.frames = frames;
    mode.is_regular = mode.override != GG_OVERRIDE_NONE &&
                      gg_target_is_redrawn(frames, frame, GG_VULKAN_RECENT_FRAMES);
    return mode;
}

static void clear(struct gg_buffer *buffer)
{
    gg_substitutes_drop(buffer);
    gg_journal_clear(&buffer->journal);
    if (buffer->recording.runs)
        buffer->earlier_runs = buffer->recording.runs;
    buffer->recording = (struct gg_recording){0};
}

static void forget(struct gg_buffer *buffer)
{
    gg_map_remove(&buffer->replay->buffers, buffer->entry.key);
    clear(buffer);
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    free(buffer);
}

static void forget_pool(void *object)
{
    struct pool *pool = object;
    for (struct gg_buffer *buffer = pool ? pool->buffers : NULL, *next; buffer; buffer = next) {
        next = buffer->next;
        forget(buffer);
    }
    free(pool);
}

void gg_buffers_finish(struct gg_replay *replay)
{
    gg_map_finish(&replay->pools, forget_pool);
    gg_map_init(&replay->pools);
}

static bool can_substitute(const struct gg_device_state *device,
                           const VkCommandPoolCreateInfo *info)
{
    return info->queueFamilyIndex < GG_MAX_QUEUE_FAMILIES &&
           !(info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) &&
           (device->physical.families[info->queueFamilyIndex].queueFlags & GG_SHADER_QUEUES);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device,
                                                  const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *created)
{
    struct gg_replay *replay = gg_replay_of(device);
    const VkResult result = replay->next.CreateCommandPool(device, info, allocator, created);
    struct pool *pool = result == VK_SUCCESS && can_substitute(replay->device, info)
                            ? calloc(1, sizeof *pool)
                            : NULL;
    if (pool) {
        pool->family = info->queueFamilyIndex;
        gg_map_add(&replay->pools, &pool->entry, (uint64_t)*created);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device, VkCommandPool handle,
                                               const VkAllocationCallbacks *allocator)
{
    struct gg_replay *replay = gg_replay_of(device);
    forget_pool(gg_map_remove(&replay->pools, (uint64_t)handle));
    replay->next.DestroyCommandPool(device, handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice device, VkCommandPool handle,
                                                 VkCommandPoolResetFlags flags)
{
    struct gg_replay *replay = gg_replay_of(device);
    const struct pool *pool = gg_map_find(&replay->pools, (uint64_t)handle);
    for (struct gg_buffer *buffer = pool ? pool->buffers : NULL; buffer; buffer = buffer->next)
        clear(buffer);
    return replay->next.ResetCommandPool(device, handle, flags);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice device,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *created)
{
    struct gg_replay *replay = gg_replay_of(device);
    const VkResult result = replay->next.AllocateCommandBuffers(device, info, created);
    struct pool *pool = gg_map_find(&replay->pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++) {
        struct gg_buffer *buffer = malloc(sizeof *buffer);
        if (!buffer)
            break;
        *buffer = (struct gg_buffer){.next = pool->buffers,
                                     .link = &pool->buffers,
                                     .replay = replay,
                                     .handle = created[i],
                                     .level = info->level,
                                     .family = pool->family,
                                     .journal.objects = &replay->held};
        if (buffer->next)
            buffer->next->link = &buffer->next;
        pool->buffers = buffer;
        gg_map_add(&replay->buffers, &buffer->entry, (uintptr_t)created[i]);
    }
    generation++;
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice device, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *handles)
{
    struct gg_replay *replay = gg_replay_of(device);
    for (uint32_t i = 0; i < count; i++) {
        struct gg_buffer *buffer = gg_buffer_find(replay, handles[i]);
        if (buffer)
            forget(buffer);
    }
    replay->next.FreeCommandBuffers(device, pool, count, handles);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_buffer(VkCommandBuffer commands,
                                                   VkCommandBufferResetFlags flags)
{
    const struct gg_target target = gg_replay_target(commands);
    if (target.buffer)
        clear(target.buffer);
    return target.replay->next.ResetCommandBuffer(commands, flags);
}

/* vkd3d-proton allows reuse in every buffer, but Direct3D games seldom make use of it. */
static bool expects_one_run(const struct gg_buffer *buffer)
{
    if (buffer->replay->device->description.translator)
        return true;
    return buffer->earlier_runs ? buffer->earlier_runs == 1
                                : buffer->replay->reuse_balance <= SINGLE_USE_BALANCE;
}

/* The mode of a buffer that may run in every frame. If its journal may fail, it must be ready for a
 * capture. Should the journal hold after all, a plain substitute runs in its place. */
static struct gg_record_mode lasting_mode(const struct gg_replay *replay)
{
    struct gg_record_mode mode = gg_record_mode_plain();
    if (replay->expects_failure && gg_link_wants(GG_FEATURE_CAPTURE))
        mode.level = GG_LEVEL_DRAWS;
    return mode;
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer commands,
                                                   const VkCommandBufferBeginInfo *info)
{
    const struct gg_target target = gg_replay_target(commands);
    struct gg_replay *replay = target.replay;
    struct gg_buffer *buffer = target.buffer;
    const bool is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    struct gg_record_mode mode = is_one_time ? gg_record_mode_ahead() : gg_record_mode_plain();
    if (buffer) {
        clear(buffer);
        struct gg_recording *recording = &buffer->recording;
        recording->serial = ++replay->recordings;
        recording->is_one_time = is_one_time;
        recording->expects_one_run = is_one_time || expects_one_run(buffer);
        mode = recording->expects_one_run ? gg_record_mode_ahead() : lasting_mode(replay);
        recording->mode = mode;
        if (!is_one_time && gg_link_shared())
            gg_journal_open(&buffer->journal, info, buffer->level);
    }
    return gg_begin_in_mode(replay->next.BeginCommandBuffer, commands, info, mode);
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer commands)
{
    const struct gg_target target = gg_replay_target(commands);
    struct gg_buffer *buffer = target.buffer;
    if (buffer && buffer->journal.is_open && buffer->journal.failed) {
        gg_journal_clear(&buffer->journal);
        if (buffer->recording.draws && !buffer->recording.expects_one_run)
            target.replay->expects_failure = true;
    }
    return target.replay->next.EndCommandBuffer(commands);
}

const struct gg_vulkan_hook gg_buffer_hooks[] = {
    GG_HOOK(CreateCommandPool, create_pool),
    GG_HOOK(DestroyCommandPool, destroy_pool),
    GG_HOOK(ResetCommandPool, reset_pool),
    GG_HOOK(AllocateCommandBuffers, allocate_buffers),
    GG_HOOK(FreeCommandBuffers, free_buffers),
    GG_HOOK(ResetCommandBuffer, reset_buffer),
    GG_HOOK(BeginCommandBuffer, begin_buffer),
    GG_HOOK(EndCommandBuffer, end_buffer),
    {0},
};

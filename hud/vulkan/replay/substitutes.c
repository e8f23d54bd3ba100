#include "hud/vulkan/replay/substitutes.h"

#include "hud/common/frame.h"

#include <stdlib.h>

static void release(struct gg_replay *replay, struct gg_substitute *substitute)
{
    if (--substitute->references)
        return;
    if (substitute->handle)
        replay->next.FreeCommandBuffers(replay->device->handle,
                                        replay->substitute_pools[substitute->family], 1,
                                        &substitute->handle);
    gg_uses_clear(replay, &substitute->uses);
    free(substitute);
}

bool gg_uses_add(struct gg_uses *uses, struct gg_substitute *substitute)
{
    if (uses->count == uses->capacity) {
        const size_t capacity = GG_MAX(2 * uses->capacity, 8);
        struct gg_substitute **items = reallocarray(uses->items, capacity, sizeof(void *));
        if (!items)
            return false;
        uses->items = items;
        uses->capacity = capacity;
    }
    uses->items[uses->count++] = substitute;
    substitute->references++;
    return true;
}

void gg_uses_clear(struct gg_replay *replay, struct gg_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++)
        release(replay, uses->items[i]);
    free(uses->items);
    *uses = (struct gg_uses){0};
}

static VkCommandBuffer allocate(const struct gg_buffer *original)
{
    struct gg_replay *replay = original->replay;
    VkDevice device = replay->device->handle;
    VkCommandPool *pool = &replay->substitute_pools[original->family];
    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = original->family};
    if (!*pool && replay->next.CreateCommandPool(device, &pool_info, NULL, pool) != VK_SUCCESS) {
        *pool = VK_NULL_HANDLE;
        return NULL;
    }
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              *pool, original->level, 1};
    VkCommandBuffer handle = NULL;
    if (replay->next.AllocateCommandBuffers(device, &info, &handle) != VK_SUCCESS)
        return NULL;
    replay->device->vk.SetDeviceLoaderData(device, handle);
    return handle;
}

static bool play(const struct gg_buffer *original, struct gg_substitute *substitute)
{
    struct gg_replay *replay = original->replay;
    struct gg_playback playback = {replay, substitute->handle, substitute};
    if (gg_begin_in_mode(replay->next.BeginCommandBuffer, substitute->handle,
                         original->journal.begin, substitute->mode) != VK_SUCCESS)
        return false;
    for (const struct gg_journal_call *call = original->journal.first; call; call = call->next) {
        if (!call->play(&playback, call))
            return false;
    }
    return replay->next.EndCommandBuffer(substitute->handle) == VK_SUCCESS;
}

static struct gg_substitute *record(struct gg_buffer *original, struct gg_record_mode mode)
{
    struct gg_substitute *substitute = malloc(sizeof *substitute);
    if (!substitute)
        return NULL;
    *substitute = (struct gg_substitute){
        .handle = allocate(original), .family = original->family, .mode = mode, .references = 1};
    if (mode.level > gg_record_mode_plain().level)
        gg_frame_add_flags(GG_PRESENT_CAPTURE);
    if (substitute->handle && play(original, substitute))
        return substitute;
    release(original->replay, substitute);
    return NULL;
}

struct gg_substitute *gg_substitute_get(struct gg_buffer *buffer, struct gg_record_mode mode)
{
    struct gg_replay *replay = buffer->replay;
    struct gg_substitute *substitute = mode.is_private ? NULL : buffer->substitutes;
    while (substitute && !gg_record_modes_equal(substitute->mode, mode))
        substitute = substitute->next;
    if (substitute || replay->misses_commands || !gg_journal_is_playable(&buffer->journal))
        return substitute;
    substitute = record(buffer, mode);
    if (!substitute) {
        /* Trying again would slow every frame. */
        buffer->journal.failed = true;
        return NULL;
    }
    substitute->original = buffer;
    substitute->next = buffer->substitutes;
    buffer->substitutes = substitute;
    if (mode.previews || mode.is_private) {
        substitute->next_transient = replay->transients;
        replay->transients = substitute;
        substitute->references++;
    }
    return substitute;
}

static void uncache(struct gg_substitute *substitute)
{
    struct gg_buffer *original = substitute->original;
    struct gg_replay *replay = original->replay;
    struct gg_substitute *before = original->substitutes;
    while (before != substitute && before->next != substitute)
        before = before->next;
    if (before == substitute)
        original->substitutes = substitute->next;
    else
        before->next = substitute->next;
    substitute->original = NULL;
    release(replay, substitute);
}

void gg_substitutes_drop_transients(struct gg_replay *replay)
{
    for (struct gg_substitute *substitute; (substitute = replay->transients);) {
        replay->transients = substitute->next_transient;
        if (substitute->original) {
            substitute->references--;
            uncache(substitute);
        } else {
            release(replay, substitute);
        }
    }
}

void gg_substitutes_drop(struct gg_buffer *buffer)
{
    struct gg_replay *replay = buffer->replay;
    if (!buffer->substitutes && !buffer->recording.uses.items)
        return;
    pthread_mutex_lock(&replay->lock);
    while (buffer->substitutes)
        uncache(buffer->substitutes);
    gg_uses_clear(replay, &buffer->recording.uses);
    pthread_mutex_unlock(&replay->lock);
}

void gg_substitutes_finish(struct gg_replay *replay)
{
    gg_substitutes_drop_transients(replay);
    for (size_t i = 0; i < GG_COUNT(replay->substitute_pools); i++) {
        if (replay->substitute_pools[i])
            replay->next.DestroyCommandPool(replay->device->handle, replay->substitute_pools[i],
                                            NULL);
    }
}

/* vkCmdExecuteCommands: secondary buffers run in the mode of the buffer that executes them. */
#include "hud/vulkan/replay/substitutes.h"

#include <stdlib.h>

struct executed {
    VkCommandBuffer handle;
    uint64_t serial;
};

struct execute_call {
    struct gg_journal_call head;
    uint32_t count;
    struct executed buffers[];
};

/* A simultaneous-use buffer may run twice in one pass, where its queries cannot be reset. So a
 * capture gets a copy of it for each run. */
static struct gg_record_mode mode_for(const struct gg_buffer *secondary,
                                      struct gg_record_mode outer)
{
    const VkCommandBufferBeginInfo *begin = secondary->journal.begin;
    outer.is_private = outer.level == GG_LEVEL_DRAWS && begin &&
                       (begin->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    return outer;
}

/* Needs the replay's lock. */
static VkCommandBuffer use_substitute(struct gg_uses *uses, struct gg_buffer *secondary,
                                      struct gg_record_mode mode)
{
    struct gg_substitute *substitute = gg_substitute_get(secondary, mode);
    return substitute && gg_uses_add(uses, substitute) ? substitute->handle : NULL;
}

/* Never executes the game's own secondary buffer, which would invalidate the game's primary one. */
static bool play(struct gg_playback *playback, const struct gg_journal_call *call)
{
    const struct execute_call *it = (const void *)call;
    struct gg_substitute *primary = playback->substitute;
    VkCommandBuffer *handles = calloc(it->count, sizeof(VkCommandBuffer));
    bool is_whole = handles;
    for (uint32_t i = 0; is_whole && i < it->count; i++) {
        struct gg_buffer *secondary = gg_buffer_find(playback->replay, it->buffers[i].handle);
        if (secondary && secondary->recording.serial == it->buffers[i].serial)
            handles[i] =
                use_substitute(&primary->uses, secondary, mode_for(secondary, primary->mode));
        is_whole = handles[i];
    }
    if (is_whole)
        playback->replay->next.CmdExecuteCommands(playback->handle, it->count, handles);
    free(handles);
    return is_whole;
}

/* Returns the handle to execute. */
static VkCommandBuffer adopt(struct gg_buffer *primary, struct gg_buffer *secondary,
                             bool may_substitute)
{
    struct gg_recording *outer = &primary->recording;
    const struct gg_recording *inner = &secondary->recording;
    const bool runs_once =
        gg_buffer_note_run(secondary) && inner->expects_one_run && outer->expects_one_run;
    if (!outer->expects_one_run)
        gg_buffer_note_run(secondary);
    outer->draws += inner->draws;
    const struct gg_record_mode mode =
        gg_buffer_mode_of_run(secondary, primary->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY
                                             ? mode_for(secondary, outer->mode)
                                             : outer->mode);
    VkCommandBuffer handle = NULL;
    if (may_substitute && !inner->is_one_time && !gg_record_modes_equal(inner->mode, mode)) {
        pthread_mutex_lock(&primary->replay->lock);
        handle = use_substitute(&outer->uses, secondary, mode);
        pthread_mutex_unlock(&primary->replay->lock);
    }
    if (handle)
        return handle;
    const bool is_missed = inner->mode.override != outer->mode.override && !runs_once;
    outer->missed_draws += is_missed ? inner->draws : inner->missed_draws;
    return secondary->handle;
}

static VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer commands, uint32_t count,
                                                   const VkCommandBuffer *given)
{
    const struct gg_target target = gg_replay_target(commands);
    struct gg_buffer *primary = target.buffer;
    if (!primary) {
        target.replay->next.CmdExecuteCommands(commands, count, given);
        return;
    }
    struct execute_call *call = gg_journal_add(gg_buffer_open_journal(primary), play,
                                               sizeof *call + count * sizeof *call->buffers);
    if (call)
        call->count = count;
    VkCommandBuffer *handles = calloc(count, sizeof(VkCommandBuffer));
    for (uint32_t i = 0; i < count; i++) {
        struct gg_buffer *secondary = gg_buffer_find(target.replay, given[i]);
        VkCommandBuffer handle = secondary ? adopt(primary, secondary, handles) : given[i];
        if (handles)
            handles[i] = handle;
        if (!secondary || !secondary->journal.begin)
            primary->journal.failed = true;
        else if (call)
            call->buffers[i] = (struct executed){given[i], secondary->recording.serial};
    }
    target.replay->next.CmdExecuteCommands(commands, count, handles ? handles : given);
    free(handles);
}

const struct gg_vulkan_hook gg_secondary_hooks[] = {
    GG_HOOK(CmdExecuteCommands, execute_commands),
    {0},
};

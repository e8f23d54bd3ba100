/* The game's command pools and buffers, and the mode that each buffer is recorded in. */
#pragma once

#include "hud/common/redrawn.h"
#include "hud/vulkan/record-mode.h"
#include "hud/vulkan/replay/journal.h"
#include "hud/vulkan/replay/replay.h"

/* The substitutes that a recording runs, and so keeps alive. */
struct gg_uses {
    struct gg_substitute **items;
    size_t count, capacity;
};

struct gg_recording {
    uint64_t serial;
    struct gg_record_mode mode;
    bool is_one_time;
    bool expects_one_run; /* so it has the mode of the moment at which it was begun */
    _Atomic uint32_t runs;
    _Atomic struct gg_target_history frames;
    /* These include its secondary buffers'. Missed draws do not have the override of `mode`. */
    uint32_t draws, missed_draws;
    struct gg_uses uses;
};

struct gg_buffer {
    struct gg_map_entry entry;
    struct gg_buffer *next, **link; /* in its pool */
    struct gg_replay *replay;
    VkCommandBuffer handle;
    VkCommandBufferLevel level;
    uint32_t family;
    uint32_t earlier_runs; /* of the last recording that ran; 0 if none has */
    struct gg_recording recording;
    struct gg_journal journal;
    struct gg_substitute *_Atomic substitutes;
};

struct gg_target {
    struct gg_replay *replay;
    struct gg_buffer *buffer; /* NULL for one that we leave alone */
};

extern const struct gg_vulkan_hook gg_buffer_hooks[];

/* Finds the buffer that a command is for, quickly if this thread's last command was too. */
struct gg_target gg_replay_target(VkCommandBuffer commands);
struct gg_buffer *gg_buffer_find(struct gg_replay *replay, VkCommandBuffer commands);
/* Notes that the buffer is submitted, or executed by another. Returns true the first time. */
bool gg_buffer_note_run(struct gg_buffer *buffer);
/* Notes that the buffer runs in this frame, and returns `mode` with its `is_regular`. */
struct gg_record_mode gg_buffer_mode_of_run(struct gg_buffer *buffer, struct gg_record_mode mode);
/* Forgets the buffers that the game has not freed. */
void gg_buffers_finish(struct gg_replay *replay);

/* NULL unless the buffer's commands are to be written down. */
static inline struct gg_journal *gg_buffer_open_journal(struct gg_buffer *buffer)
{
    return buffer->journal.is_open && !buffer->journal.failed ? &buffer->journal : NULL;
}

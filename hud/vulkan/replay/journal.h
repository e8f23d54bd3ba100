/* The commands of one recording of a command buffer, with copies of all that they point to. */
#pragma once

#include "hud/vulkan/replay/held.h"

#include <stddef.h>

struct gg_playback;

/* The head of a command's stored arguments. */
struct gg_journal_call {
    struct gg_journal_call *next;
    bool (*play)(struct gg_playback *playback, const struct gg_journal_call *call);
};

enum {
    GG_RECENT_HOLDS = 16
};

struct gg_journal {
    struct gg_held_objects *objects;
    bool is_open;            /* commands are being written to it */
    bool failed;             /* it lacks something, and so cannot be played */
    bool inherits_rendering; /* of a secondary buffer inside vkCmdBeginRendering */
    const VkCommandBufferBeginInfo *begin;
    struct gg_journal_call *first, *last;

    struct gg_journal_block *blocks;
    char *room;
    size_t room_size, size;
    struct gg_journal_hold *holds;
    struct gg_held *recent_holds[GG_RECENT_HOLDS];
};

/* Frees the contents, and leaves the journal closed. */
void gg_journal_clear(struct gg_journal *journal);
bool gg_journal_is_playable(const struct gg_journal *journal);

/* When memory runs out, these three mark the journal as failed and return NULL. */
void *gg_journal_allocate(struct gg_journal *journal, uint64_t size);
/* Also NULL if there is nothing to copy. */
void *gg_journal_copy(struct gg_journal *journal, const void *items, uint64_t count, size_t size);
/* Appends a call of `size` bytes. Also NULL if `journal` is. */
void *gg_journal_add(struct gg_journal *journal,
                     bool (*play)(struct gg_playback *, const struct gg_journal_call *),
                     size_t size);

/* Keeps an object alive until the journal is cleared. */
void gg_journal_hold(struct gg_journal *journal, enum gg_held_type type, uint64_t handle);

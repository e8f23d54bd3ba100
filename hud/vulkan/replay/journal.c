#include "hud/vulkan/replay/journal.h"

#include "common/base/macros.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    SMALLEST_BLOCK = 2 << 10,
    /* Below malloc's threshold for mapping memory, which would cost page faults in every frame. */
    LARGEST_BLOCK = 64 << 10,
    /* For all journals together. A 32-bit game is often short of address space. */
    MEMORY_LIMIT = sizeof(void *) > 4 ? 256 << 20 : 32 << 20,
};

struct gg_journal_block {
    struct gg_journal_block *next;
    _Alignas(ALIGNMENT) char bytes[];
};

struct gg_journal_hold {
    struct gg_journal_hold *next;
    struct gg_held *object;
};

static _Atomic size_t total_size;

void gg_journal_clear(struct gg_journal *journal)
{
    for (const struct gg_journal_hold *hold = journal->holds; hold; hold = hold->next)
        gg_held_release(journal->objects, hold->object);
    for (struct gg_journal_block *block; (block = journal->blocks);) {
        journal->blocks = block->next;
        free(block);
    }
    if (journal->size)
        total_size -= journal->size;
    *journal = (struct gg_journal){.objects = journal->objects};
}

bool gg_journal_is_playable(const struct gg_journal *journal)
{
    for (const struct gg_journal_hold *hold = journal->holds; hold; hold = hold->next) {
        if (hold->object->is_gone)
            return false;
    }
    return journal->begin && !journal->failed;
}

static bool add_block(struct gg_journal *journal, size_t needed)
{
    const size_t usual = GG_MIN(GG_MAX(journal->size, SMALLEST_BLOCK), LARGEST_BLOCK);
    const size_t size = GG_MAX(needed, usual);
    struct gg_journal_block *block =
        total_size + size <= MEMORY_LIMIT ? malloc(sizeof *block + size) : NULL;
    if (!block)
        return false;
    total_size += size;
    journal->size += size;
    block->next = journal->blocks;
    journal->blocks = block;
    journal->room = block->bytes;
    journal->room_size = size;
    return true;
}

void *gg_journal_allocate(struct gg_journal *journal, uint64_t size)
{
    const size_t needed = ((size_t)size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > MEMORY_LIMIT || (needed > journal->room_size && !add_block(journal, needed))) {
        journal->failed = true;
        return NULL;
    }
    void *bytes = journal->room;
    journal->room += needed;
    journal->room_size -= needed;
    return bytes;
}

void *gg_journal_copy(struct gg_journal *journal, const void *items, uint64_t count, size_t size)
{
    void *copy = items && count ? gg_journal_allocate(journal, count * size) : NULL;
    return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

void *gg_journal_add(struct gg_journal *journal,
                     bool (*play)(struct gg_playback *, const struct gg_journal_call *),
                     size_t size)
{
    struct gg_journal_call *call = journal ? gg_journal_allocate(journal, size) : NULL;
    if (!call)
        return NULL;
    *call = (struct gg_journal_call){.play = play};
    *(journal->last ? &journal->last->next : &journal->first) = call;
    journal->last = call;
    return call;
}

void gg_journal_hold(struct gg_journal *journal, enum gg_held_type type, uint64_t handle)
{
    struct gg_held **recent =
        &journal->recent_holds[(handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) % GG_RECENT_HOLDS];
    if (!handle || (*recent && (*recent)->entry.key == handle && (*recent)->type == type))
        return;
    struct gg_journal_hold *hold = gg_journal_allocate(journal, sizeof *hold);
    struct gg_held *object = hold ? gg_held_acquire(journal->objects, type, handle) : NULL;
    if (!object) {
        journal->failed = true;
        return;
    }
    *hold = (struct gg_journal_hold){journal->holds, object};
    journal->holds = hold;
    *recent = object;
}

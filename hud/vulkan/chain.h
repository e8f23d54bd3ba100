/* Changes a pNext chain without writing to the game's memory, by copying the structures before the
 * change. Their sizes are generated from vk.xml at build time. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

#define GG_CHAIN_UNKNOWN SIZE_MAX

/* The bytes that gg_chain_splice() needs, a multiple of 8. GG_CHAIN_UNKNOWN if a structure before
 * `link` is newer than our vk.xml. */
size_t gg_chain_prefix_size(const void *chain, const void *link);
/* Copies the structures before `link` into `storage`, links `tail` after them, and returns
 * the new chain. */
const void *gg_chain_splice(void *storage, const void *chain, const void *link, const void *tail);

/* Replaces `link`, of `size` bytes, in `*chain` by a writable copy. Returns the copy, which the
 * caller frees when done with the chain. On failure returns NULL and leaves `*chain` unchanged. */
void *gg_chain_copy_link(const void **chain, const void *link, size_t size);

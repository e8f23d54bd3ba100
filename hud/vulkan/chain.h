/* Changes a pNext chain without writing to the game's memory, by copying the structures that lead
 * to the change. Their sizes come from the Vulkan registry of the build. */
#pragma once

#include "hud/vulkan/calls.h"

#include <stdbool.h>

#define GG_CHAIN_UNKNOWN SIZE_MAX

/* The room that gg_chain_splice needs, a multiple of 8. GG_CHAIN_UNKNOWN if a structure before
 * `link` is newer than the registry. */
size_t gg_chain_prefix_size(const void *chain, const void *link);
/* Returns a chain of copies, in `room`, of the structures before `link`, and then `rest`. */
const void *gg_chain_splice(void *storage, const void *chain, const void *link, const void *rest);

/* Replaces `link`, of `size` bytes, in `*chain` by a copy, and returns that. The caller frees it
 * when it is done with the chain. NULL, with `*chain` as it was, if that cannot be done. */
void *gg_chain_copy_link(const void **chain, const void *link, size_t size);

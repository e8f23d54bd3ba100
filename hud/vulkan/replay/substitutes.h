/* Substitutes: our recordings of the game's command buffers, each in another gg_record_mode. */
#pragma once

#include "hud/vulkan/replay/buffers.h"

struct gg_substitute {
    VkCommandBuffer handle;
    uint32_t family;
    struct gg_record_mode mode;
    uint32_t references; /* from the cache, the list of transients, and each gg_uses */
    struct gg_uses uses;
    struct gg_buffer *original; /* while it is cached */
    struct gg_substitute *next,
        *next_transient; /* in the original's cache, and the replay's list */
};

/* Where a journal's calls go. */
struct gg_playback {
    struct gg_replay *replay;
    VkCommandBuffer handle;
    struct gg_substitute *substitute;
};

extern const struct gg_vulkan_hook gg_secondary_hooks[];

/* These four need the replay's lock. */

/* Finds or records the substitute. NULL if the buffer cannot be recorded again. */
struct gg_substitute *gg_substitute_get(struct gg_buffer *buffer, struct gg_record_mode mode);
/* False without memory. */
bool gg_uses_add(struct gg_uses *uses, struct gg_substitute *substitute);
void gg_uses_clear(struct gg_replay *replay, struct gg_uses *uses);
/* Takes private substitutes and those with previews out of the caches. Each goes with its last
 * use. */
void gg_substitutes_drop_transients(struct gg_replay *replay);

/* For a buffer that the game resets or frees, which shows that its substitutes have finished. */
void gg_substitutes_drop(struct gg_buffer *buffer);
void gg_substitutes_finish(struct gg_replay *replay);

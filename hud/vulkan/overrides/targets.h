/* The images that passes draw to, and how often (hud/common/redrawn.h). */
#pragma once

#include "hud/vulkan/overrides/overrides.h"

/* A target is a hash of an image, a mip level and a first layer, or one of these. */
enum {
    GG_TARGET_UNKNOWN,
    GG_TARGET_WINDOW
};

/* Initialise with zeros, and free `items`. */
struct gg_target_list {
    uint32_t *items;
    size_t count, capacity;
};

struct gg_framebuffer_targets {
    struct gg_map_entry entry;
    uint32_t count; /* 0 if it is imageless */
    uint32_t targets[];
};

uint32_t gg_target_of_view(struct gg_overrides *overrides, VkImageView view);
/* Leaves the target out if memory runs out. */
void gg_target_list_add(struct gg_target_list *list, uint32_t target);
/* Whether a pass with these targets may be overridden. */
bool gg_targets_are_redrawn(struct gg_overrides *overrides, const uint32_t *targets, size_t count);
/* Call when draws to these targets are submitted, under `none` too. */
void gg_targets_note_drawn(struct gg_overrides *overrides, const uint32_t *targets, size_t count);

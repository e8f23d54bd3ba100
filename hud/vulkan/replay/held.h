/* A game may destroy some objects while command buffers that used them stay valid. Recording those
 * commands again needs the objects, so we put off their destruction while a journal holds them. */
#pragma once

#include "hud/vulkan/calls.h"
#include "hud/vulkan/map.h"

#include <stdatomic.h>
#include <stdbool.h>

enum gg_held_type {
    GG_HELD_LAYOUT,
    GG_HELD_TEMPLATE,
    GG_HELD_RENDER_PASS, /* that a secondary buffer inherits */
    GG_HELD_TYPES
};

struct gg_held {
    struct gg_map_entry entry;
    enum gg_held_type type;
    uint32_t holders;
    uint32_t owed_destructions; /* a driver may give equal objects one handle */
    atomic_bool is_gone;        /* it had to be destroyed at once */
};

struct gg_held_objects {
    struct gg_replay *replay;
    pthread_mutex_t lock;
    struct gg_map maps[GG_HELD_TYPES];
};

extern const struct gg_vulkan_hook gg_held_hooks[];

void gg_held_objects_init(struct gg_held_objects *objects, struct gg_replay *replay);
void gg_held_objects_finish(struct gg_held_objects *objects);
/* NULL without memory. */
struct gg_held *gg_held_acquire(struct gg_held_objects *objects, enum gg_held_type type,
                                uint64_t handle);
void gg_held_release(struct gg_held_objects *objects, struct gg_held *object);

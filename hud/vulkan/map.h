/* A thread-safe hash map from Vulkan handles to our state, which embeds the entries. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#define GG_MAP_BITS 12

struct gg_map_entry {
    uint64_t key;
    struct gg_map_entry *next;
};

struct gg_map {
    pthread_rwlock_t lock;
    struct gg_map_entry *buckets[1 << GG_MAP_BITS];
};

/* The map must be zeroed. */
void gg_map_init(struct gg_map *map);
/* Calls `release` on each remaining entry. */
void gg_map_finish(struct gg_map *map, void (*release)(void *entry));
void gg_map_add(struct gg_map *map, struct gg_map_entry *entry, uint64_t key);
/* These return the entry, or NULL. */
void *gg_map_find(struct gg_map *map, uint64_t key);
void *gg_map_remove(struct gg_map *map, uint64_t key);

#include "hud/vulkan/map.h"

#include "common/base/macros.h"

void gg_map_init(struct gg_map *map)
{
    pthread_rwlock_init(&map->lock, NULL);
}

void gg_map_finish(struct gg_map *map, void (*release)(void *entry))
{
    for (size_t i = 0; i < GG_COUNT(map->buckets); i++) {
        for (struct gg_map_entry *entry; (entry = map->buckets[i]);) {
            map->buckets[i] = entry->next;
            release(entry);
        }
    }
    pthread_rwlock_destroy(&map->lock);
}

/* The link that points to the key's entry, or the NULL link at the end of its bucket. */
static struct gg_map_entry **find_link(struct gg_map *map, uint64_t key)
{
    struct gg_map_entry **link =
        &map->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - GG_MAP_BITS)];
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

void gg_map_add(struct gg_map *map, struct gg_map_entry *entry, uint64_t key)
{
    pthread_rwlock_wrlock(&map->lock);
    struct gg_map_entry **link = find_link(map, key);
    *entry = (struct gg_map_entry){key, *link};
    *link = entry;
    pthread_rwlock_unlock(&map->lock);
}

void *gg_map_find(struct gg_map *map, uint64_t key)
{
    pthread_rwlock_rdlock(&map->lock);
    struct gg_map_entry *entry = *find_link(map, key);
    pthread_rwlock_unlock(&map->lock);
    return entry;
}

void *gg_map_remove(struct gg_map *map, uint64_t key)
{
    pthread_rwlock_wrlock(&map->lock);
    struct gg_map_entry **link = find_link(map, key);
    struct gg_map_entry *entry = *link;
    if (entry)
        *link = entry->next;
    pthread_rwlock_unlock(&map->lock);
    return entry;
}

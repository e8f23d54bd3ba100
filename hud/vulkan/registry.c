#include "hud/vulkan/registry.h"

#include <stdlib.h>

/* Entries are reused and never freed, so a reader can always follow the list. */
struct gg_registry_entry {
    const void *_Atomic key;
    void *state;
    struct gg_registry_entry *next;
};

static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

static struct gg_registry_entry *find_entry(const struct gg_registry *registry, const void *key)
{
    struct gg_registry_entry *entry = registry->first;
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

bool gg_registry_add(struct gg_registry *registry, const void *handle, void *state)
{
    pthread_mutex_lock(&registry->lock);
    struct gg_registry_entry *entry = find_entry(registry, NULL);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = registry->first;
        registry->first = entry;
    }
    if (entry) {
        entry->state = state;
        entry->key = key_of(handle);
    }
    pthread_mutex_unlock(&registry->lock);
    return entry;
}

void gg_registry_remove(struct gg_registry *registry, const void *handle)
{
    pthread_mutex_lock(&registry->lock);
    struct gg_registry_entry *entry = find_entry(registry, key_of(handle));
    if (entry)
        entry->key = NULL;
    pthread_mutex_unlock(&registry->lock);
}

void *gg_registry_find(const struct gg_registry *registry, const void *handle)
{
    const struct gg_registry_entry *entry = find_entry(registry, key_of(handle));
    return entry ? entry->state : NULL;
}

void gg_registry_try_each(struct gg_registry *registry, void (*visit)(void *state))
{
    if (pthread_mutex_trylock(&registry->lock) != 0)
        return;
    for (const struct gg_registry_entry *entry = registry->first; entry; entry = entry->next) {
        if (entry->key)
            visit(entry->state);
    }
    pthread_mutex_unlock(&registry->lock);
}

/* A pointer for each thread. _Thread_local would make a dlopen()ed library need the dynamic loader,
 * or else use up the process's static TLS. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct gg_thread_slot {
    void (*release)(void *value); /* called when a thread ends; may be NULL */
    _Atomic unsigned key;         /* the pthread key plus one, or 0 before the first value */
};

static inline void *gg_thread_slot_get(const struct gg_thread_slot *slot)
{
    const unsigned key = slot->key;
    return key ? pthread_getspecific(key - 1) : NULL;
}

/* False if the process has run out of keys or memory. */
static inline bool gg_thread_slot_set(struct gg_thread_slot *slot, void *value)
{
    pthread_key_t key;
    if (!slot->key && pthread_key_create(&key, slot->release) == 0 &&
        !atomic_compare_exchange_strong(&slot->key, &(unsigned){0}, key + 1))
        pthread_key_delete(key);
    return slot->key && pthread_setspecific(slot->key - 1, value) == 0;
}

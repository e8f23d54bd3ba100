/* Finds our state for a dispatchable handle, without a lock. The key is the loader's dispatch table
 * pointer at the start of the handle, which an instance shares with its physical devices, and a
 * device with its queues and command buffers. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct gg_registry {
    pthread_mutex_t lock;
    struct gg_registry_entry *_Atomic first;
};

/* clang-format off */
#define GG_REGISTRY_INIT {PTHREAD_MUTEX_INITIALIZER, NULL}
/* clang-format on */

bool gg_registry_add(struct gg_registry *registry, const void *handle, void *state);
void gg_registry_remove(struct gg_registry *registry, const void *handle);
void *gg_registry_find(const struct gg_registry *registry, const void *handle);
/* Visits each state under the lock. Does nothing if another thread holds the lock. */
void gg_registry_try_each(struct gg_registry *registry, void (*visit)(void *state));

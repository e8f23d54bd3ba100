/* A library that is preloaded before Mesa's drm-shim, and plays the part of the GPU that queries
 * depend on (docs/dev/real-drivers.md). All of it runs under one lock, taken in preload.c. */
#pragma once

#include "common/base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The shim's ioctl. */
int shim_ioctl(int file, unsigned long request, void *argument);
/* Each gets the ioctls on its driver's node, and returns as ioctl() does. */
int amdgpu_ioctl(int file, unsigned long request, void *argument);
int nouveau_ioctl(int file, unsigned long request, void *argument);

/* The value of `name` in DRIVER_RIG_PLANTED, or 0. */
uint64_t rig_planted(const char *name);
/* Adds a line to the file DRIVER_RIG_LOG. */
void rig_log(const char *format, ...) GG_PRINTF(1, 2);
/* For what would fault or hang a real GPU, and for the rig's own failures. */
_Noreturn void rig_abort(const char *format, ...) GG_PRINTF(1, 2);

/* VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT */
#define QUERY_RESULT_64_WAIT 3

#define BITS(word, first, count) ((word) >> (first) & ((1u << (count)) - 1))

static inline uint64_t join_words(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

static inline uint64_t pair_at(const uint32_t *words)
{
    return join_words(words[0], words[1]);
}

/* Ioctls pass pointers as 64-bit numbers. */
static inline void *user_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

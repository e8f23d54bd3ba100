#pragma once

#include <stddef.h>
#include <stdint.h>

/* An id for these bytes: their FNV-1a hash, but never 0, which means "none". */
static inline uint32_t gg_hash_id(const void *bytes, size_t size)
{
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619u;
    return hash ? hash : 1;
}

/* Reads and rewrites a game's SPIR-V for the overrides. Sizes are in bytes, as in Vulkan. Any words
 * are safe to pass, and the functions share no state. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    GG_SPIRV_SAMPLES = 1 << 0,            /* it samples an image that may have mip levels */
    GG_SPIRV_WRITES_MEMORY = 1 << 1,      /* it stores to buffers, images or physical pointers */
    GG_SPIRV_TRANSFORM_FEEDBACK = 1 << 2, /* its outputs are captured */
    GG_SPIRV_INVALID = 1 << 3,            /* it cannot be read; no other bit is set */
};

/* The bits that hold for some entry point of the module, of any stage. */
uint32_t gg_spirv_inspect(const uint32_t *code, size_t size);

/* The next two return a new module, which serves the fragment entry point `entry` alone and which
 * the caller frees. NULL if there is no such entry point, the module cannot be read, or memory ran
 * out. */

/* Writes opaque magenta (1, 0, 1, 1) to every colour output, and does nothing else. */
uint32_t *gg_spirv_flatten(const uint32_t *code, size_t size, const char *entry, size_t *new_size);

/* Samples the smallest mip level that each sampler allows. Fetches and gathers stay as they are. */
uint32_t *gg_spirv_use_smallest_mips(const uint32_t *code, size_t size, const char *entry,
                                     size_t *new_size);

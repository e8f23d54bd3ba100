/* Graphics calls that can stall a thread, as the hooks time them. Included by protocol.h.
 *
 * Every call counts in the fields of the frame in which it returns, such as compile_ms. It is also
 * sent as a GG_EVENT_CALL, unless it is brief and that frame already has many brief ones. */
#pragma once

#include <stdint.h>

#define GG_BRIEF_CALL_NS 50000u
#define GG_BRIEF_CALLS_PER_FRAME 32u

enum gg_call_kind {
    GG_CALL_PIPELINE = 0,   /* Vulkan's pipelines */
    GG_CALL_SHADER = 1,     /* shader modules, shader objects, and OpenGL's shaders */
    GG_CALL_PROGRAM = 2,    /* linking an OpenGL program, or waiting for that */
    GG_CALL_FIRST_DRAW = 3, /* with a new OpenGL program, which drivers may compile only then */
    GG_CALL_MEMORY = 4,     /* allocating, freeing or sparsely binding Vulkan's memory */
    GG_CALL_BUFFER = 5,
    GG_CALL_TEXTURE = 6,
    GG_CALL_GPU_WAIT = 7, /* glFinish and the like; OpenGL's GPU times do not show this work */
    GG_CALL_KINDS
};

#define GG_IS_COMPILE(kind) ((kind) <= GG_CALL_FIRST_DRAW)
#define GG_IS_ALLOCATION(kind) ((kind) >= GG_CALL_MEMORY && (kind) <= GG_CALL_TEXTURE)

struct gg_call {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t bytes; /* allocated; 0 if none or unknown */
    uint32_t kind;
    uint32_t count; /* objects made; 0 for a call that only frees, or waits for an earlier one */
};

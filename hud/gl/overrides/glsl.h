/* What a shader's text says of it. No preprocessor runs, so each answer errs on the safe side. */
#pragma once

#include <stdint.h>

enum gg_glsl_trait {
    GG_GLSL_WRITES_MEMORY = 1 << 0, /* it may store to buffers, images or atomic counters */
    GG_GLSL_SUBROUTINES = 1 << 1,
    GG_GLSL_ADVANCED_BLENDING = 1 << 2,
    GG_GLSL_BINDLESS = 1 << 3,
};

struct gg_glsl_facts {
    uint32_t traits;
    uint32_t version; /* as in #version; 0 if there is none */
};

struct gg_glsl_facts gg_glsl_scan(const char *text);

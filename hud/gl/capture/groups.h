/* A context's open debug groups, of KHR_debug and EXT_debug_marker. */
#pragma once

#include "hud/gl/capture/targets.h"

enum {
    GG_GL_MAX_GROUPS = 64 /* deeper groups are only counted */
};

/* Initialise with zeros. */
struct gg_gl_groups {
    uint32_t depth;
    uint32_t unchanged; /* the lowest depth since a recording last set it */
    char names[GG_GL_MAX_GROUPS][GG_GL_NAME_SIZE];
};

/* `text` ends at a NUL if `length` is negative. */
void gg_gl_groups_push(struct gg_gl_groups *groups, const char *text, int length);
void gg_gl_groups_pop(struct gg_gl_groups *groups);

/* What a context knows of the windows that it swaps. */
#pragma once

#include "hud/gl/calls.h"

enum {
    GG_GL_MAX_WINDOWS = 8 /* for each context; with more, each is measured at every swap */
};

struct gg_gl_window {
    uintptr_t handle;
    uint64_t swapped_ns;

    uint32_t width, height;
    bool encodes_srgb, is_hdr;
    uint64_t measured_ns;
    GLint viewport[4]; /* the game's, at that time */
    bool changed;      /* an earlier question's answer may be out of date */
    void *connection;  /* on which `question` about its size is unanswered, or NULL */
    unsigned request_sequence;
};

/* The record of this window. A new one replaces the one that swapped longest ago. */
struct gg_gl_window *gg_gl_window_find(struct gg_gl_window windows[GG_GL_MAX_WINDOWS],
                                       uintptr_t handle);
/* True, with the size and colour space cleared, if the caller must measure them again. */
bool gg_gl_window_expire(struct gg_gl_window *window, const struct gg_gl *gl, uint64_t now_ns);

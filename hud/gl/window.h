/* A context's cache of the size and colour space of the windows that it swaps. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/gl/calls.h"

enum {
    GG_GL_MAX_WINDOWS = 8 /* per context; beyond this, windows are measured at every swap */
};

struct gg_gl_window {
    uintptr_t handle;
    uint64_t swapped_ns;

    uint32_t width, height;
    bool encodes_srgb, is_hdr;
    enum gg_transfer transfer;
    enum gg_primaries primaries;
    uint64_t measured_ns;
    GLint viewport[4]; /* the game's viewport at `measured_ns` */
    bool changed;      /* the reply to the pending request may be out of date */
    void *connection;  /* the xcb connection with a pending size request, or NULL */
    unsigned request_sequence;
};

/* Finds or adds the window's record. A new record replaces the least recently swapped. */
struct gg_gl_window *gg_gl_window_find(struct gg_gl_window windows[GG_GL_MAX_WINDOWS],
                                       uintptr_t handle);
/* True, with the size and colour space cleared, if the caller must measure them again. */
bool gg_gl_window_expire(struct gg_gl_window *window, const struct gg_gl *gl, uint64_t now_ns);

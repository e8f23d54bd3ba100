/* Our state for each OpenGL context that swaps, or whose draws we watch. */
#pragma once

#include "hud/gl/capture/state.h"
#include "hud/gl/overlay/overlay.h"
#include "hud/gl/timing/timestamps.h"
#include "hud/gl/window.h"

struct gg_gl_context {
    struct gg_gl_context *next;
    void *handle;
    bool in_use, destroyed;
    unsigned holders; /* threads that keep a pointer to it (current.h) */
    uint64_t acquired_ns;

    bool initialized; /* it has swapped */
    bool usable;      /* `gl` is loaded */
    struct gg_gl gl;
    const struct gg_gl_platform *platform; /* once it has swapped */
    struct gg_device device;
    uint32_t device_id;
    struct gg_gl_window windows[GG_GL_MAX_WINDOWS];
    struct gg_gl_timestamps timestamps;
    struct gg_gl_overlay overlay;
    struct gg_gl_overrides *overrides; /* NULL until it draws with GG_FEATURE_OVERRIDES */
    struct gg_gl_capture capture;
};

/* Finds or creates the state of the calling thread's current context, which stays valid until
 * gg_gl_context_release(). NULL if memory ran out. */
struct gg_gl_context *gg_gl_context_acquire(void *handle, uint64_t now_ns);
/* Likewise, but NULL for a context that has no state yet, or if `handle` is NULL. */
struct gg_gl_context *gg_gl_context_acquire_known(void *handle);
void gg_gl_context_release(struct gg_gl_context *context);
/* Finds or creates the state, and keeps it until gg_gl_context_drop(). NULL if memory ran out. */
struct gg_gl_context *gg_gl_context_hold(void *handle);
void gg_gl_context_drop(struct gg_gl_context *context);
/* Call when a context is destroyed. Its state stays until our queries in it have ended, since it
 * may be current on another thread. */
void gg_gl_context_note_destroyed(void *handle);
/* Call with a newly created context, and its share context if any. Returns `handle`. */
void *gg_gl_context_note_created(void *handle, const void *share);

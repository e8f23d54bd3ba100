/* The work before and after a buffer swap, common to GLX and EGL. */
#pragma once

#include "hud/gl/current.h"
#include "hud/gl/overlay/buffer-age.h"

struct gg_gl_platform {
    /* False if the system's library is not loaded. Must succeed before the other calls are used. */
    bool (*load)(void);
    gg_gl_lookup *look_up;
    void *(*current_context)(void);
    uintptr_t (*current_window)(void);
    uintptr_t (*read_window)(void); /* 0 if it is not known */
    /* Fills in the size and the colour space of the current window. */
    void (*measure)(void *display, const struct gg_device *device, struct gg_gl_window *window);
    /* Sets `preserved` and, if that is true, refreshes the colour space, which a copy must match.
     * False if the window is preserved but is not the read surface. May be NULL. */
    bool (*describe_target)(void *display, uintptr_t window, struct gg_gl_target *target);
    /* Adds what the window system knows about the current context's GPU to `device`. */
    void (*identify)(void *display, struct gg_device *device);
    bool is_glx;
};

struct gg_gl_swap {
    const struct gg_gl_platform *platform;
    void *display;
    uintptr_t window;
    bool failed; /* set by the caller, before gg_gl_swap_end() */

    /* The fields below are set by gg_gl_swap_begin(). */
    bool damages_all; /* the HUD changes pixels outside the game's damage */
    bool outermost;   /* not nested in another swap on this thread */
    bool overridden;  /* an override has changed this frame's picture */
    enum gg_gl_hud_outcome hud_outcome;
    struct gg_gl_context *context; /* NULL if this swap is not measured */
    struct gg_gl_surface *surface; /* NULL unless we await the window system's feedback */
    bool may_call_gl;
    uint64_t called_ns; /* just before the real swap */
};

/* Call these before and after the real swap. They preserve errno. */
void gg_gl_swap_begin(struct gg_gl_swap *swap);
void gg_gl_swap_end(struct gg_gl_swap *swap);

/* What happens around a swap, whichever the window system. */
#pragma once

#include "hud/gl/context.h"

struct gg_gl_platform {
    /* False if the system's library is not loaded. The others are called only after it. */
    bool (*load)(void);
    gg_gl_lookup *look_up;
    void *(*current_context)(void);
    uintptr_t (*current_window)(void);
    /* Fills in the size and the colour space of the context's window. */
    void (*measure)(void *display, struct gg_gl_context *context);
    /* Adds what the window system knows of the current context's GPU. */
    void (*identify)(void *display, struct gg_device *device);
};

struct gg_gl_swap {
    const struct gg_gl_platform *platform;
    void *display;
    uintptr_t window;
    bool drew_hud;
    struct gg_gl_context *context; /* NULL if this swap is left alone */
    bool may_call_gl;
};

/* Before and after the swap is passed on. They keep errno. */
void gg_gl_swap_begin(struct gg_gl_swap *swap);
void gg_gl_swap_end(struct gg_gl_swap *swap);

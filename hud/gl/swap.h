/* What happens around a swap, whichever the window system. */
#pragma once

#include "hud/gl/context.h"
#include "hud/gl/overlay/buffer-age.h"

struct gg_gl_platform {
    /* False if the system's library is not loaded. The others are called only after it. */
    bool (*load)(void);
    gg_gl_lookup *look_up;
    void *(*current_context)(void);
    uintptr_t (*current_window)(void);
    /* Fills in the size and the colour space of the current window. */
    void (*measure)(void *display, const struct gg_device *device, struct gg_gl_window *window);
    /* Sets `preserved`, and then also the colour space, which must be up to date for a copy. False
     * if the window is preserved but cannot be read. May be NULL. */
    bool (*describe_target)(void *display, uintptr_t window, struct gg_gl_target *target);
    /* Adds what the window system knows of the current context's GPU. */
    void (*identify)(void *display, struct gg_device *device);
};

struct gg_gl_swap {
    const struct gg_gl_platform *platform;
    void *display;
    uintptr_t window;

    /* The rest is set by gg_gl_swap_begin(). */
    bool damages_all; /* the HUD appears, changes or goes */
    bool outermost;   /* it set the thread's flag */
    enum gg_gl_hud_outcome hud_outcome;
    struct gg_gl_context *context; /* NULL if this swap is left alone */
    bool may_call_gl;
};

/* Before and after the swap is passed on. They keep errno. */
void gg_gl_swap_begin(struct gg_gl_swap *swap);
void gg_gl_swap_end(struct gg_gl_swap *swap);
/* True on a thread that is between those two. */
bool gg_gl_is_swapping(void);

/* The calling thread's current context, for hooks that run too often to ask the window system. */
#pragma once

#include "hud/gl/context.h"

/* In a preloaded library, initial-exec thread-local variables need no allocation. */
#define GG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* While this is set, hooks pass the thread's calls on untouched. It is set during a swap, and
 * while a capture or an override handles a draw. Our own calls go straight to the driver, but
 * another preload or a layered driver may lead them back to our hooks. */
extern GG_THREAD_LOCAL bool gg_gl_calls_are_ours;

/* Call when `handle`, which may be NULL, is known to be the thread's context. Calls no OpenGL. */
void gg_gl_current_note_bound(const struct gg_gl_platform *platform, void *handle);
/* NULL if no context is known to be current. */
void *gg_gl_current_handle(void);
/* The state of the thread's context, or NULL. Its `gl` may not be loaded. Calls no OpenGL. */
struct gg_gl_context *gg_gl_current_state(void);
/* The thread's context, with `gl` loaded, even if it never swaps. NULL if there is none that we can
 * use. Valid until the thread binds another. Call it only for captures and overrides, and never
 * between glBegin and glEnd: the first call after a bind may call OpenGL. */
struct gg_gl_context *gg_gl_current_context(void);

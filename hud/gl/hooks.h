/* The functions that we intercept. Each handler gets the function that the game would have called,
 * and then the game's arguments. Handles are opaque, so no window system's header is needed. */
#pragma once

#include "hud/gl/capture/capture-hooks.h"
#include "hud/gl/draw-hooks.h"
#include "hud/gl/overrides/state-hooks.h"
#include "hud/gl/surface-hooks.h"
#include "hud/gl/timing/timed-hooks.h"

#include <stdbool.h>
#include <stdint.h>

typedef void gg_function(void);

#define GG_LIST(...) __VA_ARGS__
/* A comma and the contents of `list`, or nothing for a function without `arguments`. */
#define GG_FOLLOWED_BY(list, arguments) GG_LIST_IF_ANY(list, GG_LIST arguments)
#define GG_LIST_IF_ANY(list, ...) __VA_OPT__(, GG_LIST list)

/* X(visibility, result, name, handler, parameters, arguments). Most functions are hidden: a
 * game's library may keep the pointer in a global variable of the same name, or link to an OpenGL
 * of its own, and an exported symbol of ours would override either. See imports.h for games that
 * link to them. */
#define GG_GL_HOOKS(X)                                                                             \
    X(hidden, void, glBeginQuery, gg_gl_begin_query, (unsigned target, unsigned query),            \
      (target, query))                                                                             \
    X(hidden, void, glBeginQueryARB, gg_gl_begin_query, (unsigned target, unsigned query),         \
      (target, query))                                                                             \
    X(hidden, void, glBeginQueryEXT, gg_gl_begin_query, (unsigned target, unsigned query),         \
      (target, query))                                                                             \
    X(hidden, void, glBeginQueryIndexed, gg_gl_begin_indexed_query,                                \
      (unsigned target, unsigned index, unsigned query), (target, index, query))                   \
    X(hidden, void, glGetQueryiv, gg_gl_get_query, (unsigned target, unsigned name, int *value),   \
      (target, name, value))                                                                       \
    X(hidden, void, glGetQueryivARB, gg_gl_get_query,                                              \
      (unsigned target, unsigned name, int *value), (target, name, value))                         \
    X(hidden, void, glGetQueryivEXT, gg_gl_get_query,                                              \
      (unsigned target, unsigned name, int *value), (target, name, value))                         \
    X(hidden, void, glGetQueryIndexediv, gg_gl_get_indexed_query,                                  \
      (unsigned target, unsigned index, unsigned name, int *value), (target, index, name, value))  \
    X(default, gg_function *, glXGetProcAddress, gg_get_proc_address, (const char *name), (name))  \
    X(default, gg_function *, glXGetProcAddressARB, gg_get_proc_address, (const char *name),       \
      (name))                                                                                      \
    X(default, gg_function *, eglGetProcAddress, gg_get_proc_address, (const char *name), (name))  \
    X(default, void, glXSwapBuffers, gg_glx_swap, (void *display, unsigned long drawable),         \
      (display, drawable))                                                                         \
    X(hidden, int64_t, glXSwapBuffersMscOML, gg_glx_swap_msc,                                      \
      (void *display, unsigned long drawable, int64_t target, int64_t divisor, int64_t remainder), \
      (display, drawable, target, divisor, remainder))                                             \
    X(default, void, glXQueryDrawable, gg_glx_query_drawable,                                      \
      (void *display, unsigned long drawable, int name, unsigned *value),                          \
      (display, drawable, name, value))                                                            \
    X(default, void *, glXCreateContext, gg_glx_create,                                            \
      (void *display, void *visual, void *share, int direct), (display, visual, share, direct))    \
    X(default, void *, glXCreateNewContext, gg_glx_create_new,                                     \
      (void *display, void *config, int type, void *share, int direct),                            \
      (display, config, type, share, direct))                                                      \
    X(hidden, void *, glXCreateContextAttribsARB, gg_glx_create_attribs,                           \
      (void *display, void *config, void *share, int direct, const int *attributes),               \
      (display, config, share, direct, attributes))                                                \
    X(default, int, glXMakeCurrent, gg_glx_make_current,                                           \
      (void *display, unsigned long drawable, void *context), (display, drawable, context))        \
    X(default, int, glXMakeContextCurrent, gg_glx_make_context_current,                            \
      (void *display, unsigned long draw, unsigned long read, void *context),                      \
      (display, draw, read, context))                                                              \
    X(hidden, int, glXMakeCurrentReadSGI, gg_glx_make_context_current,                             \
      (void *display, unsigned long draw, unsigned long read, void *context),                      \
      (display, draw, read, context))                                                              \
    X(default, void, glXDestroyContext, gg_glx_destroy, (void *display, void *context),            \
      (display, context))                                                                          \
    X(default, unsigned, eglSwapBuffers, gg_egl_swap, (void *display, void *surface),              \
      (display, surface))                                                                          \
    X(hidden, unsigned, eglSwapBuffersWithDamageKHR, gg_egl_swap_with_damage,                      \
      (void *display, void *surface, const int32_t *rectangles, int32_t count),                    \
      (display, surface, rectangles, count))                                                       \
    X(hidden, unsigned, eglSwapBuffersWithDamageEXT, gg_egl_swap_with_damage,                      \
      (void *display, void *surface, const int32_t *rectangles, int32_t count),                    \
      (display, surface, rectangles, count))                                                       \
    X(default, unsigned, eglQuerySurface, gg_egl_query_surface,                                    \
      (void *display, void *surface, int32_t name, int32_t *value),                                \
      (display, surface, name, value))                                                             \
    X(hidden, unsigned, eglSetDamageRegionKHR, gg_egl_set_damage_region,                           \
      (void *display, void *surface, int32_t *rectangles, int32_t count),                          \
      (display, surface, rectangles, count))                                                       \
    X(default, void *, eglCreateContext, gg_egl_create,                                            \
      (void *display, void *config, void *share, const int32_t *attributes),                       \
      (display, config, share, attributes))                                                        \
    X(default, unsigned, eglMakeCurrent, gg_egl_make_current,                                      \
      (void *display, void *draw, void *read, void *context), (display, draw, read, context))      \
    X(default, unsigned, eglReleaseThread, gg_egl_release_thread, (void), ())                      \
    X(default, unsigned, eglDestroyContext, gg_egl_destroy, (void *display, void *context),        \
      (display, context))                                                                          \
    X(default, unsigned, eglTerminate, gg_egl_terminate, (void *display), (display))               \
    GG_GL_CAPTURE_HOOKS(X)                                                                         \
    GG_GL_DRAW_HOOKS(X)                                                                            \
    GG_GL_TIMED_HOOKS(X)                                                                           \
    GG_GL_SURFACE_HOOKS(X)                                                                         \
    GG_GL_TRACKED_HOOKS(X) /* last, so that they can be left out */

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-redundant-declaration) */
#define GG_DECLARE_HANDLER(symbol_visibility, result, name, handler, parameters, arguments)        \
    result handler(result(*next) parameters GG_FOLLOWED_BY(parameters, arguments));
GG_GL_HOOKS(GG_DECLARE_HANDLER)
/* NOLINTEND(bugprone-macro-parentheses,readability-redundant-declaration) */

struct gg_gl_hook;

/* False if GG_NO_OVERRIDES_VARIABLE is set, so that we hook none of GG_GL_TRACKED_HOOKS. */
bool gg_hook_tracks_state(void);
/* NULL if we do not hook `name`. Calls no libc function unless `name` looks like OpenGL's. */
struct gg_gl_hook *gg_hook_find(const char *name);
/* Returns the function to give the game instead of `found`, the result of its lookup. NULL if
 * `found` is our own export and no library after us has the function. */
gg_function *gg_hook_wrap(struct gg_gl_hook *hook, gg_function *found);
bool gg_hook_is_exported(const struct gg_gl_hook *hook);
bool gg_hook_is_wrapper(const struct gg_gl_hook *hook, gg_function *function);
/* Records that the game got this function without our wrapper. Calls no libc function. */
void gg_hook_note_bypass(struct gg_gl_hook *hook);
/* True if any hook whose name starts with `name` was bypassed. */
bool gg_hook_was_bypassed(const char *name);
/* Likewise for the one hook of exactly this name. */
bool gg_hook_is_bypassed(const char *name);
/* Grows whenever another hook is bypassed. */
uint32_t gg_hook_bypass_count(void);
/* True if the game was given a wrapper of any hook whose name starts with `name`. */
bool gg_hook_was_wrapped(const char *name);

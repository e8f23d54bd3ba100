/* The rows of GG_GL_HOOKS that display feedback needs. Included by hooks.h. */
#pragma once

#define GG_GL_SURFACE_HOOKS(X)                                                                     \
    X(default, void *, eglGetDisplay, gg_egl_get_display, (void *native), (native))                \
    X(default, void *, eglGetPlatformDisplay, gg_egl_get_platform_display,                         \
      (unsigned platform, void *native, const void *attributes), (platform, native, attributes))   \
    X(hidden, void *, eglGetPlatformDisplayEXT, gg_egl_get_platform_display,                       \
      (unsigned platform, void *native, const void *attributes), (platform, native, attributes))   \
    X(default, void *, eglCreateWindowSurface, gg_egl_create_surface,                              \
      (void *display, void *config, uintptr_t window, const void *attributes),                     \
      (display, config, window, attributes))                                                       \
    X(default, void *, eglCreatePlatformWindowSurface, gg_egl_create_platform_surface,             \
      (void *display, void *config, void *window, const void *attributes),                         \
      (display, config, window, attributes))                                                       \
    X(hidden, void *, eglCreatePlatformWindowSurfaceEXT, gg_egl_create_platform_surface,           \
      (void *display, void *config, void *window, const void *attributes),                         \
      (display, config, window, attributes))                                                       \
    X(default, unsigned, eglDestroySurface, gg_egl_destroy_surface,                                \
      (void *display, void *surface), (display, surface))                                          \
    X(default, unsigned long, glXCreateWindow, gg_glx_create_window,                               \
      (void *display, void *config, unsigned long window, const int *attributes),                  \
      (display, config, window, attributes))                                                       \
    X(default, void, glXDestroyWindow, gg_glx_destroy_window,                                      \
      (void *display, unsigned long drawable), (display, drawable))

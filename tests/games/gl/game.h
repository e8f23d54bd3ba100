/* An OpenGL program for tests. It links to OpenGL if LINKED is defined, and otherwise uses dlopen()
 * as SDL does. Xlib is always loaded by dlopen(), so that a 32-bit build needs no 32-bit
 * development files. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glx.h>
#include <stdbool.h>

struct options {
    const char *profile;   /* compatibility, core or es */
    const char *swap;      /* symbol, looked-up or extended */
    const char *across;    /* kept across swaps: query, deleted-program or list */
    const char *partial;   /* partial redraws by: age, region or preserved */
    const char *own_timer; /* times some frames: plain, ARB, EXT, indexed or across */
    const char *two;       /* swaps two windows or two contexts in turn */
    const char
        *release;        /* how it releases a context before it renews or rebinds it: plain,
                            other, read, SGI, thread, terminate or elsewhere; or close, at its end */
    long rebind;         /* releases, rebinds and draws again this many times in each frame */
    const char *stall;   /* a scenario of stalls.c */
    const char *plug_in; /* a library that it loads; each frame then calls its play(frame) */
    long plug_in_frame;  /* the frame in which it loads that library */
    long settle;         /* sleeps in frame 1 until the hook's busy query may begin */
    long share;          /* the frame in which it creates a context that shares with its own */
    long flush;          /* calls glFlush before each frame's sleep */
    long egl, srgb, frames, frame_ms, width, height, colour, threads;
    long renew;         /* makes a new context every this many frames */
    long grow;          /* the frame in which the window doubles its height */
    long keep_viewport; /* keeps the old viewport when the window grows */
    long heavy, busy;   /* the frames that are slow on the GPU and on the CPU */
    long triangles;     /* transparent triangles drawn in each frame */
    long odd_state;     /* swaps in unusual state, and checks that all of it survives */
    long own_names;     /* from this frame, uses texture and query names without glGen* */
    long own_query;     /* counts its vertices in every other frame, and checks the result */
    long copy;          /* ends frames with a copy, which syncs llvmpipe, and no glGet */
    long destroy;       /* destroys its window in this frame, and keeps swapping */
    long linger;        /* at the end, gives up its context and sleeps this many ms */
    long no_compile;    /* checks that llvmpipe compiles nothing after the first swap */
    long no_query;      /* can be paused; checks at exit that no vertex query is active */
};

extern struct options options;

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

struct window {
    Display *display;
    Window id;
    GLXDrawable drawable;
    GLXFBConfig glx_config;
    EGLDisplay egl_display;
    EGLConfig egl_config;
    EGLSurface surface;
    void *context;
};

void window_open(struct window *window, int x);
/* A window of half the width, for the same context. */
struct window window_open_second(const struct window *first);
void window_make_current(const struct window *window);
/* Destroys the context, if there is one, and makes a new one current. */
void window_renew_context(struct window *window);
/* Leaves no context current, or another one, as `options.release` says. */
void window_release_context(const struct window *window);
/* Closes the display while the context is current. */
void window_close_display(const struct window *window);
void window_give_up_context(const struct window *window);
void window_create_shared_context(const struct window *window);
void window_resize(struct window *window, unsigned width, unsigned height);
void window_destroy(struct window *window);
void window_swap(struct window *window);
unsigned window_buffer_age(const struct window *window);
void window_set_preserved(const struct window *window, bool preserved);
void *find_function(const char *name);
void *find_past_hook(const char *name);
/* Asks the driver past the hook, which hides its queries from the game. */
GLint active_query(GLenum target);
#define GL(name) ((__typeof__(gl##name) *)find_function("gl" #name))

bool is_profile(const char *name);
/* 33 for 3.3. */
int context_version(void);

void set_clear_colour(long colour);
void draw_partly(struct window *window, long frame);
void run_own_timer(long frame);
void run_stall(long frame);

struct snapshot;
struct snapshot *snapshot_create(void);
/* Call once for each context. */
void set_odd_state(void);
/* Fills the window, leaving the state as it is. */
void clear_in_odd_state(void);
void snapshot_take(struct snapshot *snapshot);
/* Fails the program if the state has changed since snapshot_take(). */
void snapshot_check(struct snapshot *snapshot);

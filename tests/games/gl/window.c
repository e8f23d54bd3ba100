#include "tests/games/gl/game.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static void *open_function(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    void *function = handle ? dlsym(handle, name) : NULL;
    const char *error = dlerror();
    if (!function || error)
        fail("%s: %s", name, error ? error : "not found, and no error");
    return function;
}

#define OPEN(library, name) ((__typeof__(name) *)open_function(library, #name))
#define X11(name) OPEN("libX11.so.6", X##name)
#ifdef LINKED
#define GLX(name) glX##name
#define EGL(name) egl##name
#else
#define GLX(name) OPEN("libGL.so.1", glX##name)
#define EGL(name) OPEN("libEGL.so.1", egl##name)
#endif

void *find_function(const char *name)
{
#ifdef LINKED
    if (strcmp(name, "glBeginQuery") == 0)
        return (void *)glBeginQuery;
#endif
    static _Thread_local void *(*look_up)(const char *name);
    if (!look_up)
        look_up = options.egl ? (void *)EGL(GetProcAddress) : (void *)GLX(GetProcAddressARB);
    void *function = look_up(name);
    if (!function)
        fail("there is no %s", name);
    return function;
}

void *find_past_hook(const char *name)
{
    __typeof__(dlsym) *libc_dlsym = dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
    void *library = dlopen(name[0] == 'e' ? "libEGL.so.1" : "libGL.so.1", RTLD_LAZY);
    void *function = libc_dlsym && library ? libc_dlsym(library, name) : NULL;
    if (!function)
        fail("cannot find the system's %s", name);
    return function;
}

#define PAST_HOOK(name) ((__typeof__(name) *)find_past_hook(#name))

GLint active_query(GLenum target)
{
    GLint query = 0;
    PAST_HOOK(glGetQueryiv)(target, GL_CURRENT_QUERY, &query);
    return query;
}

static XVisualInfo *choose_glx_visual(struct window *window)
{
    static const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, GLX_DEPTH_SIZE, 24,
                                 GLX_STENCIL_SIZE, 8,    None};
    int count;
    GLXFBConfig *configs = GLX(ChooseFBConfig)(window->display, 0, wanted, &count);
    if (!configs)
        fail("no GLX configuration");
    window->glx_config = configs[0];
    return GLX(GetVisualFromFBConfig)(window->display, configs[0]);
}

static XVisualInfo *choose_egl_visual(struct window *window)
{
    static const EGLint wanted[] = {EGL_RED_SIZE,     8, EGL_DEPTH_SIZE, 24,
                                    EGL_STENCIL_SIZE, 8, EGL_NONE};
    EGLint count, id;
    window->egl_display = EGL(GetDisplay)(window->display);
    if (!EGL(Initialize)(window->egl_display, NULL, NULL) ||
        !EGL(ChooseConfig)(window->egl_display, wanted, &window->egl_config, 1, &count) || !count)
        fail("no EGL configuration");
    EGL(GetConfigAttrib)(window->egl_display, window->egl_config, EGL_NATIVE_VISUAL_ID, &id);
    return X11(GetVisualInfo)(window->display, VisualIDMask,
                              &(XVisualInfo){.visualid = (VisualID)id}, &count);
}

static void create_window(struct window *window, int x, long width)
{
    Display *display = window->display;
    const XVisualInfo *visual = options.egl ? choose_egl_visual(window) : choose_glx_visual(window);
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = X11(CreateColormap)(display, root, visual->visual, AllocNone)};
    window->id = X11(CreateWindow)(display, root, x, 0, (unsigned)width, (unsigned)options.height,
                                   0, visual->depth, InputOutput, visual->visual,
                                   CWColormap | CWBorderPixel, &attributes);
    X11(MapWindow)(display, window->id);
    X11(Sync)(display, False);
    window->drawable = options.destroy
                           ? GLX(CreateWindow)(display, window->glx_config, window->id, NULL)
                           : window->id;
    const EGLint srgb[] = {EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB, EGL_NONE};
    if (options.egl)
        window->surface = EGL(CreateWindowSurface)(window->egl_display, window->egl_config,
                                                   window->id, options.srgb ? srgb : NULL);
}

void window_open(struct window *window, int x)
{
    window->display = X11(OpenDisplay)(NULL);
    if (!window->display)
        fail("cannot open the display");
    create_window(window, x, options.width);
}

struct window window_open_second(const struct window *first)
{
    struct window second = *first;
    create_window(&second, (int)options.width, options.width / 2);
    return second;
}

void window_make_current(const struct window *window)
{
    if (options.egl)
        EGL(MakeCurrent)(window->egl_display, window->surface, window->surface, window->context);
    else
        GLX(MakeCurrent)(window->display, window->drawable, window->context);
}

unsigned window_buffer_age(const struct window *window)
{
    unsigned age = 0;
    if (!options.egl)
        GLX(QueryDrawable)(window->display, window->drawable, GLX_BACK_BUFFER_AGE_EXT, &age);
    else if (!EGL(QuerySurface)(window->egl_display, window->surface, EGL_BUFFER_AGE_EXT,
                                (EGLint *)&age))
        fail("there is no buffer age");
    return age;
}

void window_set_preserved(const struct window *window, bool preserved)
{
    const EGLint behaviour = preserved ? EGL_BUFFER_PRESERVED : EGL_BUFFER_DESTROYED;
    if (!EGL(SurfaceAttrib)(window->egl_display, window->surface, EGL_SWAP_BEHAVIOR, behaviour))
        fail("cannot set the swap behaviour");
}

/* Call in a context that was destroyed while current. The hook has dropped its state for that
 * context, and so no longer hides its query. */
static void check_no_timer(void)
{
    GLint query = 0;
    if (options.settle)
        GL(GetQueryiv)(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &query);
    if (query)
        fail("query %d is active in a destroyed context", query);
}

static bool is_release(const char *way)
{
    return strcmp(options.release, way) == 0;
}

static void *create_other_context(const struct window *window, void *share)
{
    return options.egl ? EGL(CreateContext)(window->egl_display, window->egl_config, share, NULL)
                       : GLX(CreateNewContext)(window->display, window->glx_config, GLX_RGBA_TYPE,
                                               share, True);
}

void window_release_context(const struct window *window)
{
    static void *other_context;
    if (is_release("other")) {
        struct window other = *window;
        other.context = other_context =
            other_context ? other_context : create_other_context(window, NULL);
        window_make_current(&other);
    } else if (is_release("read")) {
        GLX(MakeContextCurrent)(window->display, None, None, NULL);
    } else if (is_release("SGI")) {
        PFNGLXMAKECURRENTREADSGIPROC make_current = find_function("glXMakeCurrentReadSGI");
        make_current(window->display, None, None, NULL);
    } else if (is_release("thread")) {
        EGL(ReleaseThread)();
        EGL(BindAPI)(EGL_OPENGL_API);
    } else {
        window_make_current(&(struct window){window->display, .egl_display = window->egl_display});
    }
}

static void *destroy_context(void *argument)
{
    const struct window *window = argument;
    if (options.egl)
        EGL(DestroyContext)(window->egl_display, window->context);
    else
        GLX(DestroyContext)(window->display, window->context);
    return NULL;
}

static void check_no_query(void)
{
    if (active_query(GL_TIME_ELAPSED) || active_query(GL_VERTICES_SUBMITTED))
        fail("a query outlives its context");
}

static void make_current_past_hook(const struct window *window)
{
    if (options.egl)
        PAST_HOOK(eglMakeCurrent)
    (window->egl_display, window->surface, window->surface, window->context);
    else PAST_HOOK(glXMakeCurrent)(window->display, window->drawable, window->context);
}

/* A query that is left active crashes the driver only in some runs, so this looks for one. */
static void release_and_destroy(struct window *window)
{
    if (is_release("terminate")) {
        EGL(Terminate)(window->egl_display);
        check_no_query();
        window_release_context(window);
        create_window(window, 0, options.width);
    } else if (is_release("elsewhere")) {
        pthread_t thread;
        pthread_create(&thread, NULL, destroy_context, window);
        pthread_join(thread, NULL);
        /* A destroyed context cannot be bound again, but stays current if a release fails. */
        EGL(MakeCurrent)(EGL_NO_DISPLAY, NULL, NULL, NULL);
        if (EGL(GetError)() != EGL_BAD_DISPLAY)
            fail("the error of eglMakeCurrent was lost");
        check_no_query();
        window_release_context(window);
    } else {
        window_release_context(window);
        make_current_past_hook(window);
        check_no_query();
        make_current_past_hook(
            &(struct window){window->display, .egl_display = window->egl_display});
        destroy_context(window);
    }
    window->context = NULL;
}

static int check_at_close(Display *display, XExtCodes *codes)
{
    (void)display, (void)codes;
    check_no_query();
    return 0;
}

/* Xlib calls the latest callback first, so this one runs just before GLX destroys the context. */
static void check_queries_at_close(Display *display)
{
    int (*set_callback)(Display *, int, int (*)(Display *, XExtCodes *)) =
        open_function("libX11.so.6", "XESetCloseDisplay");
    set_callback(display, X11(AddExtension)(display)->extension, check_at_close);
}

void window_close_display(const struct window *window)
{
    X11(CloseDisplay)(window->display);
}

static bool renew_glx_context(struct window *window)
{
    static const int core[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 2,
                               None};
    Display *display = window->display;
    if (window->context) {
        if (!options.settle)
            GLX(MakeCurrent)(display, None, NULL);
        GLX(DestroyContext)(display, window->context);
        check_no_timer();
    }
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = find_function("glXCreateContextAttribsARB");
    window->context = is_profile("core") ? create(display, window->glx_config, NULL, True, core)
                                         : GLX(CreateNewContext)(display, window->glx_config,
                                                                 GLX_RGBA_TYPE, NULL, True);
    return window->context && GLX(MakeCurrent)(display, window->drawable, window->context);
}

/* The old context is destroyed while it is current, and swaps once more before it is released. */
static bool renew_egl_context(struct window *window)
{
    static const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2,
                                  EGL_NONE};
    static const EGLint es[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    EGLDisplay display = window->egl_display;
    if (window->context) {
        EGL(DestroyContext)(display, window->context);
        check_no_timer();
        EGL(SwapBuffers)(display, window->surface);
        EGL(MakeCurrent)(display, NULL, NULL, NULL);
    }
    EGL(BindAPI)(is_profile("es") ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const EGLint *attributes = is_profile("es") ? es : is_profile("core") ? core : NULL;
    window->context = EGL(CreateContext)(display, window->egl_config, NULL, attributes);
    return window->context &&
           EGL(MakeCurrent)(display, window->surface, window->surface, window->context);
}

void window_renew_context(struct window *window)
{
    if (options.release && window->context)
        release_and_destroy(window);
    if (!(options.egl ? renew_egl_context(window) : renew_glx_context(window)))
        fail("cannot make a %s context", options.profile);
    if (options.release && is_release("close"))
        check_queries_at_close(window->display);
}

void window_give_up_context(const struct window *window)
{
    if (options.egl)
        EGL(Terminate)(window->egl_display);
    else
        GLX(DestroyContext)(window->display, window->context);
}

void window_create_shared_context(const struct window *window)
{
    if (!create_other_context(window, window->context))
        fail("cannot make a shared context");
}

void window_resize(struct window *window, unsigned width, unsigned height)
{
    X11(ResizeWindow)(window->display, window->id, width, height);
    X11(Sync)(window->display, False);
}

/* Destroys only the server's GLX window, without Mesa's knowledge. The X window stays because
 * llvmpipe, unlike a GPU's driver, cannot swap without it. */
void window_destroy(struct window *window)
{
    struct cookie {
        unsigned sequence;
    } (*destroy)(void *, uint32_t) = open_function("libxcb-glx.so.0", "xcb_glx_delete_window");
    void *(*connection_of)(Display *) = open_function("libX11-xcb.so.1", "XGetXCBConnection");
    destroy(connection_of(window->display), (uint32_t)window->drawable);
    X11(Sync)(window->display, False);
}

static void swap_egl(struct window *window)
{
    if (strcmp(options.swap, "extended") == 0) {
        PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC swap = find_function("eglSwapBuffersWithDamageKHR");
        swap(window->egl_display, window->surface, (EGLint[]){0, 0, 1, 1}, 1);
    } else {
        PFNEGLSWAPBUFFERSPROC swap = strcmp(options.swap, "looked-up") == 0
                                         ? find_function("eglSwapBuffers")
                                         : (void *)EGL(SwapBuffers);
        swap(window->egl_display, window->surface);
    }
    const EGLint error = EGL(GetError)();
    if (error != EGL_SUCCESS)
        fail("EGL error %#x after a swap", (unsigned)error);
}

void window_swap(struct window *window)
{
    if (options.egl)
        swap_egl(window);
    else if (strcmp(options.swap, "looked-up") == 0)
        GL(XSwapBuffers)(window->display, window->drawable);
    else
        GLX(SwapBuffers)(window->display, window->drawable);
}

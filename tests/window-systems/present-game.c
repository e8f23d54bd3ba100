/* A GLX game on X11. Software drivers do not use the Present extension, so after each swap the game
 * presents a pixmap as Mesa's other drivers would. See script.h. It fails on any X error, and on
 * any event that it did not ask for. Its words:
 *
 *   egl, platform  uses EGL, and names its platform
 *   glxwindow      swaps a GLXWindow
 *   pbuffer        swaps a pbuffer, which is no window
 *   software       presents nothing
 *   absent         requires a server without Present, and presents nothing
 *   ids            prints how many resource ids its first swap took
 *   late           numbers its presents as if it had swapped 500 times before
 *   restart        counts from 1 again at frame 30, as Mesa does for a window that was not current
 *   twice          presents twice for each swap from frame 30
 *   released       under GLX, swaps once more in frame 30, without a current context
 *   unseen         looks up its swap with RTLD_NEXT in frame 30, and presents once more
 *   fails          under EGL, makes one more swap in frame 30, which fails
 *   stale          presents before each swap, so that the times are too early, as without vsync
 *   reopen         plays again on a new connection, without having destroyed anything
 *   recreate       under EGL, replaces its surface at frame 30 */
#include "tests/window-systems/script.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <X11/Xlib-xcb.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <xcb/present.h>

enum {
    SIZE = 64,
    SPECIAL_FRAME = 30,
    EARLIER_SWAPS = 500,
    QUEUE_LENGTH = 2,
};

struct game {
    Display *display;
    xcb_connection_t *connection;
    Window window;
    GLXDrawable drawable;
    EGLDisplay egl;
    EGLConfig config;
    EGLContext context;
    EGLSurface surface;

    Pixmap pixmap;
    xcb_special_event_t *events;
    uint32_t serial, outstanding;
    uint32_t first_swap; /* the swap with serial 1 */
    uint64_t refresh;    /* the count at the last completion */
};

static void open_window(struct game *game, int visual_id)
{
    int count;
    const XVisualInfo *visual = XGetVisualInfo(
        game->display, VisualIDMask, &(XVisualInfo){.visualid = (VisualID)visual_id}, &count);
    const Window root = DefaultRootWindow(game->display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(game->display, root, visual->visual, AllocNone)};
    game->window =
        XCreateWindow(game->display, root, 0, 0, SIZE, SIZE, 0, visual->depth, InputOutput,
                      visual->visual, CWColormap | CWBorderPixel, &attributes);
    XMapWindow(game->display, game->window);
    game->pixmap = XCreatePixmap(game->display, root, SIZE, SIZE, (unsigned)visual->depth);
    if (script_says("absent")) {
        require(!xcb_get_extension_data(game->connection, &xcb_present_id)->present,
                "the server lacks Present");
        return;
    }
    const uint32_t selection = xcb_generate_id(game->connection);
    game->events = xcb_register_for_special_xge(game->connection, &xcb_present_id, selection, NULL);
    xcb_present_select_input(game->connection, selection, (uint32_t)game->window,
                             XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY);
}

static void start_glx(struct game *game)
{
    static const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_DRAWABLE_TYPE,
                                 GLX_WINDOW_BIT | GLX_PBUFFER_BIT, None};
    static const int size[] = {GLX_PBUFFER_WIDTH, SIZE, GLX_PBUFFER_HEIGHT, SIZE, None};
    int count, visual_id;
    const GLXFBConfig *configs = glXChooseFBConfig(game->display, 0, wanted, &count);
    require(configs, "GLX has a configuration");
    glXGetFBConfigAttrib(game->display, configs[0], GLX_VISUAL_ID, &visual_id);
    open_window(game, visual_id);
    game->drawable = game->window;
    if (script_says("glxwindow"))
        game->drawable = glXCreateWindow(game->display, configs[0], game->window, NULL);
    if (script_says("pbuffer"))
        game->drawable = glXCreatePbuffer(game->display, configs[0], size);
    glXMakeCurrent(game->display, game->drawable,
                   glXCreateNewContext(game->display, configs[0], GLX_RGBA_TYPE, NULL, True));
}

static void create_surface(struct game *game)
{
    game->surface =
        script_says("platform")
            ? eglCreatePlatformWindowSurface(game->egl, game->config, &game->window, NULL)
            : eglCreateWindowSurface(game->egl, game->config, game->window, NULL);
    require(eglMakeCurrent(game->egl, game->surface, game->surface, game->context),
            "the surface becomes current");
}

static void start_egl(struct game *game)
{
    static const EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    game->egl = script_says("platform")
                    ? eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, game->display, NULL)
                    : eglGetDisplay(game->display);
    EGLint count = 0, visual_id;
    require(eglInitialize(game->egl, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
                eglChooseConfig(game->egl, wanted, &game->config, 1, &count) && count,
            "EGL has a configuration");
    eglGetConfigAttrib(game->egl, game->config, EGL_NATIVE_VISUAL_ID, &visual_id);
    open_window(game, visual_id);
    game->context = eglCreateContext(game->egl, game->config, EGL_NO_CONTEXT, NULL);
    create_surface(game);
}

/* Takes the completions that have come, and waits until at most `allowed` are outstanding. */
static void take_completions(struct game *game, uint32_t allowed)
{
    if (!game->events)
        return;
    xcb_flush(game->connection);
    xcb_present_complete_notify_event_t *event;
    while ((event = (void *)(game->outstanding > allowed
                                 ? xcb_wait_for_special_event
                                 : xcb_poll_for_special_event)(game->connection, game->events))) {
        script_print_answer(
            game->first_swap + event->serial - 1,
            event->mode == XCB_PRESENT_COMPLETE_MODE_SKIP ? 0 : event->ust * GG_MICROSECOND);
        game->refresh = event->msc;
        game->outstanding--;
        free(event);
    }
}

static void present(struct game *game)
{
    game->outstanding++;
    const uint64_t target = script.period_ns ? 0 : game->refresh + game->outstanding;
    xcb_present_pixmap(game->connection, (uint32_t)game->window, (uint32_t)game->pixmap,
                       ++game->serial, 0, 0, 0, 0, 0, 0, 0, 0, target, 0, 0, 0, NULL);
    const bool must_finish = script_says("stale") || (!script.period_ns && !game->refresh);
    take_completions(game, must_finish ? 0 : script.period_ns ? UINT32_MAX : QUEUE_LENGTH);
}

static void restart_count(struct game *game)
{
    take_completions(game, 0);
    game->first_swap += game->serial;
    game->serial = 0;
}

static void play_special_frame(struct game *game)
{
    if (script_says("released")) {
        GLXContext context = glXGetCurrentContext();
        glXMakeCurrent(game->display, None, NULL);
        glXSwapBuffers(game->display, game->drawable);
        present(game);
        glXMakeCurrent(game->display, game->drawable, context);
    }
    if (script_says("unseen")) {
        require(dlsym(RTLD_NEXT, "glXSwapBuffers"), "the swap is found");
        present(game);
        take_completions(game, 0);
        game->first_swap--;
    }
    if (script_says("fails")) {
        PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC swap =
            (void *)eglGetProcAddress("eglSwapBuffersWithDamageKHR");
        take_completions(game, 0);
        require(!swap(game->egl, game->surface, NULL, -1), "the swap fails");
        game->first_swap++;
    }
    if (script_says("restart") || script_says("recreate"))
        restart_count(game);
    if (script_says("recreate")) {
        eglDestroySurface(game->egl, game->surface);
        eglMakeCurrent(game->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        create_surface(game);
    }
}

static void play(unsigned first_swap)
{
    struct game game = {.display = XOpenDisplay(NULL),
                        .first_swap = first_swap,
                        .serial = script_says("late") ? EARLIER_SWAPS : 0};
    require(game.display, "there is an X server");
    game.connection = XGetXCBConnection(game.display);
    (script_says("egl") ? start_egl : start_glx)(&game);
    for (unsigned frame = 0; frame < script.frames; frame++) {
        if (frame == SPECIAL_FRAME)
            play_special_frame(&game);
        script_draw();
        if (script_says("stale") || (script_says("twice") && frame >= SPECIAL_FRAME))
            present(&game);
        const uint32_t id = xcb_generate_id(game.connection);
        if (game.egl)
            eglSwapBuffers(game.egl, game.surface);
        else
            glXSwapBuffers(game.display, game.drawable);
        if (script_says("ids") && frame == 0)
            printf("%u ids\n", xcb_generate_id(game.connection) - id - 1);
        if (game.events && !script_says("stale") && !script_says("software") &&
            !script_says("pbuffer"))
            present(&game);
    }
    if (game.egl) {
        eglMakeCurrent(game.egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglTerminate(game.egl);
    } else {
        glXMakeCurrent(game.display, None, NULL);
    }
    take_completions(&game, 0);
    XSync(game.display, False);
    require(!XPending(game.display), "no event reaches the game's queue");
    XCloseDisplay(game.display);
}

int main(int count, char **arguments)
{
    script_read(count, arguments);
    play(0);
    if (script_says("reopen"))
        play(script.frames);
    return 0;
}

/* Clears a window with OpenGL. */
#include "bench/overhead/frames.h"

#include <GL/glx.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static Display *display;
static Window window;

static void draw(void)
{
    frames_enter_driver();
    glClear(GL_COLOR_BUFFER_BIT);
    glXSwapBuffers(display, window);
    frames_leave_driver();
}

static bool open_window(void)
{
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None};
    display = XOpenDisplay(NULL);
    XVisualInfo *visual = display ? glXChooseVisual(display, DefaultScreen(display), wanted) : NULL;
    if (!visual)
        return false;
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    window = XCreateWindow(display, root, 0, 0, WINDOW_SIDE, WINDOW_SIDE, 0, visual->depth,
                           InputOutput, visual->visual, CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    GLXContext context = glXCreateContext(display, visual, NULL, True);
    XFree(visual);
    return context && glXMakeCurrent(display, window, context);
}

int main(int argc, char **argv)
{
    if (!open_window()) {
        fputs("cannot open an OpenGL window\n", stderr);
        return EXIT_FAILURE;
    }
    glClearColor(0.2F, 0.4F, 0.6F, 1);
    return frames_run(argc, argv, draw);
}

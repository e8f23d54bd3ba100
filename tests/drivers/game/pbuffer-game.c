/* usage: pbuffer-game DRAWS
 * An OpenGL game with no window system, since radeonsi cannot present to Xvfb. Each frame has two
 * submissions of DRAWS triangles, with a sleep between them that is no GPU time. SIGTERM ends it.
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SLEEP_US 10000

static volatile sig_atomic_t stopping;

static void stop(int signal_number)
{
    stopping = signal_number;
}

static EGLSurface open_pbuffer(EGLDisplay display)
{
    static const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT,   EGL_RED_SIZE,    8,
                                    EGL_NONE};
    static const EGLint size[] = {EGL_WIDTH, 640, EGL_HEIGHT, 480, EGL_NONE};
    EGLConfig config;
    EGLint count;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0)
        return EGL_NO_SURFACE;
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
    return eglMakeCurrent(display, surface, surface, context) ? surface : EGL_NO_SURFACE;
}

static void submit_triangles(long count)
{
    for (long i = 0; i < count; i++)
        glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
}

int main(int argc, char **argv)
{
    static const GLfloat corners[] = {-1, -1, 1, -1, 0, 1};
    if (argc != 2) {
        fprintf(stderr, "usage: pbuffer-game DRAWS\n");
        return 2;
    }
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLSurface surface = open_pbuffer(display);
    if (surface == EGL_NO_SURFACE) {
        fprintf(stderr, "cannot draw to a pbuffer: EGL error %#x\n", (unsigned)eglGetError());
        return 1;
    }
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners);
    const long draws = strtol(argv[1], NULL, 10);
    signal(SIGTERM, stop);
    while (!stopping) {
        glClear(GL_COLOR_BUFFER_BIT);
        submit_triangles(draws);
        usleep(SLEEP_US);
        submit_triangles(draws);
        eglSwapBuffers(display, surface);
    }
    GLenum error = glGetError();
    if (error)
        fprintf(stderr, "OpenGL error %#x\n", error);
    eglTerminate(display);
    return error != GL_NO_ERROR;
}

/* usage: gl-scene SCENE [NAME=VALUE...]. frames=0 runs until it is killed. With bits=8, 10 or 16
 * (float) it draws to an EGL pixel buffer, which needs no display. samples=N needs EGL. */
#include "tests/games/gl-scene/scene.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct options options = {"compatibility", "symbol", .frames = 20, .width = WIDTH,
                          .height = HEIGHT};
long draw_count;
static long bits, samples;

#define EGL(name) ((__typeof__(egl##name) *)dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "egl" #name))

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

bool is_profile(const char *name)
{
    return strcmp(options.profile, name) == 0;
}

int context_version(void)
{
    const char *number = strpbrk((const char *)GL(GetString)(GL_VERSION), "123456789");
    return (number[0] - '0') * 10 + number[2] - '0';
}

static void read_option(char *word)
{
    static const struct {
        const char *name;
        long *number;
    } known[] = {{"egl", &options.egl},
                 {"frames", &options.frames},
                 {"frame_ms", &options.frame_ms},
                 {"srgb", &options.srgb},
                 {"bits", &bits},
                 {"samples", &samples},
                 {"draws", &draw_count}};
    const char *name = strsep(&word, "=");
    if (word && strcmp(name, "profile") == 0) {
        options.profile = word;
        return;
    }
    for (size_t i = 0; word && i < sizeof known / sizeof *known; i++) {
        if (strcmp(known[i].name, name) == 0) {
            *known[i].number = strtol(word, NULL, 0);
            return;
        }
    }
    fail("unknown option %s", name);
}

static void choose_config(struct window *window, EGLint surface_type, EGLint red_bits)
{
    enum {
        MAX_CONFIGS = 256
    };
    const EGLint type =
        red_bits == 16 ? EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT : EGL_COLOR_COMPONENT_TYPE_FIXED_EXT;
    const EGLint wanted[][2] = {{EGL_SURFACE_TYPE, surface_type},
                                {EGL_ALPHA_SIZE, 1},
                                {EGL_DEPTH_SIZE, 24},
                                {EGL_SAMPLES, (EGLint)samples},
                                {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT},
                                {EGL_COLOR_COMPONENT_TYPE_EXT, type},
                                {EGL_NONE}};
    EGLDisplay display = window->egl_display;
    EGLConfig configs[MAX_CONFIGS];
    EGLint count = 0, red = 0;
    EGL(ChooseConfig)(display, (const EGLint *)wanted, configs, MAX_CONFIGS, &count);
    for (EGLint i = 0; i < count && red != red_bits; i++)
        EGL(GetConfigAttrib)(display, window->egl_config = configs[i], EGL_RED_SIZE, &red);
    if (red != red_bits)
        fail("no such EGL configuration");
}

static void open_pixel_buffer(struct window *window)
{
    options.egl = true;
    window->egl_display = EGL(GetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGL(Initialize)(window->egl_display, NULL, NULL);
    choose_config(window, EGL_PBUFFER_BIT, (EGLint)bits);
    window->surface =
        EGL(CreatePbufferSurface)(window->egl_display, window->egl_config,
                                  (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE});
}

static void open_window(struct window *window)
{
    window_open(window, 0);
    if (!samples)
        return;
    EGL(DestroySurface)(window->egl_display, window->surface);
    choose_config(window, EGL_WINDOW_BIT, 8);
    window->surface =
        EGL(CreateWindowSurface)(window->egl_display, window->egl_config, window->id, NULL);
}

/* Unlike glGetError, this also sees an error that comes while another is pending. */
static void report_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                         const GLchar *message, const void *data)
{
    (void)source, (void)id, (void)severity, (void)length, (void)data;
    if (type == GL_DEBUG_TYPE_ERROR)
        fail("OpenGL error: %s", message);
}

void swap(struct window *window)
{
    if (bits)
        GL(Flush)();
    window_swap(window);
    usleep((useconds_t)options.frame_ms * 1000);
}

int main(int argc, char **argv)
{
    const struct scene *scene = scenes;
    while (scene->name && (argc < 2 || strcmp(scene->name, argv[1]) != 0))
        scene++;
    if (!scene->name)
        fail("there is no such scene");
    for (int i = 2; i < argc; i++)
        read_option(argv[i]);
    struct window window = {0};
    if (bits)
        open_pixel_buffer(&window);
    else
        open_window(&window);
    window_renew_context(&window);
    GL(DebugMessageCallback)(report_error, NULL);
    GL(Enable)(GL_DEBUG_OUTPUT);
    GL(Enable)(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    scene->prepare();
    for (long frame = 0; !options.frames || frame < options.frames; frame++) {
        scene->draw(&window);
        if (GL(GetError)())
            fail("frame %ld has an error", frame);
    }
    window_give_up_context(&window);
    return 0;
}

/* Preloaded after our hook, this adds a tiling GPU's features to llvmpipe: two alternating back
 * buffers, buffer age and damage regions. It ends the game if a pixel changes outside the declared
 * damage. For gl-game-linked, in the compatibility profile and at its default size. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum {
    WIDTH = 200,
    HEIGHT = 100,
    BUFFERS = 2,
};

typedef uint32_t picture[HEIGHT][WIDTH];

static picture buffers[BUFFERS];
static unsigned swaps;
static EGLint region[2][4], region_count;

static unsigned age(void)
{
    return swaps < BUFFERS ? 0 : BUFFERS;
}

static bool is_inside(const EGLint *areas, EGLint count, int x, int y)
{
    for (const EGLint *area = areas; area < areas + 4 * (size_t)count; area += 4) {
        if (x >= area[0] && x < area[0] + area[2] && y >= area[1] && y < area[1] + area[3])
            return true;
    }
    return false;
}

static void check_changes(picture before, picture after, const EGLint *areas, EGLint count,
                          const char *what)
{
    for (int y = 0; count && y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (before[y][x] == after[y][x] || is_inside(areas, count, x, y))
                continue;
            fprintf(stderr, "swap %u changes %d,%d, outside %s\n", swaps, x, y, what);
            _exit(1);
        }
    }
}

static void keep_back_buffer(const EGLint *damage, EGLint count)
{
    static picture drawn;
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, drawn);
    check_changes(buffers[swaps % BUFFERS], drawn, region[0], region_count, "the damage region");
    if (swaps)
        check_changes(buffers[(swaps - 1) % BUFFERS], drawn, damage, count, "the swap's damage");
    memcpy(buffers[swaps++ % BUFFERS], drawn, sizeof drawn);
    region_count = 0;
}

static void bring_back_other_buffer(void)
{
    GLint program;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    glUseProgram(0);
    glDisable(GL_SCISSOR_TEST);
    glWindowPos2i(0, 0);
    glDrawPixels(WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, buffers[swaps % BUFFERS]);
    glUseProgram((GLuint)program);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORT void glXSwapBuffers(Display *display, GLXDrawable drawable)
{
    keep_back_buffer(NULL, 0);
    NEXT(glXSwapBuffers)(display, drawable);
    bring_back_other_buffer();
}

EXPORT void glXQueryDrawable(Display *display, GLXDrawable drawable, int name, unsigned *value)
{
    if (name == GLX_BACK_BUFFER_AGE_EXT)
        *value = age();
    else
        NEXT(glXQueryDrawable)(display, drawable, name, value);
}

static EGLBoolean swap_with_damage(EGLDisplay display, EGLSurface surface, const EGLint *damage,
                                   EGLint count)
{
    keep_back_buffer(damage, count);
    const EGLBoolean swapped = NEXT(eglSwapBuffers)(display, surface);
    bring_back_other_buffer();
    return swapped;
}

static EGLBoolean set_region(EGLDisplay display, EGLSurface surface, EGLint *areas, EGLint count)
{
    (void)display, (void)surface;
    region_count = count;
    memcpy(region, areas, (size_t)count * sizeof *region);
    return EGL_TRUE;
}

EXPORT EGLBoolean eglQuerySurface(EGLDisplay display, EGLSurface surface, EGLint name,
                                  EGLint *value)
{
    if (name != EGL_BUFFER_AGE_EXT)
        return NEXT(eglQuerySurface)(display, surface, name, value);
    *value = (EGLint)age();
    return EGL_TRUE;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORT void (*eglGetProcAddress(const char *name))(void)
{
    if (strcmp(name, "eglSwapBuffersWithDamageKHR") == 0)
        return (void (*)(void))swap_with_damage;
    if (strcmp(name, "eglSetDamageRegionKHR") == 0)
        return (void (*)(void))set_region;
    return NEXT(eglGetProcAddress)(name);
}

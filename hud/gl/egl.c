#include "hud/common/frame.h"
#include "hud/gl/display/surface.h"
#include "hud/gl/loader.h"
#include "hud/gl/swap.h"
#include "hud/gl/timing/game-queries.h"

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static struct {
    gg_gl_lookup *_Atomic look_up; /* set last, as a "loaded" flag */
    _Atomic PFNEGLGETCURRENTCONTEXTPROC current_context;
    _Atomic PFNEGLGETCURRENTSURFACEPROC current_surface;
    _Atomic PFNEGLQUERYSURFACEPROC query_surface;
    _Atomic PFNEGLQUERYSTRINGPROC query_string;
} egl;

/* Those that a screenshot cannot take for sRGB. */
static const struct {
    EGLint name;
    enum gg_transfer transfer;
    enum gg_primaries primaries;
    bool is_hdr;
} colour_spaces[] = {
    {EGL_GL_COLORSPACE_BT2020_PQ_EXT, GG_TRANSFER_PQ, GG_PRIMARIES_BT2020, true},
    {EGL_GL_COLORSPACE_BT2020_LINEAR_EXT, GG_TRANSFER_LINEAR, GG_PRIMARIES_BT2020, true},
    {EGL_GL_COLORSPACE_SCRGB_LINEAR_EXT, GG_TRANSFER_SCRGB, GG_PRIMARIES_BT709, true},
    {EGL_GL_COLORSPACE_DISPLAY_P3_LINEAR_EXT, GG_TRANSFER_LINEAR, GG_PRIMARIES_P3, false},
    {EGL_GL_COLORSPACE_DISPLAY_P3_EXT, GG_TRANSFER_SRGB, GG_PRIMARIES_P3, false},
    {EGL_GL_COLORSPACE_DISPLAY_P3_PASSTHROUGH_EXT, GG_TRANSFER_SRGB, GG_PRIMARIES_P3, false},
};

static bool load(void)
{
    if (egl.look_up)
        return true;
    egl.current_context = (void *)gg_loader_find_system("eglGetCurrentContext");
    if (!egl.current_context)
        return false;
    egl.current_surface = (void *)gg_loader_find_system("eglGetCurrentSurface");
    egl.query_surface = (void *)gg_loader_find_system("eglQuerySurface");
    egl.query_string = (void *)gg_loader_find_system("eglQueryString");
    if (egl.current_surface && egl.query_surface && egl.query_string)
        egl.look_up = (gg_gl_lookup *)gg_loader_find_system("eglGetProcAddress");
    return egl.look_up;
}

static gg_function *look_up(const char *name)
{
    return egl.look_up(name);
}

static void *current_context(void)
{
    return egl.current_context();
}

static uintptr_t current_window(void)
{
    return (uintptr_t)egl.current_surface(EGL_DRAW);
}

static uintptr_t read_window(void)
{
    return (uintptr_t)egl.current_surface(EGL_READ);
}

static EGLint attribute_of(void *display, uintptr_t window, EGLint name)
{
    EGLint value = 0;
    egl.query_surface(display, (EGLSurface)window, name, &value);
    return value;
}

static EGLint colour_space_of(void *display, uintptr_t window)
{
    return gg_gl_has_extension(egl.query_string(display, EGL_EXTENSIONS), "EGL_KHR_gl_colorspace")
               ? attribute_of(display, window, EGL_GL_COLORSPACE)
               : EGL_GL_COLORSPACE_LINEAR;
}

static bool encodes_srgb(EGLint space)
{
    return space == EGL_GL_COLORSPACE_SRGB || space == EGL_GL_COLORSPACE_DISPLAY_P3_EXT;
}

static void measure(void *display, const struct gg_device *device, struct gg_gl_window *window)
{
    (void)device;
    window->width = (uint32_t)attribute_of(display, window->handle, EGL_WIDTH);
    window->height = (uint32_t)attribute_of(display, window->handle, EGL_HEIGHT);
    const EGLint space = colour_space_of(display, window->handle);
    window->encodes_srgb = encodes_srgb(space);
    for (size_t i = 0; i < GG_COUNT(colour_spaces); i++) {
        if (colour_spaces[i].name != space)
            continue;
        window->transfer = colour_spaces[i].transfer;
        window->primaries = colour_spaces[i].primaries;
        window->is_hdr = colour_spaces[i].is_hdr;
    }
}

/* Called at each swap, since the game may change EGL_SWAP_BEHAVIOR at any time. */
static bool describe_target(void *display, uintptr_t window, struct gg_gl_target *target)
{
    target->preserved = attribute_of(display, window, EGL_SWAP_BEHAVIOR) == EGL_BUFFER_PRESERVED;
    if (!target->preserved)
        return true;
    target->encodes_srgb = encodes_srgb(colour_space_of(display, window));
    return read_window() == window;
}

static void identify(void *display, struct gg_device *device)
{
    const char *client = egl.query_string(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    if (!gg_gl_has_extension(client, "EGL_EXT_device_query") &&
        !gg_gl_has_extension(client, "EGL_EXT_device_base"))
        return;
    PFNEGLQUERYDISPLAYATTRIBEXTPROC query_display = (void *)look_up("eglQueryDisplayAttribEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC query = (void *)look_up("eglQueryDeviceStringEXT");
    EGLAttrib found = 0;
    if (!query_display || !query || !query_display(display, EGL_DEVICE_EXT, &found) || !found)
        return;
    EGLDeviceEXT gpu = (EGLDeviceEXT)found;
    const char *extensions = query(gpu, EGL_EXTENSIONS), *path = NULL;
    if (gg_gl_has_extension(extensions, "EGL_EXT_device_drm_render_node"))
        path = query(gpu, EGL_DRM_RENDER_NODE_FILE_EXT);
    if (!path && gg_gl_has_extension(extensions, "EGL_EXT_device_drm"))
        path = query(gpu, EGL_DRM_DEVICE_FILE_EXT);
    if (path && strrchr(path, '/'))
        snprintf(device->drm_node, sizeof device->drm_node, "%s", strrchr(path, '/') + 1);
}

static const struct gg_gl_platform platform = {
    load,    look_up,         current_context, current_window, read_window,
    measure, describe_target, identify,        false};

unsigned gg_egl_swap(unsigned (*next)(void *, void *), void *display, void *surface)
{
    struct gg_gl_swap swap = {&platform, display, .window = (uintptr_t)surface};
    gg_gl_swap_begin(&swap);
    const unsigned swapped = next(display, surface);
    swap.failed = !swapped;
    gg_gl_swap_end(&swap);
    return swapped;
}

/* A count of 0 damages the whole surface. */
unsigned gg_egl_swap_with_damage(unsigned (*next)(void *, void *, const int32_t *, int32_t),
                                 void *display, void *surface, const int32_t *rectangles,
                                 int32_t count)
{
    struct gg_gl_swap swap = {&platform, display, .window = (uintptr_t)surface};
    gg_gl_swap_begin(&swap);
    const unsigned swapped =
        next(display, surface, rectangles, swap.damages_all && count > 0 ? 0 : count);
    swap.failed = !swapped;
    gg_gl_swap_end(&swap);
    return swapped;
}

unsigned gg_egl_query_surface(unsigned (*next)(void *, void *, int32_t, int32_t *), void *display,
                              void *surface, int32_t name, int32_t *value)
{
    const unsigned succeeded = next(display, surface, name, value);
    if (succeeded && name == EGL_BUFFER_AGE_EXT)
        *value = (int32_t)gg_buffer_age_adjust((uintptr_t)surface, (uint32_t)*value);
    return succeeded;
}

unsigned gg_egl_set_damage_region(unsigned (*next)(void *, void *, int32_t *, int32_t),
                                  void *display, void *surface, int32_t *rectangles, int32_t count)
{
    return next(display, surface, rectangles,
                gg_buffer_age_set_region((uintptr_t)surface, rectangles, count));
}

void *gg_egl_create(void *(*next)(void *, void *, void *, const int32_t *), void *display,
                    void *config, void *share, const int32_t *attributes)
{
    return gg_gl_context_note_created(next(display, config, share, attributes), share);
}

unsigned gg_egl_make_current(unsigned (*next)(void *, void *, void *, void *), void *display,
                             void *draw, void *read, void *context)
{
    const bool switches = gg_game_queries_begin_switch(context);
    const unsigned succeeded = next(display, draw, read, context);
    if (succeeded)
        gg_gl_current_note_bound(&platform, context);
    if (switches)
        gg_game_queries_end_switch(succeeded && context);
    return succeeded;
}

unsigned gg_egl_release_thread(unsigned (*next)(void))
{
    const bool switches = gg_game_queries_begin_switch(NULL);
    const unsigned succeeded = next();
    gg_gl_current_note_bound(&platform, NULL);
    if (switches)
        gg_game_queries_end_switch(false);
    return succeeded;
}

unsigned gg_egl_destroy(unsigned (*next)(void *, void *), void *display, void *context)
{
    gg_frame_note_window_closed();
    gg_game_queries_end_ours_in(context);
    gg_gl_context_note_destroyed(context);
    return next(display, context);
}

/* This destroys the display's contexts too. */
unsigned gg_egl_terminate(unsigned (*next)(void *), void *display)
{
    gg_game_queries_end_ours();
    gg_frame_note_window_closed();
    gg_gl_surface_forget(display, GG_ALL_SURFACES, false);
    return next(display);
}

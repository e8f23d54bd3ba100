#include "hud/common/frame.h"
#include "hud/gl/display/xlib.h"
#include "hud/gl/loader.h"
#include "hud/gl/mesa-size.h"
#include "hud/gl/swap.h"
#include "hud/gl/timing/game-queries.h"

#include <stdatomic.h>
#include <string.h>

enum {
    GLX_BACK_BUFFER_AGE_EXT = 0x20F4,
    GLX_SCREEN = 0x800C,
    GLX_RENDERER_VENDOR_ID_MESA = 0x8183,
    GLX_RENDERER_DEVICE_ID_MESA = 0x8184,
};

static struct {
    gg_gl_lookup *_Atomic look_up; /* set last, as a "loaded" flag */
    void *(*_Atomic current_context)(void);
    unsigned long (*_Atomic current_drawable)(void);
    unsigned long (*_Atomic read_drawable)(void);
    void (*_Atomic query_drawable)(void *display, unsigned long drawable, int name,
                                   unsigned *value);
} glx;

static bool load(void)
{
    if (glx.look_up)
        return true;
    gg_gl_lookup *look_up = (gg_gl_lookup *)gg_loader_find_system("glXGetProcAddressARB");
    if (!look_up)
        return false;
    glx.current_context = (void *)look_up("glXGetCurrentContext");
    glx.current_drawable = (void *)look_up("glXGetCurrentDrawable");
    glx.read_drawable = (void *)look_up("glXGetCurrentReadDrawable");
    glx.query_drawable = (void *)look_up("glXQueryDrawable");
    if (glx.current_context && glx.current_drawable && glx.query_drawable)
        glx.look_up = look_up;
    return glx.look_up;
}

static gg_function *look_up(const char *name)
{
    return glx.look_up(name);
}

static void *current_context(void)
{
    return glx.current_context();
}

static uintptr_t current_window(void)
{
    return glx.current_drawable();
}

static uintptr_t read_window(void)
{
    return glx.read_drawable ? glx.read_drawable() : 0;
}

static void measure(void *display, const struct gg_device *device, struct gg_gl_window *window)
{
    if (strstr(device->driver, "Mesa") && gg_mesa_query_size(display, window))
        return;
    glx.query_drawable(display, window->handle, GLX_WIDTH, &window->width);
    glx.query_drawable(display, window->handle, GLX_HEIGHT, &window->height);
}

/* XCloseDisplay destroys the current context too. */
static int end_queries_at_close(void *display, void *codes)
{
    (void)codes;
    void *(*current_display)(void) = (void *)look_up("glXGetCurrentDisplay");
    if (current_display && current_display() == display)
        gg_game_queries_end_ours();
    return 0;
}

/* GLX reports only the PCI vendor and device ids, not the bus address or the DRM node. */
static void identify(void *display, struct gg_device *device)
{
    /* Here, because this runs once for each context. */
    gg_xlib_call_at_close(display, end_queries_at_close);
    int (*query_context)(void *, void *, int, int *) = (void *)look_up("glXQueryContext");
    const char *(*extensions)(void *, int) = (void *)look_up("glXQueryExtensionsString");
    int screen = 0;
    if (!query_context || !extensions ||
        query_context(display, current_context(), GLX_SCREEN, &screen) != 0 ||
        !gg_gl_has_extension(extensions(display, screen), "GLX_MESA_query_renderer"))
        return;
    int (*query)(int, unsigned *) = (void *)look_up("glXQueryCurrentRendererIntegerMESA");
    unsigned vendor, model;
    if (query && query(GLX_RENDERER_VENDOR_ID_MESA, &vendor) &&
        query(GLX_RENDERER_DEVICE_ID_MESA, &model) && vendor <= UINT16_MAX && model <= UINT16_MAX) {
        device->vendor_id = vendor;
        device->device_id = model;
    }
}

static const struct gg_gl_platform platform = {
    load,        look_up, current_context,      current_window,
    read_window, measure, .identify = identify, .is_glx = true};

void gg_glx_swap(void (*next)(void *, unsigned long), void *display, unsigned long drawable)
{
    struct gg_gl_swap swap = {&platform, display, .window = drawable};
    gg_gl_swap_begin(&swap);
    next(display, drawable);
    gg_gl_swap_end(&swap);
}

int64_t gg_glx_swap_msc(int64_t (*next)(void *, unsigned long, int64_t, int64_t, int64_t),
                        void *display, unsigned long drawable, int64_t target, int64_t divisor,
                        int64_t remainder)
{
    struct gg_gl_swap swap = {&platform, display, .window = drawable};
    gg_gl_swap_begin(&swap);
    const int64_t count = next(display, drawable, target, divisor, remainder);
    gg_gl_swap_end(&swap);
    return count;
}

void gg_glx_query_drawable(void (*next)(void *, unsigned long, int, unsigned *), void *display,
                           unsigned long drawable, int name, unsigned *value)
{
    next(display, drawable, name, value);
    if (name == GLX_BACK_BUFFER_AGE_EXT && value)
        *value = gg_buffer_age_adjust(drawable, *value);
}

void *gg_glx_create(void *(*next)(void *, void *, void *, int), void *display, void *visual,
                    void *share, int direct)
{
    return gg_gl_context_note_created(next(display, visual, share, direct), share);
}

void *gg_glx_create_new(void *(*next)(void *, void *, int, void *, int), void *display,
                        void *config, int type, void *share, int direct)
{
    return gg_gl_context_note_created(next(display, config, type, share, direct), share);
}

void *gg_glx_create_attribs(void *(*next)(void *, void *, void *, int, const int *), void *display,
                            void *config, void *share, int direct, const int *attributes)
{
    return gg_gl_context_note_created(next(display, config, share, direct, attributes), share);
}

int gg_glx_make_current(int (*next)(void *, unsigned long, void *), void *display,
                        unsigned long drawable, void *context)
{
    const bool switches = gg_game_queries_begin_switch(context);
    const int succeeded = next(display, drawable, context);
    if (succeeded)
        gg_gl_current_note_bound(&platform, context);
    if (switches)
        gg_game_queries_end_switch(succeeded && context);
    return succeeded;
}

int gg_glx_make_context_current(int (*next)(void *, unsigned long, unsigned long, void *),
                                void *display, unsigned long draw, unsigned long read,
                                void *context)
{
    const bool switches = gg_game_queries_begin_switch(context);
    const int succeeded = next(display, draw, read, context);
    if (succeeded)
        gg_gl_current_note_bound(&platform, context);
    if (switches)
        gg_game_queries_end_switch(succeeded && context);
    return succeeded;
}

void gg_glx_destroy(void (*next)(void *, void *), void *display, void *context)
{
    gg_frame_note_window_closed();
    gg_game_queries_end_ours_in(context);
    gg_gl_context_note_destroyed(context);
    next(display, context);
}

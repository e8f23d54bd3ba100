/* The hooks that tell which native window is behind an EGL surface. */
#include "common/base/macros.h"
#include "hud/gl/display/surface.h"
#include "hud/gl/display/wayland-window.h"
#include "hud/gl/display/xlib.h"
#include "hud/gl/loader.h"

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNNAMED_PLATFORM 0u

/* The start of Xlib's Display, which Xlib.h makes public for its macros. */
struct xlib_display {
    void *extension_data, *free_functions;
    int socket, checker, major_version, minor_version;
    char *vendor;
    unsigned long id_base, id_mask, id;
    int id_shift;
    void *allocate_id;
};

/* A native display's type shows in a pointer to one of its library's symbols. */
static const struct {
    unsigned platform;
    size_t offset;
    const char *symbol;
} signatures[] = {
    {EGL_PLATFORM_WAYLAND_KHR, 0, "wl_display_interface"},
    {EGL_PLATFORM_X11_KHR, offsetof(struct xlib_display, allocate_id), "_XAllocID"},
};

struct display {
    const struct display *next;
    void *handle, *native;
    unsigned platform;
};

/* Newest first. As in EGL, a display is never freed. */
static const struct display *_Atomic displays;

static const struct display *find_display(const void *handle)
{
    const struct display *display = displays;
    while (display && display->handle != handle)
        display = display->next;
    return display;
}

static void *note_display(void *handle, unsigned platform, void *native)
{
    const struct display *known = find_display(handle);
    if (!handle || (known && known->native == native && known->platform == platform))
        return handle;
    const int saved_errno = errno;
    struct display *display = malloc(sizeof *display);
    errno = saved_errno;
    if (display) {
        *display = (struct display){displays, handle, native, platform};
        while (!atomic_compare_exchange_weak(&displays, &display->next, display))
            continue;
    }
    return handle;
}

void *gg_egl_get_display(void *(*next)(void *), void *native)
{
    return note_display(next(native), UNNAMED_PLATFORM, native);
}

void *gg_egl_get_platform_display(void *(*next)(unsigned, void *, const void *), unsigned platform,
                                  void *native, const void *attributes)
{
    return note_display(next(platform, native, attributes), platform, native);
}

static bool points_to_symbol(uintptr_t address, const char *name)
{
    const uintptr_t page = address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    Dl_info info;
    return address % sizeof(void *) == 0 && mincore((void *)page, 1, &(unsigned char){0}) == 0 &&
           dladdr(*(void **)address, &info) && info.dli_sname && strcmp(info.dli_sname, name) == 0;
}

/* eglGetDisplay() names no platform, and libEGL itself then looks for these signatures. */
static unsigned platform_of(const struct display *display)
{
    for (size_t i = 0; display->platform == UNNAMED_PLATFORM && i < GG_COUNT(signatures); i++) {
        if (points_to_symbol((uintptr_t)display->native + signatures[i].offset,
                             signatures[i].symbol))
            return signatures[i].platform;
    }
    return display->platform;
}

/* Without a native display, the driver has a connection of its own, which we cannot reach. */
static void *note_surface(void *handle, void *surface, uintptr_t window, bool xid_by_address)
{
    const struct display *display = find_display(handle);
    if (!surface || !window || !display || !display->native)
        return surface;
    const int saved_errno = errno;
    const unsigned platform = platform_of(display);
    if (platform == EGL_PLATFORM_WAYLAND_KHR)
        gg_wayland_add_window(handle, (uintptr_t)surface, display->native, (void *)window);
    else if (platform == EGL_PLATFORM_X11_KHR)
        gg_xlib_add_window(handle, (uintptr_t)surface, display->native,
                           xid_by_address ? *(const unsigned long *)window : window);
    errno = saved_errno;
    return surface;
}

void *gg_egl_create_surface(void *(*next)(void *, void *, uintptr_t, const void *), void *display,
                            void *config, uintptr_t window, const void *attributes)
{
    return note_surface(display, next(display, config, window, attributes), window, false);
}

void *gg_egl_create_platform_surface(void *(*next)(void *, void *, void *, const void *),
                                     void *display, void *config, void *window,
                                     const void *attributes)
{
    return note_surface(display, next(display, config, window, attributes), (uintptr_t)window,
                        true);
}

/* A driver frees a surface at once, using the native display, unless the surface is current. Only
 * then does this call prove that the display is still connected. */
unsigned gg_egl_destroy_surface(unsigned (*next)(void *, void *), void *display, void *surface)
{
    if (surface && gg_gl_surface_is_known(display, (uintptr_t)surface)) {
        PFNEGLGETCURRENTSURFACEPROC current = (void *)gg_loader_find_system("eglGetCurrentSurface");
        gg_gl_surface_forget(display, (uintptr_t)surface,
                             current && current(EGL_DRAW) != surface &&
                                 current(EGL_READ) != surface);
    }
    return next(display, surface);
}

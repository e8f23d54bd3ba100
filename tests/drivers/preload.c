/* Sends each ioctl on the shim's node to the part of the rig that knows its driver. */
#include "tests/drivers/memory.h"

#include <dlfcn.h>
#include <drm.h>
#include <pthread.h>
#include <string.h>

static const struct driver {
    const char *name;
    int (*ioctl)(int file, unsigned long request, void *argument);
} drivers[] = {
    {"amdgpu", amdgpu_ioctl},
    {"nouveau", nouveau_ioctl},
};

int shim_ioctl(int file, unsigned long request, void *argument)
{
    static int (*_Atomic next)(int, unsigned long, ...);
    if (!next)
        next = (int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl");
    return next(file, request, argument);
}

static const struct driver *driver_of(int file)
{
    char name[16] = "";
    struct drm_version version = {.name = name, .name_len = sizeof name - 1};
    if (shim_ioctl(file, DRM_IOCTL_VERSION, &version) != 0)
        return NULL;
    for (size_t i = 0; i < GG_COUNT(drivers); i++) {
        if (strcmp(name, drivers[i].name) == 0)
            return &drivers[i];
    }
    return NULL;
}

static int our_ioctl(int file, unsigned long request, void *argument)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct driver *driver = _IOC_TYPE(request) == DRM_IOCTL_BASE ? driver_of(file) : NULL;
    if (!driver)
        return shim_ioctl(file, request, argument);
    pthread_mutex_lock(&lock);
    if (request == DRM_IOCTL_GEM_CLOSE)
        memory_close_buffer(file, ((struct drm_gem_close *)argument)->handle);
    int result = driver->ioctl(file, request, argument);
    pthread_mutex_unlock(&lock);
    return result;
}

extern __typeof__(our_ioctl) exported_ioctl __asm__("ioctl")
    __attribute__((alias("our_ioctl"), visibility("default")));

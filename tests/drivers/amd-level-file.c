/* Shows the game the file in which the rig keeps amdgpu's performance level. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define LEVEL_FILE "/sys/class/drm/renderD128/device/power_dpm_force_performance_level"

static int our_open(const char *path, int flags, mode_t mode)
{
    static int (*_Atomic next)(const char *, int, ...);
    if (!next)
        next = (int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64");
    const char *level = getenv("DRIVER_RIG_LEVEL");
    return next(level && strcmp(path, LEVEL_FILE) == 0 ? level : path, flags, mode);
}

extern __typeof__(our_open) exported_open __asm__("open64")
    __attribute__((alias("our_open"), visibility("default")));

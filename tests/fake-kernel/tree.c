/* The fake's /sys, /dev and /proc are real files below one folder. */
#include "tests/fake-kernel/core.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PCI_FOLDER "/sys/devices/pci0000:00/"

/* Paths with these prefixes are always redirected, so that the real GPUs are out of reach. */
static const char *const replaced[] = {
    "/dev/dri",         "/dev/mem",         "/dev/nvidia",           "/proc/driver/nvidia",
    "/proc/sys/dev",    "/sys/bus/pci",     "/sys/dev/char",         "/sys/class/drm",
    "/sys/class/hwmon", "/sys/devices/pci", "/sys/bus/event_source", "/sys/class/powercap",
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *fake_redirect(const char *path, char redirected[PATH_MAX])
{
    if (!path || !fake_root() ||
        !(starts_with(path, "/sys/") || starts_with(path, "/dev/") || starts_with(path, "/proc/")))
        return path;
    snprintf(redirected, PATH_MAX, "%s%s", fake_root(), path);
    for (size_t i = 0; i < GG_COUNT(replaced); i++) {
        if (starts_with(path, replaced[i]))
            return redirected;
    }
    /* Elsewhere a fake file hides the real one, but a fake folder is used only if the real one is
     * missing. */
    struct stat status;
    if (lstat(redirected, &status) != 0)
        return path;
    return S_ISDIR(status.st_mode) && syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0
               ? path
               : redirected;
}

void fake_hide_root(char *path)
{
    const char *root = fake_root();
    if (root && starts_with(path, root) && path[strlen(root)] == '/')
        memmove(path, path + strlen(root), strlen(path) - strlen(root) + 1);
}

bool fake_path_of(int file, char path[PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    if (length < 0)
        return false;
    path[length] = '\0';
    fake_hide_root(path);
    return true;
}

struct fake_gpu *fake_gpu_of_path(const char *path)
{
    if (!starts_with(path, PCI_FOLDER))
        return NULL;
    struct fake_gpu *gpu;
    for (int i = 0; (gpu = fake_gpu_at(i)); i++) {
        if (starts_with(path, gpu->device_path))
            break;
    }
    return gpu;
}

static void locate(const struct fake_gpu *gpu, const char *path, char full[PATH_MAX])
{
    bool absolute = path[0] == '/';
    snprintf(full, PATH_MAX, "%s%s/%s", fake_root(), absolute ? "" : gpu->device_path,
             path + absolute);
}

#define LOCATE(gpu, path)                                                                          \
    char formatted[PATH_MAX / 2];                                                                  \
    char full[PATH_MAX];                                                                           \
    va_list arguments;                                                                             \
    va_start(arguments, path);                                                                     \
    vsnprintf(formatted, sizeof formatted, path, arguments);                                       \
    va_end(arguments);                                                                             \
    locate(gpu, formatted, full)

static void write_file(char *path, const char *mark, const char *text)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0 || dprintf(file, "%s%s", mark, text) < 0) {
        perror(path);
        abort();
    }
    close(file);
}

void fake_add_file(struct fake_gpu *gpu, const char *text, const char *path, ...)
{
    LOCATE(gpu, path);
    write_file(full, "", text);
}

void fake_add_live_file(struct fake_gpu *gpu, const char *name, const char *path, ...)
{
    LOCATE(gpu, path);
    write_file(full, FAKE_LIVE_MARK, name);
}

void fake_remove_file(struct fake_gpu *gpu, const char *path, ...)
{
    LOCATE(gpu, path);
    remove(full);
}

long fake_file_number(struct fake_gpu *gpu, const char *path, long fallback)
{
    char full[PATH_MAX];
    locate(gpu, path, full);
    char text[64] = "";
    int file = open(full, O_RDONLY | O_CLOEXEC);
    bool found = read(file, text, sizeof text - 1) > 0;
    close(file);
    return found ? strtol(text, NULL, 0) : fallback;
}

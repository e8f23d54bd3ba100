/* The DRM core. A node is a plain file with the sticky bit, whose size is its minor number. A
 * client's id is the position of its open file. So both survive dup, fork and exec, and another
 * process can read them. */
#include "tests/fake-kernel/core.h"

#include <drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

void fake_disguise_node(struct stat *status)
{
    if (!fake_root() || !S_ISREG(status->st_mode) || !(status->st_mode & S_ISVTX))
        return;
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(FAKE_DRM_MAJOR, (unsigned)status->st_size);
    status->st_size = 0;
}

struct fake_gpu *fake_node_gpu(const struct stat *status)
{
    bool is_node = S_ISCHR(status->st_mode) && major(status->st_rdev) == FAKE_DRM_MAJOR;
    return is_node ? fake_gpu_at((int)minor(status->st_rdev) % FAKE_FIRST_RENDER_MINOR) : NULL;
}

int fake_node_opened(struct fake_gpu *gpu, int file)
{
    int error = fake_begin_access(gpu, "open", "node");
    if (!error) {
        fake_wake(gpu);
        lseek(file, FAKE_PAGE_SIZE + fake_new_client_id(gpu), SEEK_SET);
    }
    return (int)fake_end_access(gpu, error ? error : file);
}

static void copy_field(char *buffer, __kernel_size_t *length, const char *text)
{
    size_t room = *length;
    *length = strlen(text);
    for (size_t i = 0; buffer && i < room && text[i]; i++)
        buffer[i] = text[i];
}

static long core_ioctl(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    if (request != DRM_IOCTL_VERSION)
        return -EACCES; /* as on a render node */
    struct drm_version *version = argument;
    version->version_major = gpu->driver->version_major;
    version->version_minor = gpu->driver->version_minor;
    version->version_patchlevel = 0;
    copy_field(version->name, &version->name_len, gpu->driver->name);
    copy_field(version->date, &version->date_len, "0");
    copy_field(version->desc, &version->desc_len, "fake");
    return 0;
}

long fake_node_ioctl(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    long result = fake_begin_access(gpu, "call", "ioctl");
    unsigned long number = _IOC_NR(request);
    fake_note("0x%02lx", number);
    if (result < 0)
        return fake_end_access(gpu, result);
    fake_wake(gpu);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        result = -ENOTTY;
    else if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
        result = gpu->driver->ioctl(gpu, request, argument);
    else
        result = core_ioctl(gpu, request, argument);
    return fake_end_access(gpu, result);
}

int fake_fdinfo_opened(const char *path, int file)
{
    const char *folder = strstr(path, "/fdinfo/");
    if (!folder)
        return file;
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%.*s/fd/%s", (int)(folder - path), path,
             folder + strlen("/fdinfo/"));
    struct stat status;
    char common[FAKE_PAGE_SIZE] = "";
    struct fake_gpu *gpu = stat(link, &status) == 0 ? fake_node_gpu(&status) : NULL;
    if (!gpu || read(file, common, sizeof common - 1) <= 0)
        return file;

    int error = fake_begin_access(gpu, "read", "fdinfo");
    if (!error) {
        long client_id = strtol(common + strlen("pos:"), NULL, 10) - FAKE_PAGE_SIZE;
        fake_replace_with_memory(file);
        FILE *page = fdopen(dup(file), "w");
        fprintf(page, "pos:\t0%sdrm-driver:\t%s\ndrm-client-id:\t%ld\ndrm-pdev:\t%s\n",
                strchr(common, '\n'), gpu->driver->name, client_id, gpu->address);
        if (gpu->driver->fdinfo)
            gpu->driver->fdinfo(gpu, page);
        fclose(page);
        lseek(file, 0, SEEK_SET);
    }
    return (int)fake_end_access(gpu, error ? error : file);
}

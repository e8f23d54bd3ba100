/* The libc functions that the fake kernel interposes. Each is defined as our_NAME and exported as
 * NAME. On a 64-bit system the variants that end in 64 are the same. */
#include "tests/fake-kernel/core.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT(function, name)                                                                     \
    extern __typeof__(function) exported_##name __asm__(#name)                                     \
        __attribute__((alias(#function), visibility("default")))
#define EXPORT_64(function, name)                                                                  \
    EXPORT(function, name);                                                                        \
    EXPORT(function, name##64)

/* Declares `next`, a pointer to libc's own function. */
#define NEXT(function, name)                                                                       \
    static __typeof__(function) *_Atomic next;                                                     \
    if (!next)                                                                                     \
    next = (__typeof__(function) *)dlsym(RTLD_NEXT, #name)

#define REDIRECT(path) fake_redirect(path, (char[PATH_MAX]){0})

static int our_close(int file)
{
    NEXT(our_close, close);
    fake_closing(file);
    return next(file);
}
EXPORT(our_close, close);

static int our_openat(int folder, const char *path, int flags, mode_t mode)
{
    NEXT(our_openat, openat64);
    const char *redirected = REDIRECT(path);
    bool may_be_ours = redirected != path || folder != AT_FDCWD || strstr(path, "/fdinfo/");
    if (redirected != path)
        flags &= ~(O_CREAT | O_TRUNC);
    int file = next(folder, redirected, flags, mode);
    if (file < 0 || !may_be_ours || fake_opened(file) >= 0)
        return file;
    int error = errno;
    our_close(file);
    errno = error;
    return -1;
}
EXPORT_64(our_openat, openat);
EXPORT(our_openat, __openat_2);
EXPORT(our_openat, __openat64_2);

static int our_open(const char *path, int flags, mode_t mode)
{
    return our_openat(AT_FDCWD, path, flags, mode);
}
EXPORT_64(our_open, open);
EXPORT(our_open, __open_2);
EXPORT(our_open, __open64_2);

/* stdio's internal reads cannot be interposed, so a live file is filled when it is opened. */
static FILE *our_fopen(const char *path, const char *mode)
{
    NEXT(our_fopen, fopen64);
    if (REDIRECT(path) == path && !strstr(path, "/fdinfo/"))
        return next(path, mode);
    int file = our_open(path, (mode[0] == 'r' ? O_RDONLY : O_WRONLY) | O_CLOEXEC, 0);
    if (file < 0)
        return NULL;
    fake_refill(file);
    fake_closing(file);
    return fdopen(file, mode);
}
EXPORT_64(our_fopen, fopen);

static ssize_t our_read(int file, void *buffer, size_t size)
{
    NEXT(our_read, read);
    long result;
    return fake_read(file, buffer, size, -1, &result) ? result : next(file, buffer, size);
}
EXPORT(our_read, read);
EXPORT(our_read, __read_chk);

static ssize_t our_pread(int file, void *buffer, size_t size, off_t offset)
{
    NEXT(our_pread, pread64);
    long result;
    return fake_read(file, buffer, size, offset, &result) ? result
                                                          : next(file, buffer, size, offset);
}
EXPORT_64(our_pread, pread);

static int our_ioctl(int file, unsigned long request, void *argument)
{
    NEXT(our_ioctl, ioctl);
    long result;
    return fake_ioctl(file, (uint32_t)request, argument, &result) ? (int)result
                                                                  : next(file, request, argument);
}
EXPORT(our_ioctl, ioctl);

static long our_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    NEXT(our_syscall, syscall);
    long result;
    if (number == SYS_perf_event_open &&
        fake_perf_event_open((void *)a, (pid_t)b, (int)c, (int)d, (unsigned long)e, &result))
        return result;
    return next(number, a, b, c, d, e, f);
}
EXPORT(our_syscall, syscall);

static int our_fstatat(int folder, const char *path, struct stat *status, int flags)
{
    NEXT(our_fstatat, fstatat64);
    int result = next(folder, REDIRECT(path), status, flags);
    if (result == 0)
        fake_disguise_node(status);
    return result;
}
EXPORT_64(our_fstatat, fstatat);

static int our_stat(const char *path, struct stat *status)
{
    return our_fstatat(AT_FDCWD, path, status, 0);
}
EXPORT_64(our_stat, stat);

static int our_lstat(const char *path, struct stat *status)
{
    return our_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
EXPORT_64(our_lstat, lstat);

static int our_fstat(int file, struct stat *status)
{
    return our_fstatat(file, "", status, AT_EMPTY_PATH);
}
EXPORT_64(our_fstat, fstat);

static int our_statx(int folder, const char *path, int flags, unsigned mask, struct statx *status)
{
    NEXT(our_statx, statx);
    return next(folder, REDIRECT(path), flags, mask, status);
}
EXPORT(our_statx, statx);

static int our_faccessat(int folder, const char *path, int mode, int flags)
{
    NEXT(our_faccessat, faccessat);
    return next(folder, REDIRECT(path), mode, flags);
}
EXPORT(our_faccessat, faccessat);

static int our_access(const char *path, int mode)
{
    return our_faccessat(AT_FDCWD, path, mode, 0);
}
EXPORT(our_access, access);

static ssize_t our_readlinkat(int folder, const char *path, char *buffer, size_t size)
{
    NEXT(our_readlinkat, readlinkat);
    char target[PATH_MAX] = "";
    if (next(folder, REDIRECT(path), target, sizeof target - 1) < 0)
        return -1;
    fake_hide_root(target);
    size = GG_MIN(size, strlen(target));
    memcpy(buffer, target, size);
    return (ssize_t)size;
}
EXPORT(our_readlinkat, readlinkat);

static ssize_t our_readlink(const char *path, char *buffer, size_t size)
{
    return our_readlinkat(AT_FDCWD, path, buffer, size);
}
EXPORT(our_readlink, readlink);

static char *our_realpath(const char *path, char *resolved)
{
    NEXT(our_realpath, realpath);
    resolved = next(REDIRECT(path), resolved);
    if (resolved)
        fake_hide_root(resolved);
    return resolved;
}
EXPORT(our_realpath, realpath);
EXPORT(our_realpath, __realpath_chk);

static DIR *our_opendir(const char *path)
{
    NEXT(our_opendir, opendir);
    return next(REDIRECT(path));
}
EXPORT(our_opendir, opendir);

static int our_scandir(const char *path, void *entries, void *filter, void *compare)
{
    NEXT(our_scandir, scandir64);
    return next(REDIRECT(path), entries, filter, compare);
}
EXPORT_64(our_scandir, scandir);

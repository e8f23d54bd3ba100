/* The libc functions that are interposed. Each is defined as our_NAME and exported as NAME. */
#include "tests/drivers-intel/i915.h"
#include "tests/fake-kernel/core.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT(function, name)                                                                     \
    extern __typeof__(function) exported_##name __asm__(#name)                                     \
        __attribute__((alias(#function), visibility("default")))

/* Declares `next`, a pointer to the function of the fake kernel or of libc. */
#define NEXT(function, name)                                                                       \
    static __typeof__(function) *_Atomic next;                                                     \
    if (!next)                                                                                     \
    next = (__typeof__(function) *)dlsym(RTLD_NEXT, #name)

void i915_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("i915 stand-in: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    abort();
}

static struct fake_gpu *i915_gpu_of(int file)
{
    struct stat status;
    struct fake_gpu *gpu = fstat(file, &status) == 0 ? fake_node_gpu(&status) : NULL;
    return gpu && strcmp(gpu->driver->name, "i915") == 0 ? gpu : NULL;
}

static int our_ioctl(int file, unsigned long request, void *argument)
{
    struct fake_gpu *gpu = _IOC_TYPE(request) == DRM_IOCTL_BASE ? i915_gpu_of(file) : NULL;
    long result;
    request = (uint32_t)request;
    if (gpu)
        result = i915_device_ioctl(gpu, file, request, argument);
    else if (request == I915_PERF_IOCTL_CONFIG && i915_is_stream(file))
        result = i915_stream_configure((uintptr_t)argument);
    else if (request == DMA_BUF_IOCTL_EXPORT_SYNC_FILE)
        result = i915_open_signalled_file(&((struct dma_buf_export_sync_file *)argument)->fd);
    else if (request == DMA_BUF_IOCTL_IMPORT_SYNC_FILE)
        result = 0;
    else
        result = i915_ask_fake_kernel(file, request, argument);
    if (result >= 0)
        return (int)result;
    errno = (int)-result;
    return -1;
}
EXPORT(our_ioctl, ioctl);

long i915_ask_fake_kernel(int file, unsigned long request, void *argument)
{
    NEXT(our_ioctl, ioctl);
    int result = next(file, request, argument);
    return result == -1 ? -errno : result;
}

static void *our_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    NEXT(our_mmap, mmap64);
    int memory = i915_buffer_file(offset);
    return next(address, size, protection, flags, memory >= 0 && i915_gpu_of(file) ? memory : file,
                offset);
}
EXPORT(our_mmap, mmap);
EXPORT(our_mmap, mmap64);

static int our_close(int file)
{
    NEXT(our_close, close);
    if (i915_is_stream(file))
        i915_stream_closed();
    return next(file);
}
EXPORT(our_close, close);

/* The fake kernel's streams are timers. In /proc/self/fd, this gives a stream its real name. */
static ssize_t our_readlinkat(int folder, const char *path, char *buffer, size_t size)
{
    NEXT(our_readlinkat, readlinkat);
    static const char timer[] = "anon_inode:[timerfd]", stream[] = "anon_inode:[i915_perf]";
    ssize_t length = next(folder, path, buffer, size);
    if (length != sizeof timer - 1 || memcmp(buffer, timer, sizeof timer - 1) != 0 ||
        !i915_is_stream((int)strtol(basename(path), NULL, 10)))
        return length;
    size = GG_MIN(size, sizeof stream - 1);
    memcpy(buffer, stream, size);
    return (ssize_t)size;
}
EXPORT(our_readlinkat, readlinkat);

static ssize_t our_readlink(const char *path, char *buffer, size_t size)
{
    return our_readlinkat(AT_FDCWD, path, buffer, size);
}
EXPORT(our_readlink, readlink);

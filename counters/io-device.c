/* Questions to drivers. */
#include "counters/io.h"

#include <errno.h>
#include <fcntl.h>
#include <gpugauge.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool may_ask(const struct gg_io *io)
{
    if (io->root)
        errno = ENODEV;
    return !io->root;
}

ssize_t gg_io_ask(struct gg_io *io, ssize_t (*ask)(void *context, void *reply, size_t size),
                  void *context, void *reply, size_t size, const char *key, ...)
{
    (void)key;
    return may_ask(io) ? ask(context, reply, size) : -1;
}

int gg_io_ioctl(struct gg_io *io, int device, unsigned long request, void *argument, void *reply,
                size_t size, const char *key, ...)
{
    (void)reply, (void)size, (void)key;
    return may_ask(io) ? (int)TEMP_FAILURE_RETRY(ioctl(device, request, argument)) : -1;
}

int gg_io_open_device(struct gg_io *io, const char *path, ...)
{
    char formatted[GG_PATH_SIZE];
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(formatted, sizeof formatted, path, arguments);
    va_end(arguments);
    return may_ask(io) ? open(formatted, O_RDWR | O_CLOEXEC | O_NOCTTY) : -1;
}

void gg_io_close(struct gg_io *io, int device)
{
    (void)io;
    if (device >= 0)
        close(device);
}

uint64_t gg_io_now_ns(struct gg_io *io)
{
    (void)io;
    return gpugauge_now_ns();
}

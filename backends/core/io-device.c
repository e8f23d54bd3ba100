/* The part of gg_io that queries drivers: ioctls, device nodes and vendor libraries. */
#include "backends/core/io-intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <gpugauge.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Formats the key into a new variable `formatted`. Under another root, returns -1 with ENODEV. */
#define FORMAT_KEY(format)                                                                         \
    if (io->root) {                                                                                \
        errno = ENODEV;                                                                            \
        return -1;                                                                                 \
    }                                                                                              \
    char formatted[GG_PATH_SIZE];                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(formatted, sizeof formatted, format, arguments);                                     \
    va_end(arguments)

ssize_t gg_io_query(struct gg_io *io, ssize_t (*query)(void *context, void *reply, size_t size),
                    void *context, void *reply, size_t size, const char *key, ...)
{
    FORMAT_KEY(key);
    return gg_io_perform(io, GG_IO_QUERY, formatted, query, context, reply, size);
}

static int as_result(const struct gg_io_reply *reply)
{
    return reply->result < 0 ? -1 : (int)GG_MIN(reply->result, INT_MAX);
}

int gg_io_ioctl(struct gg_io *io, int device, unsigned long request, void *argument, void *reply,
                size_t size, const char *key, ...)
{
    FORMAT_KEY(key);
    struct gg_io_reply raw = {
        .operation = GG_IO_QUERY, .key = formatted, .bytes = reply, .length = size};
    if (!gg_io_replay(io, &raw)) {
        raw.result = TEMP_FAILURE_RETRY(ioctl(device, request, argument));
        gg_io_record(io, &raw);
    } else if (size > 0) {
        memcpy(reply, raw.bytes, GG_MIN(raw.length, size));
    }
    return as_result(&raw);
}

int gg_io_open_device(struct gg_io *io, const char *path, ...)
{
    FORMAT_KEY(path);
    struct gg_io_reply reply = {.operation = GG_IO_QUERY, .key = formatted};
    if (!gg_io_replay(io, &reply)) {
        reply.result = open(formatted, O_RDWR | O_CLOEXEC | O_NOCTTY);
        gg_io_record(io, &reply);
    }
    return as_result(&reply);
}

void gg_io_close(struct gg_io *io, int device)
{
    (void)io;
    if (device >= 0 && !gg_io_is_replaying())
        close(device);
}

uint64_t gg_io_now_ns(struct gg_io *io)
{
    struct gg_io_reply reply = {.operation = GG_IO_CLOCK, .key = ""};
    if (!gg_io_replay(io, &reply)) {
        reply.result = (int64_t)gpugauge_now_ns();
        gg_io_record(io, &reply);
    }
    return (uint64_t)reply.result;
}

/* Backends do all their I/O through gg_io, so that it can be redirected to another root folder,
 * recorded and replayed. */
#pragma once

#include "common/base/macros.h"

#include <string.h>
#include <sys/types.h>

#define GG_PATH_SIZE 512

struct gg_io {
    const char *root;       /* NULL for this machine; otherwise no device may be opened */
    void *interceptor_data; /* for the interceptor's use, or NULL */
};

/* Paths are absolute, as on a live system, and given in printf style. Failure sets errno. */

/* Reads at most size - 1 bytes and terminates them. Returns the length, or -1. A sysfs file is
 * read with one call, because each read makes the driver sample again. */
ssize_t gg_io_read(struct gg_io *io, void *buffer, size_t size, const char *path, ...)
    GG_PRINTF(4, 5);
/* The first line, trimmed. */
bool gg_io_read_line(struct gg_io *io, char *line, size_t size, const char *path, ...)
    GG_PRINTF(4, 5);
/* A decimal number, or a hexadecimal one after 0x. Anything else fails with EINVAL. */
bool gg_io_read_integer(struct gg_io *io, int64_t *number, const char *path, ...) GG_PRINTF(3, 4);
bool gg_io_read_link(struct gg_io *io, char *target, size_t size, const char *path, ...)
    GG_PRINTF(4, 5);
bool gg_io_exists(struct gg_io *io, const char *path, ...) GG_PRINTF(2, 3);
/* The names in a folder in natural order, each terminated, then an empty one. The caller frees
 * them. NULL on failure. */
char *gg_io_list(struct gg_io *io, const char *path, ...) GG_PRINTF(2, 3);
/* Iterates over the result of gg_io_list, which may be NULL. */
#define GG_FOR_EACH(name, names)                                                                   \
    for (const char *(name) = (names); (name) && *(name); (name) += strlen(name) + 1)

/* The trimmed value of the first line of `text` that reads "KEY=value" or "KEY : value". */
bool gg_find_field(const char *text, const char *key, char *value, size_t size);

/* Any input that is not a file: an ioctl, a read of a stream, a call into a vendor's library.
 * `query` puts the driver's raw reply in `reply` and returns its length, or -1 with errno. A replay
 * looks the reply up by `key` and never calls `query`, so everything that the backend needs must be
 * in the reply. Under another root this fails with ENODEV. */
ssize_t gg_io_query(struct gg_io *io, ssize_t (*query)(void *context, void *reply, size_t size),
                    void *context, void *reply, size_t size, const char *key, ...) GG_PRINTF(6, 7);
/* An ioctl, repeated while it is interrupted. `reply` is where the driver writes: `argument`
 * itself, a buffer that it points to, or NULL. Returns what the ioctl returned. */
int gg_io_ioctl(struct gg_io *io, int device, unsigned long request, void *argument, void *reply,
                size_t size, const char *key, ...) GG_PRINTF(7, 8);
/* Opens for reading and writing. In a replay the descriptor is not real, so use it only with
 * gg_io_ioctl or inside a gg_io_query callback. */
int gg_io_open_device(struct gg_io *io, const char *path, ...) GG_PRINTF(2, 3);
/* Closes a descriptor from gg_io_open_device, gg_io_ioctl or gg_io_query. Ignores -1. */
void gg_io_close(struct gg_io *io, int device);
/* CLOCK_MONOTONIC for the timestamps of samples. It is recorded and replayed too. */
uint64_t gg_io_now_ns(struct gg_io *io);

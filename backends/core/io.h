/* The one door through which backends read the system, so that it can be rooted elsewhere,
 * recorded and replayed. */
#pragma once

#include "common/base/macros.h"

#include <string.h>
#include <sys/types.h>

#define GG_PATH_SIZE 512

struct gg_io {
    const char *root;       /* NULL for this machine; otherwise no device may be opened */
    void *interceptor_data; /* the tap's own, or NULL */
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
/* Goes through what gg_io_list gave, which may be NULL. */
#define GG_FOR_EACH(name, names)                                                                   \
    for (const char *(name) = (names); (name) && *(name); (name) += strlen(name) + 1)

/* The trimmed value of the first line of `text` that reads "KEY=value" or "KEY : value". */
bool gg_find_field(const char *text, const char *key, char *value, size_t size);

/* Whatever is not a file: an ioctl, a read of a stream, a call into a vendor's library. `ask` puts
 * the driver's raw reply in `reply` and returns its length, or -1 with errno. A replay answers by
 * `key` and never calls it, so all that a backend learns must be in the reply. With a root it fails
 * with ENODEV. */
ssize_t gg_io_query(struct gg_io *io, ssize_t (*query)(void *context, void *reply, size_t size),
                    void *context, void *reply, size_t size, const char *key, ...) GG_PRINTF(6, 7);
/* An ioctl, repeated while it is interrupted. `reply` is where the driver writes: `argument`
 * itself, a buffer that it points to, or NULL. Returns what the ioctl returned. */
int gg_io_ioctl(struct gg_io *io, int device, unsigned long request, void *argument, void *reply,
                size_t size, const char *key, ...) GG_PRINTF(7, 8);
/* Opens for reading and writing. Descriptors are for use inside questions alone. */
int gg_io_open_device(struct gg_io *io, const char *path, ...) GG_PRINTF(2, 3);
/* Closes any descriptor that a question gave, and ignores -1. */
void gg_io_close(struct gg_io *io, int device);
/* The clock that samples are dated by. */
uint64_t gg_io_now_ns(struct gg_io *io);

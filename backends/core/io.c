#include "backends/core/io-intercept.h"
#include "common/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rooted_path {
    char full[PATH_MAX];
    const char *unrooted; /* the part after the root */
};

GG_PRINTF(3, 0)
static bool resolve(const struct gg_io *io, struct rooted_path *path, const char *format,
                    va_list arguments)
{
    size_t length = (size_t)snprintf(path->full, PATH_MAX, "%s", io->root ? io->root : "");
    if (length < PATH_MAX) {
        path->unrooted = path->full + length;
        length += (size_t)vsnprintf(path->full + length, PATH_MAX - length, format, arguments);
    }
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

/* Formats the path into a new variable `resolved`. Returns `failure` if it is too long. */
#define RESOLVE(format, failure)                                                                   \
    struct rooted_path resolved;                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    bool fits = resolve(io, &resolved, format, arguments);                                         \
    va_end(arguments);                                                                             \
    if (!fits)                                                                                     \
    return failure

static ssize_t read_file(void *path, void *buffer, size_t size)
{
    /* A snapshot may hold a FIFO, which must not block us for ever. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return -1;
    ssize_t length = TEMP_FAILURE_RETRY(read(file, buffer, size));
    int error = errno;
    close(file);
    errno = error;
    return length;
}

static ssize_t read_link(void *path, void *buffer, size_t size)
{
    return readlink(path, buffer, size);
}

static ssize_t check_existence(void *path, void *buffer, size_t size)
{
    (void)buffer, (void)size;
    return access(path, F_OK);
}

static ssize_t read_text(struct gg_io *io, enum gg_io_operation operation, struct rooted_path *path,
                         char *text, size_t size)
{
    ssize_t length =
        gg_io_perform(io, operation, path->unrooted,
                      operation == GG_IO_LINK ? read_link : read_file, path->full, text, size - 1);
    if (length >= 0)
        text[length] = '\0';
    return length;
}

static bool read_line(struct gg_io *io, struct rooted_path *path, char *line, size_t size)
{
    if (read_text(io, GG_IO_READ, path, line, size) < 0)
        return false;
    line[strcspn(line, "\n")] = '\0';
    const char *trimmed = gg_trim(line);
    memmove(line, trimmed, strlen(trimmed) + 1);
    return true;
}

ssize_t gg_io_read(struct gg_io *io, void *buffer, size_t size, const char *path, ...)
{
    RESOLVE(path, -1);
    return read_text(io, GG_IO_READ, &resolved, buffer, size);
}

bool gg_io_read_line(struct gg_io *io, char *line, size_t size, const char *path, ...)
{
    RESOLVE(path, false);
    return read_line(io, &resolved, line, size);
}

bool gg_io_read_integer(struct gg_io *io, int64_t *number, const char *path, ...)
{
    RESOLVE(path, false);
    char line[64];
    if (!read_line(io, &resolved, line, sizeof line))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(line, &end, gg_starts_with(line, "0x") ? 16 : 10);
    if (end != line && *end == '\0' && errno == 0)
        return true;
    errno = EINVAL;
    return false;
}

bool gg_io_read_link(struct gg_io *io, char *target, size_t size, const char *path, ...)
{
    RESOLVE(path, false);
    return read_text(io, GG_IO_LINK, &resolved, target, size) >= 0;
}

bool gg_io_exists(struct gg_io *io, const char *path, ...)
{
    RESOLVE(path, false);
    return gg_io_perform(io, GG_IO_EXISTS, resolved.unrooted, check_existence, resolved.full, NULL,
                         0) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* `length` excludes the empty name that ends the list. */
static char *list_folder(const char *path, size_t *length)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return NULL;
    for (int i = 0; i < count; i++)
        *length += strlen(entries[i]->d_name) + 1;
    char *names = calloc(*length + 1, 1);
    char *end = names;
    for (int i = 0; i < count; i++) {
        if (names)
            end = stpcpy(end, entries[i]->d_name) + 1;
        free(entries[i]);
    }
    free(entries);
    return names;
}

char *gg_io_list(struct gg_io *io, const char *path, ...)
{
    RESOLVE(path, NULL);
    struct gg_io_reply reply = {.operation = GG_IO_LIST, .key = resolved.unrooted};
    if (gg_io_replay(io, &reply)) {
        char *names = reply.result < 0 ? NULL : calloc(reply.length + 2, 1);
        return names ? memcpy(names, reply.bytes, reply.length) : NULL;
    }
    char *names = list_folder(resolved.full, &reply.length);
    reply.bytes = names;
    reply.result = names ? 0 : -1;
    gg_io_record(io, &reply);
    return names;
}

bool gg_find_field(const char *text, const char *key, char *value, size_t size)
{
    for (const char *line = text; *line; line += strspn(line, "\n")) {
        const char *end = strchrnul(line, '\n');
        if (gg_starts_with(line, key)) {
            const char *mark = line + strlen(key);
            mark += strspn(mark, " \t");
            if (*mark == '=' || *mark == ':') {
                const char *start = mark + 1 + strspn(mark + 1, " \t");
                snprintf(value, size, "%.*s", (int)(end - start), start);
                gg_trim(value);
                return true;
            }
        }
        line = end;
    }
    return false;
}

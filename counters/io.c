#include "counters/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

GG_PRINTF(3, 0)
static bool resolve(const struct gg_io *io, char path[PATH_MAX], const char *format,
                    va_list arguments)
{
    size_t length = (size_t)snprintf(path, PATH_MAX, "%s", io->root ? io->root : "");
    if (length < PATH_MAX)
        length += (size_t)vsnprintf(path + length, PATH_MAX - length, format, arguments);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

/* Declares `resolved`, or returns `failure`. */
#define RESOLVE(format, failure)                                                                   \
    char resolved[PATH_MAX];                                                                       \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    bool fits = resolve(io, resolved, format, arguments);                                          \
    va_end(arguments);                                                                             \
    if (!fits)                                                                                     \
    return failure

static ssize_t read_file(const char *path, char *buffer, size_t size)
{
    /* A snapshot may hold a FIFO, which must not block us for ever. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return -1;
    ssize_t length = TEMP_FAILURE_RETRY(read(file, buffer, size - 1));
    int error = errno;
    close(file);
    errno = error;
    if (length >= 0)
        buffer[length] = '\0';
    return length;
}

static bool read_line(const char *path, char *line, size_t size)
{
    if (read_file(path, line, size) < 0)
        return false;
    line[strcspn(line, "\n")] = '\0';
    const char *trimmed = gg_trim(line);
    memmove(line, trimmed, strlen(trimmed) + 1);
    return true;
}

ssize_t gg_io_read(struct gg_io *io, void *buffer, size_t size, const char *path, ...)
{
    RESOLVE(path, -1);
    return read_file(resolved, buffer, size);
}

bool gg_io_read_line(struct gg_io *io, char *line, size_t size, const char *path, ...)
{
    RESOLVE(path, false);
    return read_line(resolved, line, size);
}

bool gg_io_read_integer(struct gg_io *io, int64_t *number, const char *path, ...)
{
    RESOLVE(path, false);
    char line[64];
    if (!read_line(resolved, line, sizeof line))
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
    ssize_t length = readlink(resolved, target, size - 1);
    if (length >= 0)
        target[length] = '\0';
    return length >= 0;
}

bool gg_io_exists(struct gg_io *io, const char *path, ...)
{
    RESOLVE(path, false);
    return access(resolved, F_OK) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

char *gg_io_list(struct gg_io *io, const char *path, ...)
{
    RESOLVE(path, NULL);
    struct dirent **entries;
    int count = scandir(resolved, &entries, is_visible, versionsort);
    if (count < 0)
        return NULL;
    size_t size = 1;
    for (int i = 0; i < count; i++)
        size += strlen(entries[i]->d_name) + 1;
    char *names = calloc(size, 1);
    char *end = names;
    for (int i = 0; i < count; i++) {
        if (names)
            end = stpcpy(end, entries[i]->d_name) + 1;
        free(entries[i]);
    }
    free(entries);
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

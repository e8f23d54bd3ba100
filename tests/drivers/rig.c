#include "tests/drivers/rig.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t rig_planted(const char *name)
{
    size_t length = strlen(name);
    for (const char *word = getenv("DRIVER_RIG_PLANTED"); word; word = strchr(word, ' ')) {
        word += strspn(word, " ");
        if (strncmp(word, name, length) == 0 && word[length] == '=')
            return strtoull(word + length + 1, NULL, 10);
    }
    return 0;
}

void rig_log(const char *format, ...)
{
    const char *path = getenv("DRIVER_RIG_LOG");
    if (!path)
        return;
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0 || dprintf(file, "%s\n", line) < 0)
        rig_abort("cannot write %s: %m", path);
    close(file);
}

void rig_abort(const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "driver rig: %s\n", line);
    abort();
}

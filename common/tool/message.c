#include "common/tool/message.h"

#include <stdarg.h>
#include <stdio.h>

void gg_message(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Names come from games and files, and must not steer the terminal. */
    for (char *c = line; *c; c++) {
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t')
            *c = '?';
    }
    fprintf(stderr, "gpugauge: %s\n", line);
}

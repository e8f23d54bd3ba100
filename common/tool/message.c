#include "common/tool/message.h"

#include "common/tool/terminal.h"

#include <glib.h>

void gg_message(const char *format, ...)
{
    g_autofree char *line = g_strconcat("gpugauge: ", format, "\n", NULL);
    va_list arguments;
    va_start(arguments, format);
    gg_vprintf(stderr, line, arguments);
    va_end(arguments);
}

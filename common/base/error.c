#include "common/base/error.h"

#include <errno.h>
#include <gpugauge.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[512];

const char *gpugauge_last_error(void)
{
    return last_error;
}

int gg_fail(int error, const char *format, ...)
{
    /* Format into a copy, since an argument may point at last_error itself. */
    char text[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, text, strlen(text) + 1);
    errno = error;
    return -1;
}

int gg_fail_memory(void)
{
    return gg_fail(ENOMEM, "out of memory");
}

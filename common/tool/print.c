#include "common/tool/print.h"

#include <stdbool.h>
#include <stdlib.h>

static int character_count(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

void gg_print_plain(FILE *stream, const char *text, int width)
{
    int padding = abs(width) - character_count(text);
    if (width < 0 && padding > 0)
        fprintf(stream, "%*s", padding, "");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* The second range of controls takes two bytes in UTF-8. */
        bool wide_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        fputc(wide_control || *at < ' ' || *at == 0x7f ? '?' : *at, stream);
        at += wide_control;
    }
    if (width > 0 && padding > 0)
        fprintf(stream, "%*s", padding, "");
}

#pragma once

#include <string.h>

/* How many bytes of `text` fit in a buffer of `size` with a NUL, without splitting a character. */
static inline size_t gg_utf8_fitting_length(const char *text, size_t size)
{
    size_t length = strnlen(text, size - 1);
    /* A character has at most three continuation bytes. */
    for (int i = 0; i < 3 && length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80; i++)
        length--;
    return length;
}

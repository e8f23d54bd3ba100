#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Case does not count. */
static inline bool gg_has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

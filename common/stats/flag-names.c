#include "common/stats/flag-names.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

/* Returns the name's bit number, or GG_MAX_FLAG_NAMES if the name is too long or the table full. */
static size_t find_or_add(struct gg_flag_names *flags, const char *name, size_t length)
{
    if (length >= GG_FLAG_NAME_SIZE)
        return GG_MAX_FLAG_NAMES;
    for (size_t i = 0; i < flags->count; i++) {
        if (flags->names[i][length] == '\0' && strncasecmp(flags->names[i], name, length) == 0)
            return i;
    }
    if (flags->count == GG_MAX_FLAG_NAMES)
        return GG_MAX_FLAG_NAMES;
    for (size_t i = 0; i < length; i++)
        flags->names[flags->count][i] = (char)tolower((unsigned char)name[i]);
    return flags->count++;
}

double gg_flag_names_to_mask(struct gg_flag_names *flags, const char *text)
{
    if (!text || !*text)
        return NAN;
    if (strcasecmp(text, "none") == 0)
        return 0;
    uint32_t mask = 0;
    while (*text) {
        size_t length = strcspn(text, "+");
        size_t bit = find_or_add(flags, text, length);
        if (bit == GG_MAX_FLAG_NAMES)
            return NAN;
        mask |= UINT32_C(1) << bit;
        text += length + (text[length] == '+');
    }
    return mask;
}

char *gg_flag_names_from_mask(const struct gg_flag_names *flags, double mask,
                              char text[GG_FLAGS_TEXT_SIZE])
{
    char *end = text;
    for (size_t bit = 0; bit < flags->count; bit++) {
        if ((uint32_t)mask >> bit & 1)
            end = stpcpy(end == text ? end : stpcpy(end, "+"), flags->names[bit]);
    }
    if (end == text)
        stpcpy(text, "none");
    return text;
}

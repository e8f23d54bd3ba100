/* Converts cells that list flags, such as "power+thermal", to bit masks and back. */
#pragma once

#include <stddef.h>

/* A float holds a mask of this many bits exactly. */
#define GG_MAX_FLAG_NAMES 24
#define GG_FLAG_NAME_SIZE 32
#define GG_FLAGS_TEXT_SIZE (GG_MAX_FLAG_NAMES * GG_FLAG_NAME_SIZE)

struct gg_flag_names {
    size_t count;
    char names[GG_MAX_FLAG_NAMES][GG_FLAG_NAME_SIZE];
};

/* Gives each new name the next free bit. "none" is 0. Returns NaN for empty text, too many names,
 * or a name that is too long. */
double gg_flag_names_to_mask(struct gg_flag_names *flags, const char *text);
/* Returns `text`. */
char *gg_flag_names_from_mask(const struct gg_flag_names *flags, double mask,
                              char text[GG_FLAGS_TEXT_SIZE]);

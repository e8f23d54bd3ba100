/* Cells such as "power+thermal", kept as bit masks. */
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

/* Learns new words as they come. "none" is 0. NaN for no text, or for too many or too long. */
double gg_flag_names_to_mask(struct gg_flag_names *flags, const char *text);
/* Returns `text`. */
char *gg_flag_names_from_mask(const struct gg_flag_names *flags, double mask,
                              char text[GG_FLAGS_TEXT_SIZE]);

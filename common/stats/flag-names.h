/* Cells such as "power+thermal", kept as bit masks. */
#pragma once

#include <stddef.h>

/* A float holds a mask of this many bits exactly. */
#define GG_MAX_FLAG_NAMES 24
#define GG_WORD_SIZE 32
#define GG_WORDS_TEXT_SIZE (GG_MAX_FLAG_NAMES * GG_WORD_SIZE)

struct gg_words {
    size_t count;
    char names[GG_MAX_FLAG_NAMES][GG_WORD_SIZE];
};

/* Learns new words as they come. "none" is 0. NaN for no text, or for too many or too long. */
double gg_words_to_mask(struct gg_words *words, const char *text);
/* Returns `text`. */
char *gg_words_from_mask(const struct gg_words *words, double mask, char text[GG_WORDS_TEXT_SIZE]);

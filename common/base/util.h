/* Small helpers for all code outside the game. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GG_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define GG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GG_MAX(a, b) ((a) > (b) ? (a) : (b))

#define GG_MICROSECOND UINT64_C(1000)
#define GG_MILLISECOND UINT64_C(1000000)
#define GG_SECOND UINT64_C(1000000000)

/* Sets errno and the text of gpugauge_last_error(). Returns -1. */
int gg_fail(int error, const char *format, ...) GG_PRINTF(2, 3);
int gg_fail_memory(void);

/* Returns `items`, or its reallocation, with room for one more than `count`. NULL if memory ran
 * out, which leaves `items` alone. The capacity follows from the count. */
void *gg_grow(void *items, size_t count, size_t item_size);

/* strtod, whatever the locale. */
double gg_parse_number(const char *text, char **end);
/* Writes a plain decimal, whatever the locale: at least three decimals' and six digits' worth,
 * without trailing zeros. NaN and infinity give "". Returns `text`. */
char *gg_format_number(double number, char *text, size_t size);
#define GG_NUMBER_SIZE 48

/* Reads "100ms", "2s", "500us" or "1.5min". */
bool gg_parse_duration(const char *text, uint64_t *ns);

bool gg_starts_with(const char *text, const char *prefix);
/* Case does not count. */
bool gg_has_suffix(const char *text, const char *suffix);
/* Cuts the white space off both ends, in place. */
char *gg_trim(char *text);
/* Lowers A to Z in place, whatever the locale. Returns `text`. */
char *gg_lower(char *text);

/* Finds what a mistyped name may have meant: show it each known name, then read `best`. */
struct gg_suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};
void gg_suggest(struct gg_suggestion *suggestion, const char *known);

/* Writes $XDG_CONFIG_HOME/gpugauge/NAME. False if the user has no such folder. */
bool gg_config_path(const char *name, char *path, size_t size);

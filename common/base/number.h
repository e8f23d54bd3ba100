/* Numbers and durations as text. */
#pragma once

#include "common/base/macros.h"

/* strtod, whatever the locale. */
double gg_parse_number(const char *text, char **end);
/* Writes a plain decimal, whatever the locale: at least three decimals' and six digits' worth,
 * without trailing zeros. NaN and infinity give "". Returns `text`. */
char *gg_format_number(double number, char *text, size_t size);
#define GG_NUMBER_SIZE 48

/* Reads "100ms", "2s", "500us" or "1.5min". */
bool gg_parse_duration(const char *text, uint64_t *ns);

#include "common/base/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t plain_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return c_locale;
}

double gg_parse_number(const char *text, char **end)
{
    return strtod_l(text, end, plain_locale());
}

/* A fast path for logs, which have many numbers per frame (bench/numbers.c). Returns false where
 * only printf rounds correctly: for large numbers, and for those nearly halfway between two. */
static bool format_quickly(double number, int decimals, char *text, size_t size)
{
    static const double scales[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    const double scaled = fabs(number) * scales[decimals];
    if (scaled >= 1e12 || size < sizeof "-0.123456789012")
        return false;
    uint64_t units = (uint64_t)scaled;
    const double fraction = scaled - (double)units;
    if (fabs(fraction - 0.5) < 1e-3)
        return false;
    units += fraction > 0.5;
    if (units && number < 0)
        *text++ = '-';
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    char reversed[16];
    int count = 0;
    for (; units || count <= decimals; units /= 10)
        reversed[count++] = (char)('0' + units % 10);
    while (count) {
        if (count == decimals)
            *text++ = '.';
        *text++ = reversed[--count];
    }
    *text = '\0';
    return true;
}

char *gg_format_number(double number, char *text, size_t size)
{
    text[0] = '\0';
    if (!isfinite(number))
        return text;
    double magnitude = fabs(number);
    int decimals = 3;
    if (magnitude > 0 && magnitude < 100)
        decimals = GG_MIN(5 - (int)floor(log10(magnitude)), 12);
    if (format_quickly(number, decimals, text, size))
        return text;

    locale_t previous = uselocale(plain_locale());
    if (magnitude >= 1e21) {
        snprintf(text, size, "%.15g", number);
    } else if ((size_t)snprintf(text, size, "%.*f", decimals, number) < size) {
        char *end = text + strlen(text);
        while (end[-1] == '0')
            end--;
        end[end[-1] == '.' ? -1 : 0] = '\0';
        if (strcmp(text, "-0") == 0)
            snprintf(text, size, "0");
    }
    uselocale(previous);
    return text;
}

bool gg_parse_duration(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};

    char *unit;
    double number = gg_parse_number(text, &unit);
    if (unit == text || !(number >= 0))
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < GG_COUNT(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0 && number * units[i].ns < 1e18) {
            *ns = (uint64_t)llround(number * units[i].ns);
            return true;
        }
    }
    return false;
}

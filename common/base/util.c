#include "common/base/util.h"

#include <errno.h>
#include <gpugauge.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static _Thread_local char last_error[512];

const char *gpugauge_version(void)
{
    return GG_VERSION;
}

const char *gpugauge_last_error(void)
{
    return last_error;
}

uint64_t gpugauge_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

int gg_fail(int error, const char *format, ...)
{
    /* An argument may be the last error itself. */
    char text[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, text, strlen(text) + 1);
    errno = error;
    return -1;
}

int gg_fail_memory(void)
{
    return gg_fail(ENOMEM, "out of memory");
}

void *gg_grow(void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? reallocarray(items, count ? count * 2 : 1, item_size) : items;
}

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

/* A log has many numbers to a frame, and printf takes ten times as long. False for those that it
 * takes printf to round: the large, and the near halves. */
static bool format_quickly(double number, int decimals, char *text, size_t size)
{
    static const double scales[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    const double scaled = fabs(number) * scales[decimals];
    if (scaled >= 1e12 || size < sizeof "-0.123456789012")
        return false;
    uint64_t units = (uint64_t)scaled;
    const double rest = scaled - (double)units;
    if (fabs(rest - 0.5) < 1e-3)
        return false;
    units += rest > 0.5;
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

bool gg_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool gg_has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

char *gg_trim(char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *gg_lower(char *text)
{
    for (char *letter = text; *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    }
    return text;
}

void gg_suggest(struct gg_suggestion *suggestion, const char *known)
{
    const char *typed = suggestion->typed;
    size_t length = strlen(typed);
    size_t known_length = strlen(known);
    size_t allowed = suggestion->best ? suggestion->distance - 1 : length / 3 + 1;
    size_t edits[128];
    if (length == 0 || length >= GG_COUNT(edits) || (suggestion->best && !suggestion->distance))
        return;
    /* A name that only lacks its unit is as close as can be. */
    bool lacks_end = gg_starts_with(known, typed) && known[length] == '_';
    if (!lacks_end && GG_MAX(length, known_length) - GG_MIN(length, known_length) > allowed)
        return;
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (size_t row = 0; row < known_length; row++) {
        size_t diagonal = edits[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (typed[i - 1] != known[row]);
            diagonal = edits[i];
            edits[i] = GG_MIN(replaced, GG_MIN(edits[i - 1], edits[i]) + 1);
        }
    }
    size_t distance = lacks_end ? 1 : edits[length];
    if (distance <= allowed)
        *suggestion = (struct gg_suggestion){typed, known, distance};
}

bool gg_config_path(const char *name, char *path, size_t size)
{
    const char *config = secure_getenv("XDG_CONFIG_HOME");
    const char *home = secure_getenv("HOME");
    if (config && config[0] == '/')
        return (size_t)snprintf(path, size, "%s/gpugauge/%s", config, name) < size;
    return home && (size_t)snprintf(path, size, "%s/.config/gpugauge/%s", home, name) < size;
}

#include "report/read/csv.h"

#include "common/base/error.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_NUMBER 1e30
#define MAX_DIGITS 18

bool gg_csv_fail(const struct gg_csv *csv, const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    gg_fail(EINVAL, "%s:%zu: %s", csv->path, csv->line_number, cause);
    return false;
}

/* Moves what is left to the front and fills the buffer, unless the file ends first. */
static bool refill(struct gg_csv *csv)
{
    csv->end -= csv->begin;
    memmove(csv->buffer, csv->buffer + csv->begin, csv->end);
    csv->begin = 0;
    while (csv->end < GG_CSV_MAX_LINE) {
        ssize_t got = read(csv->fd, csv->buffer + csv->end, GG_CSV_MAX_LINE - csv->end);
        if (got == 0)
            break;
        if (got < 0) {
            gg_fail(errno, "cannot read %s: %s", csv->path, strerror(errno));
            return false;
        }
        csv->end += (size_t)got;
        csv->bytes_read += (uint64_t)got;
    }
    csv->buffer[csv->end] = '\0';
    return true;
}

bool gg_csv_open(struct gg_csv *csv, const char *path)
{
    *csv = (struct gg_csv){.path = path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    if (csv->fd < 0 || fstat(csv->fd, &status) < 0) {
        gg_fail(errno, "cannot open %s: %s", path, strerror(errno));
        return false;
    }
    csv->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    csv->buffer = malloc(GG_CSV_MAX_LINE + 1);
    if (!csv->buffer) {
        gg_fail_memory();
        return false;
    }
    if (!refill(csv))
        return false;
    if (csv->end > 0 && memchr(csv->buffer, '\0', GG_MIN(csv->end, 16))) {
        gg_fail(EINVAL, "%s is not UTF-8 text; from a spreadsheet, save it as CSV (UTF-8)", path);
        return false;
    }
    if (gg_starts_with(csv->buffer, BYTE_ORDER_MARK))
        csv->begin = strlen(BYTE_ORDER_MARK);
    csv->line_end = memchr(csv->buffer, '\n', csv->end) ? '\n' : '\r';
    return true;
}

void gg_csv_close(struct gg_csv *csv)
{
    if (csv->fd >= 0)
        close(csv->fd);
    free(csv->buffer);
}

int gg_csv_next_line(struct gg_csv *csv, char **line)
{
    char *stop = memchr(csv->buffer + csv->begin, csv->line_end, csv->end - csv->begin);
    if (!stop) {
        if (!refill(csv))
            return -1;
        if (csv->end == 0)
            return 0;
        stop = memchr(csv->buffer, csv->line_end, csv->end);
    }
    csv->line_number++;
    if (!stop && csv->end == GG_CSV_MAX_LINE) {
        gg_csv_fail(csv, "the line is longer than %d KiB", GG_CSV_MAX_LINE / 1024);
        return -1;
    }
    csv->unfinished = !stop;
    *line = csv->buffer + csv->begin;
    csv->begin = stop ? (size_t)(stop + 1 - csv->buffer) : csv->end;
    if (stop)
        *stop = '\0';
    return 1;
}

static bool is_padding(char character, char separator)
{
    return (unsigned char)character <= ' ' && character != '\0' && character != separator;
}

/* Moves a quoted text down over its quotes. Returns what follows it, or NULL if it never ends. */
static char *unquote(char *text, char **end)
{
    *end = text;
    for (text++; *text; text++) {
        if (*text == '"' && *++text != '"')
            return text;
        *(*end)++ = *text;
    }
    return NULL;
}

bool gg_csv_split(struct gg_csv *csv, char *line, char separator)
{
    for (size_t count = 0; count < GG_CSV_MAX_CELLS; line++) {
        while (is_padding(*line, separator))
            line++;
        char *cell = line, *end;
        if (*line == '"') {
            line = unquote(line, &end);
            if (!line)
                return gg_csv_fail(csv, "a quote is not closed");
            while (*line && *line != separator)
                *end++ = *line++;
        } else {
            while (*line && *line != separator)
                line++;
            end = line;
        }
        while (end > cell && is_padding(end[-1], separator))
            end--;
        bool last = *line == '\0';
        *end = '\0';
        csv->cells[count++] = cell;
        if (last) {
            csv->cell_count = count;
            return true;
        }
    }
    return gg_csv_fail(csv, "the row has more than %d cells", GG_CSV_MAX_CELLS);
}

bool gg_csv_is_blank(const char *cell)
{
    static const char *const blanks[] = {"",     "NA",  "N/A",  "#N/A", "nan",
                                         "-nan", "inf", "null", "-"};
    for (size_t i = 0; i < GG_COUNT(blanks); i++) {
        if (strcasecmp(cell, blanks[i]) == 0)
            return true;
    }
    return false;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static double scale(double digits, long exponent)
{
    static const double powers[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    size_t size = (size_t)labs(exponent);
    double power = size < GG_COUNT(powers) ? powers[size] : pow(10, (double)size);
    return exponent < 0 ? digits / power : digits * power;
}

/* strtod would take most of a report's time, and knows only one decimal mark. */
enum gg_cell_kind gg_csv_number(struct gg_csv *csv, const char *cell, double *number)
{
    *number = NAN;
    if (*cell == '\0')
        return GG_CELL_BLANK;
    const char *at = cell + (*cell == '-' || *cell == '+');
    int64_t digits = 0;
    long exponent = 0, digit_count = 0;
    char mark = '\0';
    for (;; at++) {
        if (is_digit(*at)) {
            bool kept = digit_count++ < MAX_DIGITS || digits < INT64_MAX / 10;
            if (kept)
                digits = digits * 10 + (*at - '0');
            exponent += !kept - (mark != '\0');
        } else if (*at != '.' && *at != ',') {
            break;
        } else if (mark) {
            return digit_count ? GG_CELL_OTHER_MARK : GG_CELL_TEXT;
        } else {
            mark = *at;
        }
    }
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        long written = strtol(at + 1, &end, 10);
        exponent += GG_MAX(GG_MIN(written, 999), -999);
        at = end;
    }
    double magnitude = scale((double)digits, exponent);
    if (*at || digit_count == 0 || !(magnitude <= MAX_NUMBER))
        return gg_csv_is_blank(cell) ? GG_CELL_BLANK : GG_CELL_TEXT;
    if (mark && mark != csv->decimal_mark) {
        if (csv->decimal_mark)
            return GG_CELL_OTHER_MARK;
        csv->decimal_mark = mark;
    }
    *number = *cell == '-' ? -magnitude : magnitude;
    return GG_CELL_NUMBER;
}

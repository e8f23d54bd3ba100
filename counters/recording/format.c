#include "counters/recording/format.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char *const kinds[GG_LINE_KIND_COUNT] = {
    [GG_IO_READ] = "read",         [GG_IO_LINK] = "link",      [GG_IO_EXISTS] = "exists",
    [GG_IO_LIST] = "list",         [GG_IO_QUERY] = "ask",      [GG_IO_CLOCK] = "clock",
    [GG_LINE_SETTING] = "setting", [GG_LINE_SECTION] = "part", [GG_LINE_OPEN] = "open",
    [GG_LINE_SAMPLE] = "sample",   [GG_LINE_SUSPEND] = "rest", [GG_LINE_COMMIT] = "commit",
    [GG_LINE_ASLEEP] = "asleep",   [GG_LINE_ROW] = "row",      [GG_LINE_END] = "end",
};

/* Printable text is not escaped, so that users can review a recording before they send it. */
static void write_escaped(FILE *stream, const char *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == 0) {
            putc_unlocked('~', stream);
        } else if (byte >= ' ' && byte < '~' && byte != '%') {
            putc_unlocked(byte, stream);
        } else {
            putc_unlocked('%', stream);
            putc_unlocked(digits[byte >> 4], stream);
            putc_unlocked(digits[byte & 15], stream);
        }
    }
}

void gg_recording_line_write(FILE *stream, const struct gg_recording_line *line)
{
    fprintf(stream, "%s\t", kinds[line->kind]);
    write_escaped(stream, line->key, strlen(line->key));
    fprintf(stream, "\t%" PRId64 "\t%d\t", line->number, line->error);
    write_escaped(stream, line->bytes, line->length);
    /* The full stop keeps editors from trimming the data's last spaces. */
    fputs(".\n", stream);
}

static bool unescape(char *text, size_t *length)
{
    char *end = text;
    for (const char *next = text; *next; next++) {
        if (*next != '%') {
            *end++ = (char)(*next == '~' ? '\0' : *next);
            continue;
        }
        if (!isxdigit((unsigned char)next[1]) || !isxdigit((unsigned char)next[2]))
            return false;
        *end++ = (char)strtoul((char[]){next[1], next[2], '\0'}, NULL, 16);
        next += 2;
    }
    *end = '\0';
    *length = (size_t)(end - text);
    return true;
}

static bool parse_integer(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0;
}

const char *gg_recording_line_parse(char *text, struct gg_recording_line *line)
{
    enum {
        KIND,
        KEY,
        NUMBER,
        ERROR,
        BYTES,
        FIELD_COUNT
    };
    size_t length = strlen(text);
    if (length == 0 || text[length - 1] != '.')
        return "the line does not end in a full stop";
    text[length - 1] = '\0';
    char *fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&text, "\t");
    if (!fields[BYTES] || text)
        return "the line does not have five fields with tabs between";

    *line = (struct gg_recording_line){.key = fields[KEY], .bytes = fields[BYTES]};
    while (line->kind < GG_LINE_KIND_COUNT && strcmp(kinds[line->kind], fields[KIND]) != 0)
        line->kind++;
    if (line->kind == GG_LINE_KIND_COUNT)
        return "the first field is no known kind of line";
    int64_t error;
    if (!parse_integer(fields[NUMBER], &line->number) || !parse_integer(fields[ERROR], &error) ||
        line->number < -1 || error < 0 || error > INT16_MAX)
        return "the third or fourth field is no valid number";
    line->error = (int)error;
    if (!unescape(fields[KEY], &length) || !unescape(fields[BYTES], &line->length))
        return "a % is not followed by two hexadecimal digits";
    return NULL;
}

char *gg_recording_section_name(char name[GG_SECTION_NAME_SIZE], const char *what, const char *gpu)
{
    snprintf(name, GG_SECTION_NAME_SIZE, "%s %s", what, gpu ? gpu : "none");
    return name;
}

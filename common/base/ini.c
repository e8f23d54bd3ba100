#include "common/base/ini.h"

#include "common/base/error.h"
#include "common/base/text-file.h"
#include "common/base/text.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* inih parses one line at a time, truncated to its line limit, and is used only to recognise
 * comments, keys and syntax errors. Section names and values are parsed here, because inih silently
 * truncates a section name at 49 bytes and a value at 200 bytes or at " ;". It also reports no
 * empty sections, and only the first error. Its options cannot fix this: they are set at compile
 * time or, in Debian's build only, in globals shared with the program that loaded libgpugauge. */
#define MAX_INIH_LINE (INI_MAX_LINE - 3)

struct ini_reader {
    const struct gg_ini_handler *handler;
    void *context;
    unsigned line_number;
    char *line;
};

static void report_problem(const struct ini_reader *reader, const char *cause)
{
    reader->handler->problem(reader->context, cause, reader->line_number);
}

static void read_section(const struct ini_reader *reader)
{
    char *close = strchr(reader->line, ']');
    const char *after = close ? gg_trim(close + 1) : "";
    if (!close || (*after && !strchr(INI_START_COMMENT_PREFIXES, *after)))
        report_problem(reader, "a section's line must end with ']'");
    if (close)
        *close = '\0';
    char *kind = gg_trim(reader->line + 1);
    char *name = kind + strcspn(kind, " \t");
    if (*name)
        *name++ = '\0';
    reader->handler->section(reader->context, gg_lower(kind), gg_trim(name), reader->line_number);
}

/* A '#' starts an inline comment only between blanks, so that #ff8800 remains a value. */
static bool begins_comment(const char *text)
{
    size_t blanks = strspn(text, " \t");
    return blanks && text[blanks] == '#' && strchr(" \t", text[blanks + 1]);
}

static char *strip_comment_and_quotes(char *value)
{
    char *close = value[0] == '"' ? strchr(value + 1, '"') : NULL;
    if (close && (!close[1] || begins_comment(close + 1))) {
        *close = '\0';
        return value + 1;
    }
    char quote = 0;
    for (char *at = value; *at; at++) {
        if (!quote && begins_comment(at)) {
            *at = '\0';
            break;
        }
        if (*at == quote)
            quote = 0;
        else if (!quote && strchr("\"'", *at) && strchr(at + 1, *at))
            quote = *at;
    }
    return value;
}

/* inih's callback. The value is taken from the full line. Returning 0 reports a syntax error. */
static int read_entry(void *user, const char *section, const char *key, const char *truncated_value)
{
    (void)section;
    const struct ini_reader *reader = user;
    if (!key || !*key || !truncated_value)
        return 0;
    char *value = strip_comment_and_quotes(gg_trim(strpbrk(reader->line, "=:") + 1));
    reader->handler->entry(reader->context, gg_lower(strdupa(key)), value, reader->line_number);
    return 1;
}

/* The byte length of a character to treat as a space, or 0. Text pasted from a web page has
 * no-break spaces, and concatenated files have byte-order marks. */
static size_t unusual_space_length(const char *text)
{
    static const char *const spaces[] = {"\xc2\xa0", "\xef\xbb\xbf", "\f", "\v"};
    for (size_t i = 0; i < GG_COUNT(spaces); i++) {
        if (*text == *spaces[i] && gg_starts_with(text, spaces[i]))
            return strlen(spaces[i]);
    }
    return 0;
}

static char *normalise_spaces(char *line)
{
    char *end = line;
    for (const char *next = line; *next;) {
        const size_t length = unusual_space_length(next);
        *end++ = (char)(length ? ' ' : *next);
        next += GG_MAX(length, 1);
    }
    *end = '\0';
    return gg_trim(line);
}

static void read_line(struct ini_reader *reader, const char *text, size_t length)
{
    if (length > GG_INI_MAX_LINE) {
        report_problem(reader, "the line is longer than the limit of 4000 characters");
        return;
    }
    reader->line = normalise_spaces(strndupa(text, length));
    if (reader->line[0] == '[')
        read_section(reader);
    else if (ini_parse_string(strndupa(reader->line, MAX_INIH_LINE), read_entry, reader) != 0)
        report_problem(reader, "expected 'key = value', a [section] or a # comment");
}

void gg_ini_read_text(const char *text, const struct gg_ini_handler *handler, void *context)
{
    struct ini_reader reader = {.handler = handler, .context = context};
    while (*text) {
        const size_t length = strcspn(text, "\r\n");
        reader.line_number++;
        read_line(&reader, text, length);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

/* Reads at most one byte past the size limit, so that the caller can detect a larger file. The
 * buffer grows as needed, since a pipe has no size. */
static char *read_all(FILE *file, size_t *size)
{
    char *text = NULL;
    for (size_t capacity = 0; *size == capacity && capacity <= GG_INI_MAX_SIZE;) {
        capacity = GG_MIN(4 * capacity + BUFSIZ, GG_INI_MAX_SIZE + 1);
        char *larger = realloc(text, capacity + 1);
        if (!larger) {
            free(text);
            return NULL;
        }
        text = larger;
        *size += fread(text + *size, 1, capacity - *size, file);
        text[*size] = '\0';
    }
    return text;
}

bool gg_ini_read_file(const char *path, const struct gg_ini_handler *handler, void *context)
{
    FILE *file = gg_open_text(path);
    if (!file)
        return false;
    size_t size = 0;
    char *text = read_all(file, &size);
    bool read = false;
    if (!text || ferror(file))
        gg_fail(errno, "cannot read %s: %s", path, strerror(errno));
    else if (size > GG_INI_MAX_SIZE)
        gg_fail(EFBIG, "%s: larger than the limit of %d MiB", path, GG_INI_MAX_SIZE >> 20);
    else if (strlen(text) < size)
        gg_fail(EILSEQ, "%s: this is not text: byte %zu is a NUL", path, strlen(text) + 1);
    else
        read = true;
    fclose(file);
    if (read)
        gg_ini_read_text(text, handler, context);
    free(text);
    return read;
}

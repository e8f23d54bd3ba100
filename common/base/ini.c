#include "common/base/ini.h"

#include "common/base/error.h"
#include "common/base/text.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* inih keeps 200 characters of a line and 50 of a section, and numbers no lines. So it is fed a
 * line at a time, and what it finds is taken from the whole line. */
struct ini_reader {
    const char *at;
    const char *end;
    const struct gg_ini_handler *handler;
    void *context;
    unsigned number;
    bool expects_entry;
    const char *given; /* inih's copy of the start of `line` */
    char *line;
    char buffer[GG_INI_MAX_LINE + 1];
};

static void complain(const struct ini_reader *reader, const char *cause)
{
    reader->handler->problem(reader->context, cause, reader->number);
}

static void take_section(struct ini_reader *reader)
{
    char *close = strchr(reader->line, ']');
    const char *rest = close ? gg_trim(close + 1) : "";
    if (!close || (*rest && !strchr("#;", *rest)))
        complain(reader, "a section's line must end with ']'");
    if (close)
        *close = '\0';
    char *kind = gg_trim(reader->line + 1);
    char *name = kind + strcspn(kind, " \t");
    if (*name)
        *name++ = '\0';
    reader->handler->section(reader->context, gg_lower(kind), gg_trim(name), reader->number);
}

/* Text from a web page has no-break spaces. */
static void copy_line(char *line, const char *start, const char *stop)
{
    for (; start < stop; start++) {
        bool no_break = stop - start > 1 && memcmp(start, "\xc2\xa0", 2) == 0;
        start += no_break;
        *line++ = (char)(no_break ? ' ' : *start);
    }
    *line = '\0';
}

static char *give_line(char *copy, int size, void *stream)
{
    struct ini_reader *reader = stream;
    if (reader->expects_entry)
        complain(reader, "expected 'key = value', a [section] or a # comment");
    reader->expects_entry = false;
    while (reader->at < reader->end) {
        const char *start = reader->at;
        const char *stop = start;
        while (stop < reader->end && *stop != '\n' && *stop != '\r')
            stop++;
        bool two_marks = reader->end - stop > 1 && stop[0] == '\r' && stop[1] == '\n';
        reader->at = stop + (stop < reader->end) + two_marks;
        reader->number++;
        if (stop - start > GG_INI_MAX_LINE) {
            complain(reader, "the line is longer than the limit of 4000 characters");
            continue;
        }
        copy_line(reader->buffer, start, stop);
        reader->line = gg_trim(reader->buffer);
        if (reader->line[0] == '[') {
            take_section(reader);
        } else if (reader->line[0] && !strchr("#;", reader->line[0])) {
            snprintf(copy, (size_t)size, "%.*s\n", size - 3, reader->line);
            reader->given = copy;
            reader->expects_entry = true;
            return copy;
        }
    }
    return NULL;
}

/* A # without blanks around it stays, as in a colour. */
static bool begins_comment(const char *text)
{
    size_t blanks = strspn(text, " \t");
    return blanks && text[blanks] == '#' && strchr(" \t", text[blanks + 1]);
}

static char *bare_value(char *value)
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

static int take_entry(void *user, const char *section, const char *key, const char *value)
{
    (void)section;
    struct ini_reader *reader = user;
    if (!key || !value || !*key)
        return 1;
    char *lowered = gg_lower(strdupa(key));
    char *whole = bare_value(gg_trim(reader->line + (value - reader->given)));
    reader->expects_entry = false;
    reader->handler->entry(reader->context, lowered, whole, reader->number);
    return 1;
}

void gg_ini_read_text(const char *text, size_t size, const struct gg_ini_handler *handler,
                      void *context)
{
    if (memchr(text, '\0', size)) {
        handler->problem(context, "this is not UTF-8 text (UTF-16, perhaps): save it as UTF-8", 1);
        return;
    }
    struct ini_reader reader = {
        .at = text, .end = text + size, .handler = handler, .context = context};
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        reader.at += 3;
    ini_parse_stream(give_line, &reader, take_entry, &reader);
}

/* Stops one byte past the limit. A pipe has no size to ask for. */
static char *read_all(FILE *file, size_t *size)
{
    char *text = NULL;
    for (size_t room = 0; *size == room && room <= GG_INI_MAX_SIZE;) {
        room = GG_MIN(4 * room + BUFSIZ, GG_INI_MAX_SIZE + 1);
        char *larger = realloc(text, room);
        if (!larger) {
            free(text);
            return NULL;
        }
        text = larger;
        *size += fread(text + *size, 1, room - *size, file);
    }
    return text;
}

bool gg_ini_read_file(const char *path, const struct gg_ini_handler *handler, void *context)
{
    FILE *file = fopen(path, "re");
    size_t size = 0;
    char *text = file ? read_all(file, &size) : NULL;
    bool read = false;
    if (!text || ferror(file))
        gg_fail(errno, "%s: %s", path, strerror(errno));
    else if (size > GG_INI_MAX_SIZE)
        gg_fail(EFBIG, "%s: larger than the limit of %d MiB", path, GG_INI_MAX_SIZE >> 20);
    else
        read = true;
    if (file)
        fclose(file);
    if (read)
        gg_ini_read_text(text, size, handler, context);
    free(text);
    return read;
}

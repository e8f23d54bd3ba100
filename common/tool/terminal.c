#include "common/tool/terminal.h"

#include <glib.h>
#include <string.h>

uint32_t gg_next_character(const char **text)
{
    const gunichar character = g_utf8_get_char_validated(*text, -1);
    if (!g_unichar_validate(character))
        return (unsigned char)*(*text)++;
    *text = g_utf8_next_char(*text);
    return character;
}

char *gg_replace_controls(char *text, char replacement)
{
    char *end = text;
    for (const char *next = text; *next;) {
        const char *start = next;
        if (g_unichar_iscntrl(gg_next_character(&next)))
            *end++ = replacement;
        else
            while (start < next)
                *end++ = *start++;
    }
    *end = '\0';
    return text;
}

void gg_sanitize_text(char *text, size_t size)
{
    text[size - 1] = '\0';
    gg_replace_controls(text, '?');
}

/* Formats only the first `length` bytes of `format`. The caller frees the result. */
static char *format_prefix(const char *format, size_t length, va_list arguments)
{
    g_autofree char *prefix = g_strndup(format, length);
    va_list copy;
    va_copy(copy, arguments);
    char *text = g_strdup_vprintf(prefix, copy);
    va_end(copy);
    return text;
}

void gg_vprintf(FILE *stream, const char *format, va_list arguments)
{
    /* Newlines in `format` are kept, but those in arguments must be replaced. To tell them apart,
     * format up to each of the format's newlines in turn, and sanitize the added text. */
    g_autoptr(GString) output = g_string_new(NULL);
    size_t line_start = 0;
    for (const char *end = format; *end; end += *end == '\n') {
        end = strchrnul(end, '\n');
        g_autofree char *text = format_prefix(format, (size_t)(end - format), arguments);
        char *line = text + line_start;
        line_start = strlen(text) + 1;
        g_string_append(output, gg_replace_controls(line, '?'));
        if (*end)
            g_string_append_c(output, '\n');
    }
    fwrite(output->str, 1, output->len, stream);
}

void gg_printf(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gg_vprintf(stream, format, arguments);
    va_end(arguments);
}

int gg_field_width(const char *text, int columns)
{
    const int bytes = (int)strlen(text);
    while (*text) {
        const gunichar character = gg_next_character(&text);
        columns -= g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return bytes + GG_MAX(columns, 0);
}

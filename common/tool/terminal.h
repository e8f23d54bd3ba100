/* Makes untrusted text, from a file, a game or the user, safe to print on a terminal.
 *
 * Control characters are C0, DEL and C1. A byte that is not valid UTF-8 counts as Latin-1, so the
 * raw byte 0x9B is a control character just as U+009B is. */
#pragma once

#include "common/base/macros.h"

#include <stdarg.h>
#include <stdio.h>

/* Decodes the character at `*text` and advances past that character. */
uint32_t gg_next_character(const char **text);
/* Replaces each control character, in place. Returns `text`. */
char *gg_replace_controls(char *text, char replacement);
/* For a buffer that another process filled: terminates it, and replaces controls with '?'. */
void gg_sanitize_text(char *text, size_t size);

/* fprintf that prints each control character as '?', except for the newlines of `format`. */
void gg_printf(FILE *stream, const char *format, ...) GG_PRINTF(2, 3);
void gg_vprintf(FILE *stream, const char *format, va_list arguments) GG_PRINTF(2, 0);
/* The width to give "%-*s", which counts bytes, so that `text` fills `columns` on a terminal. */
int gg_field_width(const char *text, int columns);

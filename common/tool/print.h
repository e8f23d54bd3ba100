/* Text from a file, made safe for a terminal. */
#pragma once

#include <stdio.h>

/* Prints `text` with each control character as '?', then pads it to `width` characters: on the
 * right, or on the left if `width` is negative. */
void gg_print_plain(FILE *stream, const char *text, int width);

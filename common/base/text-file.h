/* Opens the text files that users save: metric files, profiles, logs and captures. */
#pragma once

#include <stdio.h>

/* Returns a stream of the file's text as UTF-8, without a byte-order mark. UTF-16 is converted if
 * it has such a mark. Fails through gg_fail(), with EILSEQ if the file does not start like text.
 * The stream may have no file descriptor. */
FILE *gg_open_text(const char *path);

/* Reads the INI files that users write, with the line number of each section, entry and error. */
#pragma once

#include "common/base/macros.h"

#define GG_INI_MAX_LINE 4000
#define GG_INI_MAX_SIZE (64 << 20)

struct gg_ini_handler {
    /* "[metric fps]" has the kind "metric" (lower-cased) and the name "fps". For "[hud]", the name
     * is empty. */
    void (*section)(void *context, const char *kind, const char *name, unsigned line);
    /* The key is in lower case. The value is trimmed, and is valid only during the call. */
    void (*entry)(void *context, const char *key, const char *value, unsigned line);
    /* Called for a malformed line. Parsing continues with the next line. */
    void (*problem)(void *context, const char *cause, unsigned line);
};

/* A comment is a line that begins with # or ;, or the text after " # " outside quotes. Double
 * quotes around a whole value are removed. Indentation is ignored. */
void gg_ini_read_text(const char *text, const struct gg_ini_handler *handler, void *context);
/* False if the file cannot be read at all, with the cause in gpugauge_last_error(). */
bool gg_ini_read_file(const char *path, const struct gg_ini_handler *handler, void *context);

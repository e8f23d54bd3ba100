/* Reads the INI files that users write, with the line number of each section, entry and error. */
#pragma once

#include "common/base/macros.h"

#define GG_INI_MAX_LINE 4000
#define GG_INI_MAX_SIZE (64 << 20)

struct gg_ini_handler {
    /* "[metric fps]" has the kind "metric" (lower-cased) and the name "fps". "[hud]" has the name
     * "". */
    void (*section)(void *context, const char *kind, const char *name, unsigned line);
    /* The key is in lower case. The value is trimmed, and is valid only during the call. */
    void (*entry)(void *context, const char *key, const char *value, unsigned line);
    /* A line that cannot be read. Reading continues with the next line. */
    void (*problem)(void *context, const char *cause, unsigned line);
};

/* Comments are lines that begin with # or ;, and what follows " # " outside quotes. Double quotes
 * around a whole value are dropped. Indentation means nothing. */
void gg_ini_read_text(const char *text, const struct gg_ini_handler *handler, void *context);
/* False if the file cannot be read at all, with the cause in gpugauge_last_error(). */
bool gg_ini_read_file(const char *path, const struct gg_ini_handler *handler, void *context);

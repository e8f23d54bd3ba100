/* Writes a self-contained HTML page: the files of report/page/, with a JSON document embedded. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The document's "format" selects the page's view. False on failure, with the cause
 * in gpugauge_last_error(). */
bool gg_html_write(const char *path, const json_t *document);

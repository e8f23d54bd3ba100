/* One page that needs no other file and no network: report/page/, with a document in it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The document's "format" tells the page what to show.
 * False on failure, with the cause in gpugauge_last_error(). */
bool gg_html_write(const char *path, const json_t *document);

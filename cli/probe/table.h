/* The summary's tables: metrics on the left, and on the right what they have in common. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define GG_PROBE_WIDTH 100

struct gg_probe_table {
    const char *title;
    const char *text_heading;
    GPtrArray *rows;   /* NULL while there are none */
    guint hidden_rows; /* at the end */
};

/* Adds the name to the row with this step, or without a step to the row with this text. `name` and
 * `step` must outlive the table. */
void gg_probe_table_add(struct gg_probe_table *table, const char *name, const char *step,
                        const char *text);
/* The lines that printing it takes. */
size_t gg_probe_table_height(const struct gg_probe_table *table);
/* Moves the last row that is shown to a line of bare names. False if only the first is left. */
bool gg_probe_table_shorten(struct gg_probe_table *table);
void gg_probe_table_print(const struct gg_probe_table *table);
void gg_probe_table_finish(struct gg_probe_table *table);

/* The names in at most `height` lines of `width`, ending in "and N more" if not all fit. */
GStrv gg_probe_fit_names(const GPtrArray *names, size_t width, size_t height);

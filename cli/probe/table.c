#include "cli/probe/table.h"

#include "common/tool/terminal.h"

#include <string.h>

#define NAMES_WIDTH 44
#define TEXT_COLUMN (2 + NAMES_WIDTH + 2)
#define TEXT_WIDTH (GG_PROBE_WIDTH - TEXT_COLUMN)
#define STEP_WIDTH (GG_PROBE_WIDTH - 2)
#define REST "  also: "

struct row {
    const char *step; /* on lines of its own above the row, or NULL */
    char *text;
    GPtrArray *names;
};

/* Breaks lines only at the space that ends a separator. A longer part gets a line of its own. */
static GStrv wrap(const char *text, const char *separator, size_t width)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    while (*text) {
        const char *end = NULL;
        for (const char *at = text; strlen(text) > width && (at = strstr(at, separator));) {
            at += strlen(separator);
            if (end && (size_t)(at - 1 - text) > width)
                break;
            end = at - 1;
        }
        g_autofree char *line = end ? g_strndup(text, (size_t)(end - text)) : g_strdup(text);
        g_strv_builder_add(lines, line);
        text += strlen(line) + (end != NULL);
    }
    return g_strv_builder_end(lines);
}

static GStrv wrap_names(const GPtrArray *names, guint count, size_t width)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)names->pdata[i]);
    if (count < names->len)
        g_string_append_printf(text, count ? " and %u more" : "%u with long names",
                               names->len - count);
    return wrap(text->str, " ", width);
}

GStrv gg_probe_fit_names(const GPtrArray *names, size_t width, size_t height)
{
    guint count = 0;
    while (count < MIN(names->len, width * height / 2) && strlen(names->pdata[count]) <= width)
        count++;
    for (;; count--) {
        GStrv lines = wrap_names(names, count, width);
        if (g_strv_length(lines) <= height || count <= 1)
            return lines;
        g_strfreev(lines);
    }
}

static void destroy_row(void *pointer)
{
    struct row *row = pointer;
    g_ptr_array_unref(row->names);
    g_free(row->text);
    g_free(row);
}

void gg_probe_table_add(struct gg_probe_table *table, const char *name, const char *step,
                        const char *text)
{
    if (!table->rows)
        table->rows = g_ptr_array_new_with_free_func(destroy_row);
    struct row *row = NULL;
    for (guint i = 0; i < table->rows->len && !row; i++) {
        struct row *known = table->rows->pdata[i];
        if (g_strcmp0(known->step, step) == 0 && (step || strcmp(known->text, text) == 0))
            row = known;
    }
    if (!row) {
        row = g_new(struct row, 1);
        *row = (struct row){step, g_strdup(text), g_ptr_array_new()};
        g_ptr_array_add(table->rows, row);
    }
    g_ptr_array_add(row->names, (char *)name);
}

static void add_line(GPtrArray *lines, int indent, const char *left, const char *right)
{
    g_ptr_array_add(lines, g_strchomp(g_strdup_printf("%*s%-*s  %s", indent, "",
                                                      TEXT_COLUMN - 2 - indent, left, right)));
}

static void lay_out_row(GPtrArray *lines, const struct row *row)
{
    /* A step is broken only between its clauses, so that a command can be copied. */
    g_auto(GStrv) step = wrap(row->step ? row->step : "", "; ", STEP_WIDTH);
    for (size_t i = 0; step[i]; i++)
        add_line(lines, 2, step[i], "");
    int indent = row->step ? 4 : 2;
    g_auto(GStrv) text = wrap(row->text, " ", TEXT_WIDTH);
    size_t text_height = g_strv_length(text);
    g_auto(GStrv) names =
        gg_probe_fit_names(row->names, (size_t)(TEXT_COLUMN - 2 - indent), text_height);
    size_t names_height = g_strv_length(names);
    for (size_t i = 0; i < MAX(names_height, text_height); i++)
        add_line(lines, indent, i < names_height ? names[i] : "", i < text_height ? text[i] : "");
}

static GPtrArray *lay_out(const struct gg_probe_table *table)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (!table->rows)
        return lines;
    guint shown_rows = table->rows->len - table->hidden_rows, total = 0;
    g_autoptr(GPtrArray) hidden = g_ptr_array_new();
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        total += row->names->len;
        if (i >= shown_rows)
            g_ptr_array_extend(hidden, row->names, NULL, NULL);
    }
    g_autofree char *title = g_strdup_printf("%s (%u)", table->title, total);
    add_line(lines, 0, "", "");
    add_line(lines, 0, title, table->text_heading);
    for (guint i = 0; i < shown_rows; i++)
        lay_out_row(lines, table->rows->pdata[i]);
    g_auto(GStrv) rest = gg_probe_fit_names(hidden, GG_PROBE_WIDTH - strlen(REST), 1);
    for (size_t i = 0; rest[i]; i++)
        g_ptr_array_add(lines, g_strconcat(REST, rest[i], NULL));
    return lines;
}

size_t gg_probe_table_height(const struct gg_probe_table *table)
{
    g_autoptr(GPtrArray) lines = lay_out(table);
    size_t height = lines->len;
    for (guint i = 0; i < lines->len; i++)
        height += (MAX(strlen(lines->pdata[i]), 1) - 1) / GG_PROBE_WIDTH;
    return height;
}

bool gg_probe_table_shorten(struct gg_probe_table *table)
{
    bool has_spare_row = table->rows && table->rows->len - table->hidden_rows > 1;
    table->hidden_rows += has_spare_row;
    return has_spare_row;
}

void gg_probe_table_print(const struct gg_probe_table *table)
{
    g_autoptr(GPtrArray) lines = lay_out(table);
    for (guint i = 0; i < lines->len; i++)
        gg_printf(stdout, "%s\n", (const char *)lines->pdata[i]);
}

void gg_probe_table_finish(struct gg_probe_table *table)
{
    g_clear_pointer(&table->rows, g_ptr_array_unref);
}

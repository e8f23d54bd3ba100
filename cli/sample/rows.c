#include "cli/sample/rows.h"

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "common/tool/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CELL_SIZE 512

bool gg_rows_add_metric(struct gg_rows *rows, const char *name)
{
    int index = gpugauge_sampler_add_metric(rows->sampler, name);
    if (index < 0)
        return false;
    for (size_t i = 0; i < rows->column_count; i++) {
        if (rows->columns[i].index == (size_t)index)
            return true;
    }
    struct gg_sample_column *columns = gg_grow(rows->columns, rows->column_count, sizeof *columns);
    if (!columns) {
        gg_fail_memory();
        return false;
    }
    rows->columns = columns;
    columns[rows->column_count++] = (struct gg_sample_column){.index = (size_t)index};
    return true;
}

static const struct gpugauge_metric *metric_of(const struct gg_rows *rows, size_t column)
{
    return gpugauge_sampler_metric_at(rows->sampler, rows->columns[column].index);
}

static const struct gpugauge_value *value_of(const struct gg_rows *rows, size_t column)
{
    return &rows->values[rows->columns[column].index];
}

static bool end_row(void)
{
    if (putchar('\n') != EOF && fflush(stdout) == 0)
        return true;
    gg_fail(errno, "cannot write to standard output: %s", strerror(errno));
    return false;
}

bool gg_rows_begin(struct gg_rows *rows)
{
    rows->values = calloc(gpugauge_sampler_metric_count(rows->sampler) + 1, sizeof *rows->values);
    if (!rows->values) {
        gg_fail_memory();
        return false;
    }
    if (rows->format != GG_CSV_ROWS)
        return true;
    fputs("time_s", stdout);
    for (size_t i = 0; i < rows->column_count; i++)
        gg_printf(stdout, ",%s", gpugauge_metric_name(metric_of(rows, i)));
    return end_row();
}

static char *format_cell(const struct gg_rows *rows, size_t column, char cell[CELL_SIZE])
{
    return gpugauge_metric_format(metric_of(rows, column), value_of(rows, column)->number, cell,
                                  CELL_SIZE);
}

static void print_csv(const struct gg_rows *rows, double time_s)
{
    char cell[CELL_SIZE];
    fputs(gg_format_number(time_s, cell, sizeof cell), stdout);
    for (size_t i = 0; i < rows->column_count; i++)
        gg_printf(stdout, ",%s", format_cell(rows, i, cell));
}

static void print_json(const struct gg_rows *rows, double time_s)
{
    json_t *row = json_pack("{so}", "time_s", gg_json_number(time_s));
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct gpugauge_metric *metric = metric_of(rows, i);
        char cell[CELL_SIZE];
        json_t *value = !*format_cell(rows, i, cell) ? json_null()
                        : gpugauge_metric_has_words(metric)
                            ? gg_json_text(cell)
                            : gg_json_number(gg_parse_number(cell, NULL));
        json_object_set_new(row, gpugauge_metric_name(metric), value);
    }
    gg_json_print(stdout, row, 0);
    json_decref(row);
}

/* True if the column is missing for `reason`, and that has not been printed for it yet. */
static bool mark_explained(struct gg_rows *rows, size_t column, const char *reason)
{
    const char *own = value_of(rows, column)->reason;
    const char **explained = &rows->columns[column].explained;
    if (!own || strcmp(own, reason) != 0 || (*explained && strcmp(*explained, own) == 0))
        return false;
    *explained = own;
    return true;
}

static void explain_missing_values(struct gg_rows *rows)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct gpugauge_value *value = value_of(rows, i);
        if (!value->reason || !mark_explained(rows, i, value->reason))
            continue;
        char names[CELL_SIZE];
        snprintf(names, sizeof names, "%s", gpugauge_metric_name(metric_of(rows, i)));
        for (size_t j = i + 1; j < rows->column_count && strlen(names) < sizeof names / 2; j++) {
            if (mark_explained(rows, j, value->reason))
                gg_append(names, sizeof names, ", %s", gpugauge_metric_name(metric_of(rows, j)));
        }
        gg_message("no %s: %s%s%s", names, value->reason, value->fix ? "; fix: " : "",
                   value->fix ? value->fix : "");
    }
}

bool gg_rows_print(struct gg_rows *rows, uint64_t start_ns, uint64_t begin_ns, uint64_t end_ns)
{
    if (rows->format == GG_NO_ROWS)
        return true;
    if (gpugauge_sampler_read(rows->sampler, begin_ns, end_ns, rows->values) < 0)
        return false;
    explain_missing_values(rows);
    (rows->format == GG_CSV_ROWS ? print_csv : print_json)(rows,
                                                           (double)(end_ns - start_ns) / GG_SECOND);
    return end_row();
}

void gg_rows_finish(struct gg_rows *rows)
{
    free(rows->columns);
    free(rows->values);
}

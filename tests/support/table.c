#include "tests/support/table.h"

#include "common/base/number.h"

#include <math.h>

/* Unquotes the cell at *cursor in place, and returns what ended it. */
static char take_cell(char **cursor)
{
    char *in = *cursor, *out = in;
    bool quoted = false;
    for (; *in && (quoted || (*in != ',' && *in != '\n')); in++) {
        if (*in != '"')
            *out++ = *in;
        else if (quoted && in[1] == '"')
            *out++ = *in++;
        else
            quoted = !quoted;
    }
    char ending = *in;
    *out = '\0';
    *cursor = in + 1;
    return ending;
}

struct table *table_parse(const char *text)
{
    struct table *table = test_allocate(sizeof *table);
    size_t most = 1, count = 0, lines = 0;
    for (const char *c = text; *c; c++)
        most += *c == ',' || *c == '\n';
    table->cells = test_allocate(most * sizeof *table->cells);

    char *cursor = test_format("%s", text);
    for (const char *end = cursor + strlen(cursor); cursor <= end;) {
        if (cursor == end && lines > 0 && count == lines * table->columns)
            break;
        table->cells[count++] = cursor;
        char ending = take_cell(&cursor);
        if (ending == '\n' && ++lines == 1)
            table->columns = count;
        if (ending == '\0' || (ending == '\n' && count != lines * table->columns))
            test_abort(__FILE__, __LINE__, "the CSV is ragged or cut off near line %zu", lines + 1);
    }
    table->rows = lines - 1;
    return table;
}

static size_t find_column(const struct table *table, const char *column)
{
    size_t index = 0;
    while (index < table->columns && strcmp(table->cells[index], column) != 0)
        index++;
    return index;
}

bool table_has_column(const struct table *table, const char *column)
{
    return find_column(table, column) < table->columns;
}

const char *table_text(const struct table *table, size_t row, const char *column)
{
    size_t index = find_column(table, column);
    if (index == table->columns || row >= table->rows)
        test_abort(__FILE__, __LINE__, "no cell %s in row %zu of %zu", column, row, table->rows);
    return table->cells[(row + 1) * table->columns + index];
}

double table_number(const struct table *table, size_t row, const char *column)
{
    const char *text = table_text(table, row, column);
    char *end;
    double number = gg_parse_number(text, &end);
    if (*end || !isfinite(number))
        test_abort(__FILE__, __LINE__, "%s in row %zu is no number: %s", column, row, text);
    return *text ? number : NAN;
}

/* A strict reader of the CSV that we write, independent of the product's. */
#pragma once

#include "tests/support/test.h"

struct table {
    size_t rows; /* without the header */
    size_t columns;
    char **cells; /* the header first */
};

/* Aborts the test on a ragged or unfinished row. */
struct table *table_parse(const char *text);
#define table_read(path) table_parse(test_read(path))
bool table_has_column(const struct table *table, const char *column);
/* These abort the test if there is no such cell. An empty cell's number is NaN. */
const char *table_text(const struct table *table, size_t row, const char *column);
double table_number(const struct table *table, size_t row, const char *column);

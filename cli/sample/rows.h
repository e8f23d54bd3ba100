/* Prints a sampler's values, one row per interval. */
#pragma once

#include <gpugauge.h>

enum gg_row_format {
    GG_CSV_ROWS,
    GG_JSON_ROWS,
    GG_NO_ROWS
};

struct gg_rows {
    struct gpugauge_sampler *sampler;
    enum gg_row_format format;

    struct gg_sample_column {
        size_t index;          /* among the sampler's metrics */
        const char *explained; /* the reason last printed for a missing value */
    } * columns;
    size_t column_count;
    struct gpugauge_value *values;
};

/* These set the last error when they fail. A metric that is added twice gets one column. */
bool gg_rows_add_metric(struct gg_rows *rows, const char *name);
/* Prints the header. Call it after all metrics are added. */
bool gg_rows_begin(struct gg_rows *rows);
/* time_s is the span's end, counted from `start_ns`. */
bool gg_rows_print(struct gg_rows *rows, uint64_t start_ns, uint64_t begin_ns, uint64_t end_ns);
void gg_rows_finish(struct gg_rows *rows);

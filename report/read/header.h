/* Finds a log's header row, skipping any preamble, and detects which program wrote the log. */
#pragma once

#include "report/read/csv.h"
#include "report/read/layout.h"

struct gg_header_cell {
    enum gg_column_role role;
    double scale;
    size_t column; /* for a metric: its index in the log's columns */
    char name[GG_COLUMN_NAME_SIZE];
};

struct gg_header {
    const struct gg_layout *layout;
    char separator;
    size_t count;
    struct gg_header_cell cells[GG_CSV_MAX_CELLS];
};

/* Reads through the header row and adds its metric columns to `log`. MangoHud's system information
 * goes into `preamble`. False on failure, with the cause in gpugauge_last_error(). */
bool gg_header_read(struct gg_header *header, struct gg_csv *csv, struct gg_log *log,
                    json_t *preamble);

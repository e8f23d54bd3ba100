/* Finding a log's header, below whatever stands above it. */
#pragma once

#include "report/read/csv.h"
#include "report/read/layout.h"

struct gg_header_cell {
    enum gg_column_role role;
    double scale;
    size_t column; /* of the log, for a metric */
    char name[64];
};

struct gg_header {
    const struct gg_layout *layout;
    char separator;
    size_t count;
    struct gg_header_cell cells[GG_CSV_MAX_CELLS];
};

/* Reads up to the header, and gives `log` its columns and `preamble` what MangoHud put above. */
bool gg_header_read(struct gg_header *header, struct gg_csv *csv, struct gg_log *log,
                    json_t *preamble);

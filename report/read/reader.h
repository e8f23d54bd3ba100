/* The state of reading one log, shared by the steps of read.c. */
#pragma once

#include "report/read/header.h"

/* What was found in a column besides its values, for one warning at the end. */
struct gg_column_oddities {
    size_t errors;
    size_t error_line; /* of the first */
    char error[24];
    char name[GG_COLUMN_NAME_SIZE]; /* as in the header */
    bool is_text;                   /* it holds more than a few words, and is left out */
    size_t numbers, texts;          /* counted only in a column of words or text */
};

struct gg_log_reader {
    struct gg_log *log;
    struct gg_csv csv;
    struct gg_header header;
    struct gg_log_metadata metadata;
    /* A metric's entry is at GG_ROLE_COUNT plus its column's index, and any other's at its role. */
    struct gg_column_oddities oddities[GG_ROLE_COUNT + GG_CSV_MAX_CELLS];
    json_t *thread_by_name;
    uint16_t last_thread;
    uint32_t session;
    bool described_system;
    bool met_foreign_cause;
    size_t last_cell_length;     /* in the previous row */
    size_t shortest_shrunk_cell; /* of the last cells shorter than the one above; 0 if none */
    size_t short_line;           /* line of a truncated row, or 0; an error unless it is last */
    size_t short_cells;
};

/* A result of false is a failure, with the cause in gpugauge_last_error(). */

/* Adds the row that the CSV reader holds to the log. */
bool gg_read_cells(struct gg_log_reader *reader);
/* After the last row: warns of cells that held no value, and removes the columns of text. */
void gg_finish_cells(struct gg_log_reader *reader);
/* Reads from below the header to the end of the file. */
bool gg_read_rows(struct gg_log_reader *reader);

/* Whether a file that starts with this text is CapFrameX's JSON. */
bool gg_is_capframex(const char *start);
bool gg_read_capframex(struct gg_log *log, struct gg_csv *file);

/* Rows of a text table, as programs and spreadsheets write them, at the speed that logs of millions
 * of frames need. Failures leave their cause in gpugauge_last_error(). */
#pragma once

#include "common/base/macros.h"

#define GG_CSV_MAX_CELLS 1024
#define GG_CSV_MAX_LINE (1 << 20)

struct gg_csv {
    const char *path;
    int fd;
    uint64_t size; /* 0 for a pipe */
    uint64_t bytes_read;
    char *buffer;
    size_t begin, end; /* of the bytes not yet handed out */
    char line_end;     /* LF, or CR in a file that has no LF */

    size_t line_number;
    bool unfinished;   /* the file ends within this line */
    char decimal_mark; /* 0 until a number has shown it */

    size_t cell_count;
    char *cells[GG_CSV_MAX_CELLS];
};

bool gg_csv_open(struct gg_csv *csv, const char *path);
void gg_csv_close(struct gg_csv *csv);
/* 1 with the line, which lasts until the next call; 0 at the end of the file; -1 on failure. */
int gg_csv_next_line(struct gg_csv *csv, char **line);
/* Cuts `line` into trimmed, unquoted cells. False on an unclosed quote or too many cells. */
bool gg_csv_split(struct gg_csv *csv, char *line, char separator);

enum gg_cell_kind {
    GG_CELL_NUMBER,
    GG_CELL_BLANK,
    GG_CELL_TEXT,
    GG_CELL_OTHER_MARK, /* a file has decimal points or commas; the other might group thousands */
};

/* Empty, or a way to say so: NA, nan. */
bool gg_csv_is_blank(const char *cell);
/* `number` is NaN unless the cell is one. */
enum gg_cell_kind gg_csv_number(struct gg_csv *csv, const char *cell, double *number);

/* Fails with "FILE:LINE: ...". Returns false. */
bool gg_csv_fail(const struct gg_csv *csv, const char *format, ...) GG_PRINTF(2, 3);

/* A frame log in memory, in gpugauge's names and units whichever program wrote it. */
#pragma once

#include "common/base/macros.h"
#include "common/frame/frame.h"
#include "common/stats/flag-names.h"

#include <jansson.h>

enum gg_row_flag {
    GG_ROW_SLOWED = 1u << 0,     /* by a capture, or by setting up the HUD */
    GG_ROW_GENERATION = 1u << 1, /* presented while the game generated frames */
};

/* Logs define cpu_busy_ms in different ways, and the limit follows from it. */
enum gg_cpu_meaning {
    GG_CPU_NOT_LOGGED,
    GG_CPU_PRESENTING_THREAD,
    GG_CPU_BUSIEST_THREAD,
    GG_CPU_PRESENTMON,
};

struct gg_row {
    double number;
    double time_s;   /* when the frame ended; never less than the previous row's */
    double frame_ms; /* above zero, or NaN */
    uint32_t stream; /* which swapchain, in a log that holds several */
    uint16_t thread; /* the busiest: its place in the log's `threads` from 1, or 0 if unknown */
    uint8_t limit;   /* enum gg_limit */
    uint8_t flags;   /* enum gg_row_flag */
};

/* As logs write them; NULL for the unknown. */
extern const char *const gg_limit_names[GG_LIMIT_WAIT + 1];

struct gg_column {
    char *name;
    float *values;               /* NaN where unknown; NULL if every row is */
    struct gg_flag_names *words; /* not NULL if the values are masks */
};

struct gg_log {
    const char *path;
    const char *format; /* "gpugauge", "mangohud" or "presentmon" */
    struct gg_row *rows;
    size_t row_count;
    size_t row_room;
    struct gg_column *columns;
    size_t column_count;
    bool sampled; /* it holds a frame now and then, not each */
    enum gg_cpu_meaning cpu_meaning;
    json_t *threads;    /* their names */
    size_t slowed_rows; /* these keep no frame time and no values, so that no figure has them */
    size_t generation_rows;
    json_t *description; /* as in docs/log-format.md, as far as it is known */
    json_t *warnings;    /* sentences */
};

/* `process` chooses among the programs of a PresentMon log by name or pid; with NULL, the swapchain
 * with most rows is taken. NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_log *gg_log_read(const char *path, const char *process);
void gg_log_destroy(struct gg_log *log);

/* NULL if there is no such column, or no value in it. */
const struct gg_column *gg_log_column(const struct gg_log *log, const char *name);
/* A text that the description gives for a column, such as its "reason", or NULL. */
const char *gg_log_column_fact(const struct gg_log *log, const struct gg_column *column,
                               const char *key);
/* NULL for thread 0. */
const char *gg_log_thread_name(const struct gg_log *log, size_t thread);
/* "DXVK", "Zink" and so on, or NULL. */
const char *gg_log_translator(const struct gg_log *log);
bool gg_log_has_frame_generation(const struct gg_log *log);
/* NaN for a NULL column. */
double gg_column_at(const struct gg_column *column, size_t row);
/* Rounds to the six digits that a column keeps, so that 61.3 is not shown as 61.2999992. */
double gg_cell_precision(double value);

/* For readers. Those that return false have run out of memory. */

bool gg_log_add_column(struct gg_log *log, const char *name);
/* Makes room for the row at `row_count`, which counts once the reader has filled it in. */
bool gg_log_reserve_row(struct gg_log *log);
/* Gives a column its values, all unknown so far. */
bool gg_log_begin_column(struct gg_log *log, struct gg_column *column, bool has_words);
void gg_column_clear(struct gg_column *column);
/* Drops the rows of all other streams. */
void gg_log_keep_stream(struct gg_log *log, uint32_t stream);
/* Counts the rows' flags, and empties the rows that gpugauge slowed. */
void gg_log_apply_flags(struct gg_log *log);
void gg_log_warn(struct gg_log *log, const char *format, ...) GG_PRINTF(2, 3);

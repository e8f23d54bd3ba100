/* A frame log in memory, in gpugauge's names and units whichever program wrote it. */
#pragma once

#include "common/base/macros.h"
#include "common/frame/frame.h"
#include "common/stats/flag-names.h"

#include <jansson.h>
#include <math.h>

#define GG_COLUMN_NAME_SIZE 128 /* holds the longest metric name */

enum gg_row_flag {
    GG_ROW_SLOWED = 1u << 0,     /* by a capture, or by setting up the HUD */
    GG_ROW_GENERATION = 1u << 1, /* presented while the game generated frames */
    GG_ROW_UNFINISHED = 1u << 2, /* a last frame that never ended; it lasts until the wait did */
    GG_ROW_OVERRIDE = 1u << 3,   /* under an override, or just after one */
};

/* Rows whose values are not the game's own. They are cleared to NaN. */
#define GG_ROW_LEFT_OUT (GG_ROW_SLOWED | GG_ROW_OVERRIDE)

/* Why a row has no frame time. */
enum gg_untimed_cause {
    GG_UNTIMED_BLANK,
    GG_UNTIMED_ZERO,
    GG_UNTIMED_UNREADABLE, /* inf, or a spreadsheet's error */
    GG_UNTIMED_EXPLAINED,  /* a warning has said why */
};

/* Each log format defines cpu_busy_ms differently, and a frame's limit is derived from it. */
enum gg_cpu_meaning {
    GG_CPU_NOT_LOGGED,
    GG_CPU_PRESENTING_THREAD,
    GG_CPU_BUSIEST_THREAD,
    GG_CPU_PRESENTMON,
};

struct gg_row {
    double number;
    double time_s;   /* when the frame ended; never less than the previous row's */
    double frame_ms; /* above zero, or NaN; in a sampled log, INFINITY for 0 FPS */
    uint32_t line;   /* in the file; 0 if the format has none */
    uint32_t stream; /* which swapchain or session, in a log that holds several */
    uint16_t thread; /* the busiest thread: a 1-based index into `threads`, or 0 if unknown */
    uint8_t limit;   /* enum gg_limit */
    uint8_t flags;   /* enum gg_row_flag */
    uint8_t untimed; /* enum gg_untimed_cause, if frame_ms is NaN */
    uint8_t cause;   /* enum gg_cause */
};

/* The names that logs use; NULL for GG_LIMIT_UNKNOWN. */
extern const char *const gg_limit_names[GG_LIMIT_WAIT + 1];

enum gg_column_kind {
    GG_PLAIN_COLUMN,
    GG_INGREDIENT_COLUMN, /* an amount per frame that causes are decided from, like compile_ms */
    GG_DISPLAY_COLUMN,    /* `dropped`, or a time that a dropped frame does not have */
};

struct gg_column {
    char *name;
    float *values;               /* NaN where unknown; NULL if the column is empty */
    struct gg_flag_names *words; /* the bits' names if the values are bit masks, else NULL */
    enum gg_column_kind kind;
    bool is_signed_error; /* statistics are of the absolute values */
};

/* Few rows have evidence, so it is kept apart from them. */
struct gg_row_evidence {
    uint32_t line;
    char *text;
};

struct gg_log {
    const char *path;
    const char *format; /* "gpugauge", "mangohud" and so on */
    struct gg_row *rows;
    size_t row_count;
    size_t row_capacity;
    struct gg_column *columns;
    size_t column_count;
    bool sampled;   /* the rows are periodic samples, not every frame */
    bool averaged;  /* sampled, and a row's frame time is the mean over its period */
    double begin_s; /* when the first row's period began, in an averaged log */
    enum gg_cpu_meaning cpu_meaning;
    json_t *threads; /* an array of thread names */
    size_t slowed_rows, overridden_rows;
    size_t generation_rows;
    bool has_causes;                  /* the log has a `cause` column */
    struct gg_row_evidence *evidence; /* in the order of the lines */
    size_t evidence_count;
    json_t *description; /* the known members of LOG.json (docs/user/log-format.md) */
    json_t *warnings;    /* an array of strings */
    json_t *faults;      /* those of the warnings that keep a budget from passing */
};

/* `process` selects a program of a PresentMon log by name or pid, or a session of an Afterburner
 * log by number; it may be NULL. NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_log *gg_log_read(const char *path, const char *process);
/* Whether the file starts like CapFrameX's JSON. False for a pipe, which it leaves unread. */
bool gg_log_is_json(const char *path);
void gg_log_destroy(struct gg_log *log);

/* NULL if the column is missing or empty. */
const struct gg_column *gg_log_column(const struct gg_log *log, const char *name);
/* A string from the column's entry in the description, such as its "reason" or "unit", or NULL. */
const char *gg_log_column_info(const struct gg_log *log, const struct gg_column *column,
                               const char *key);
/* NULL for thread 0. */
const char *gg_log_thread_name(const struct gg_log *log, size_t thread);
/* What shows the row's cause, as valid UTF-8 that may hold any character; or NULL. */
const char *gg_log_evidence(const struct gg_log *log, const struct gg_row *row);
/* "DXVK", "Zink" and so on, or NULL. */
const char *gg_log_translator(const struct gg_log *log);
bool gg_log_has_frame_generation(const struct gg_log *log);
/* NaN for a NULL column. */
double gg_column_at(const struct gg_column *column, size_t row);
/* The value as the column's statistics count it. */
static inline double gg_column_statistic_at(const struct gg_column *column, size_t row)
{
    return column->is_signed_error ? fabsf(column->values[row]) : column->values[row];
}
/* Whether the column holds a state, such as a load or a size, and not an amount per frame. */
bool gg_column_is_level(const struct gg_column *column);
bool gg_column_has_value(const struct gg_log *log, const struct gg_column *column);
/* Rounds to a float's six significant digits, so that 61.3 is not shown as 61.2999992. */
double gg_round_cell_value(double value);

/* For the log readers. A result of false means that memory ran out. */

bool gg_log_add_column(struct gg_log *log, const char *name);
/* The column's index, even if it is empty; `column_count` if there is none. */
size_t gg_log_find_column(const struct gg_log *log, const char *name);
void gg_log_remove_column(struct gg_log *log, size_t index);
/* Removes the column, if there is one, and whatever the description says of it. */
void gg_log_forget_column(struct gg_log *log, const char *name);
/* Empties a column, and tells the report why it is unavailable. */
void gg_log_withdraw_column(struct gg_log *log, struct gg_column *column, const char *reason);
/* Sets a member of the description's "system", unless `text` is empty or NULL. */
void gg_log_describe_system(struct gg_log *log, const char *key, const char *text);
/* Gives a kind to the columns that are named after fields of a frame. */
void gg_log_classify_columns(struct gg_log *log);
/* Keeps a copy of `text` for the row on `line`, which must follow the lines given before. */
bool gg_log_add_evidence(struct gg_log *log, uint32_t line, const char *text);
/* Allocates the row at index `row_count`, with NaN in every column. The caller fills it in and
 * increments `row_count`. */
bool gg_log_reserve_row(struct gg_log *log);
/* Allocates a column's values, with NaN up to and including the reserved row. */
bool gg_log_allocate_column(struct gg_log *log, struct gg_column *column, bool has_words);
void gg_column_clear(struct gg_column *column);
void gg_log_keep_rows(struct gg_log *log,
                      bool (*keeps)(const struct gg_row *row, const void *context),
                      const void *context);
/* Drops the rows of all other streams. */
void gg_log_keep_stream(struct gg_log *log, uint32_t stream);
/* Sets `sampled` and `averaged`, with a warning that ends in `advice`. */
void gg_log_mark_averaged(struct gg_log *log, const char *advice);
/* Counts the flagged rows. Clears those with GG_ROW_LEFT_OUT, so that statistics skip them. */
void gg_log_apply_flags(struct gg_log *log);
void gg_log_warn(struct gg_log *log, const char *format, ...) GG_PRINTF(2, 3);
/* Warns that the run ended badly, or that frames are missing from the log. */
void gg_log_add_fault(struct gg_log *log, const char *format, ...) GG_PRINTF(2, 3);

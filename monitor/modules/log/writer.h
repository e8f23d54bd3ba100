/* Writes one log file, in any format. */
#pragma once

#include "monitor/game/game.h"

#include <stdio.h>

struct gg_log_writer;

struct gg_log_writer_column {
    char *name;
    int index; /* in the game's metrics, or -1 */
    uint64_t rows_with_value;
    uint16_t status; /* the status that `description` was made for */
    json_t *description;
    /* The most precise source that a row came from, which `description` names. Static text. */
    const char *source;
    uint16_t method;
    uint64_t rows_from_fallback; /* those that came from another */
    char gap_reason[256];        /* why the latest empty cell is empty */
};

struct gg_log_writer_format {
    const char *name;
    const char *metrics; /* a comma list of the metrics that the format needs, or NULL */
    bool described;      /* whether FILE.json is written beside the log */
    /* Adds the columns with gg_log_writer_add_column(), and writes the header. */
    int (*begin)(struct gg_log_writer *log);
    void (*write_row)(struct gg_log_writer *log, const struct gg_frame *frame,
                      const struct gpugauge_value *values);
};

extern const struct gg_log_writer_format gg_own_log_format, gg_mangohud_log_format;

/* The number of frame fields that come before the `limit` column. Later fields come after `flags`,
 * as metric columns, so that the leading columns keep their positions. */
#define GG_LEADING_FIELDS (GG_FIELD_GPU_SPAN + 1)

/* The columns that every log in gpugauge's format starts with. */
enum gg_frame_column {
    GG_COLUMN_FRAME,
    GG_COLUMN_TIME,
    GG_COLUMN_FIELDS, /* the first of GG_LEADING_FIELDS */
    GG_COLUMN_LIMIT = GG_COLUMN_FIELDS + GG_LEADING_FIELDS,
    GG_COLUMN_CPU_THREAD,
    GG_COLUMN_FLAGS,
    GG_COLUMN_CAUSE,
    GG_COLUMN_EVIDENCE,
    GG_FRAME_COLUMNS,
};

const char *gg_frame_column_name(enum gg_frame_column column);

struct gg_log_writer {
    struct gg_game *game;
    const struct gg_log_writer_format *format;
    char path[PATH_MAX];
    char set[GG_ITEM_SIZE];
    int file;
    bool regular; /* neither a pipe nor a device */
    off_t size;
    char error[PATH_MAX + 200]; /* why writing stopped, or empty */

    FILE *text; /* a memory stream of complete rows that are not yet written */
    char *text_bytes;
    size_t text_size;

    struct gg_log_writer_column *columns; /* the metric columns, after the frame's own */
    size_t column_count;
    uint64_t frame_cells[GG_FRAME_COLUMNS]; /* the count of non-empty cells */
    uint64_t frames, timed_frames;
    struct gg_ending ending;
    uint64_t rows, unwritten_rows;
    uint64_t start_ns;
    uint64_t clock_zero_ns; /* what MangoHud's `elapsed` counts from */
    uint64_t overhead_ns;
    uint64_t held_gpu_rows; /* rows whose gpu_busy_ms came from the GPU load */
    uint32_t flags;         /* the union of all frames' flags so far */
    struct gg_drops drops_before;
    json_t *system, *gpu, *vulkan_layers;
};

/* Takes ownership of `file`, even on failure. game->metrics must exist. NULL on failure, with the
 * cause in gpugauge_last_error(). */
struct gg_log_writer *gg_log_writer_create(struct gg_game *game,
                                           const struct gg_log_writer_format *format, int file,
                                           const char *path);
/* Flushes the log, writes its final description, and prints its path. False if either file is not
 * whole. */
bool gg_log_writer_close(struct gg_log_writer *log, struct gg_ending ending);
void gg_log_writer_destroy(struct gg_log_writer *log);
int gg_log_writer_add_column(struct gg_log_writer *log, const char *name);
/* Adds the log's columns to a new set of metrics, and updates their indexes. */
void gg_log_writer_request_metrics(struct gg_log_writer *log, struct gg_game_metrics *metrics);
void gg_log_writer_add_frame(struct gg_log_writer *log, const struct gg_frame *frame,
                             const struct gpugauge_value *values);
/* False once a write has failed, which ends the log. */
bool gg_log_writer_flush(struct gg_log_writer *log);

/* Counts a row's value, and updates the column's description if the status changed before the first
 * known value. `value` is NULL before the first row. */
void gg_log_writer_track_value(struct gg_log_writer *log, struct gg_log_writer_column *column,
                               const struct gpugauge_value *value);
/* Call it once the command of `run` has ended. If that failed, the descriptions of games that
 * exited with an unknown status get the ending "unknown", so that they do not look clean. */
void gg_log_settle_endings(bool command_failed);
/* Writes FILE.json, or prints a message and returns false. */
bool gg_log_writer_save_description(struct gg_log_writer *log, bool complete);

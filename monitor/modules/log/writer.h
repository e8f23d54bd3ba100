/* One open log. */
#pragma once

#include "monitor/game/game.h"

#include <stdio.h>

struct gg_log_writer;

struct gg_log_writer_column {
    char *name;
    int index; /* among the meter's values, or -1 */
    uint64_t rows_with_value;
    uint16_t status; /* that `description` tells of */
    json_t *description;
};

struct gg_log_writer_format {
    const char *name;
    const char *metrics; /* that the meter must hold beforehand, or NULL */
    bool described;      /* by a file beside it */
    /* Chooses the columns, with gg_log_writer_add_column(), and writes the header. */
    int (*begin)(struct gg_log_writer *log);
    void (*write_row)(struct gg_log_writer *log, const struct gg_frame *frame,
                      const struct gpugauge_value *values);
};

extern const struct gg_log_writer_format gg_own_log_format, gg_mangohud_log_format;

/* The fields that stand before `limit`. Later ones follow `flags`, as metric columns, so that the
 * leading columns keep their places. */
#define GG_LEADING_FIELDS (GG_FIELD_GPU_SPAN + 1)

/* The columns that every log of our own starts with. */
enum gg_frame_column {
    GG_COLUMN_FRAME,
    GG_COLUMN_TIME,
    GG_COLUMN_FIELDS, /* the first of GG_LEADING_FIELDS */
    GG_COLUMN_LIMIT = GG_COLUMN_FIELDS + GG_LEADING_FIELDS,
    GG_COLUMN_CPU_THREAD,
    GG_COLUMN_FLAGS,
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

    FILE *text; /* whole rows that are not yet written */
    char *text_bytes;
    size_t text_size;

    struct gg_log_writer_column *columns; /* those of metrics */
    size_t column_count;
    uint64_t frame_cells[GG_FRAME_COLUMNS]; /* how many are not empty */
    uint64_t frames;
    uint64_t rows, unwritten_rows;
    uint64_t start_ns;
    uint64_t overhead_ns;
    uint64_t held_gpu_rows; /* whose gpu_busy_ms came from the GPU load */
    uint32_t flags;         /* of any frame so far */
    struct gg_drops drops_before;
    json_t *system, *gpu, *vulkan_layers;
};

/* Takes `file`, even when it fails. The game has a meter. Failure is through gg_fail(). */
struct gg_log_writer *gg_log_writer_create(struct gg_game *game,
                                           const struct gg_log_writer_format *format, int file,
                                           const char *path);
/* Writes what is left and the final description, and says where the log is. */
void gg_log_writer_destroy(struct gg_log_writer *log);
int gg_log_writer_add_column(struct gg_log_writer *log, const char *name);
/* Has a new meter hold the columns. */
void gg_log_writer_request_metrics(struct gg_log_writer *log, struct gg_game_metrics *metrics);
void gg_log_writer_add_frame(struct gg_log_writer *log, const struct gg_frame *frame,
                             const struct gpugauge_value *values);
/* False once the file takes no more. */
bool gg_log_writer_flush(struct gg_log_writer *log);

/* Keeps a column's description up with a row's value, which is NULL before the first row. */
void gg_log_writer_track_value(struct gg_log_writer *log, struct gg_log_writer_column *column,
                               const struct gpugauge_value *value);
/* Writes FILE.json, and says if it cannot. */
void gg_log_writer_save_description(struct gg_log_writer *log, bool complete);

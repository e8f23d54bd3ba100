/* A layout describes one program's CSV log: which columns it has, and what they mean. */
#pragma once

#include "report/read/csv.h"
#include "report/read/streams.h"

enum gg_column_role {
    GG_ROLE_IGNORED,
    GG_ROLE_METRIC,
    GG_ROLE_NUMBER,
    GG_ROLE_TIME,
    GG_ROLE_TIME_OF_DAY,
    GG_ROLE_FRAME_TIME,
    GG_ROLE_FPS,
    GG_ROLE_LIMIT,
    GG_ROLE_THREAD,
    GG_ROLE_FLAGS,
    GG_ROLE_CAUSE,
    GG_ROLE_EVIDENCE,
    GG_ROLE_PROGRAM,
    GG_ROLE_PID,
    GG_ROLE_SWAPCHAIN,
    GG_ROLE_FRAME_TYPE,
    GG_ROLE_MULTIPLIER, /* frames shown for each rendered one */
    GG_ROLE_GPU,
    GG_ROLE_DRIVER,
    GG_ROLE_COUNT,
};

/* Columns that other values are derived from, and that finish() removes. No header can have these
 * names. */
#define GG_FPS_COLUMN "(fps)"
#define GG_DISPLAYED_COLUMN "(displayed_ms)"           /* from this frame's showing to the next's */
#define GG_DISPLAY_CHANGE_COLUMN "(display_change_ms)" /* from the previous showing to this one */
#define GG_IN_PRESENT_COLUMN "(in_present_ms)"

/* If several columns have one role, the first counts; of one metric, the first with a value. */
struct gg_layout_column {
    const char *header; /* in lower case */
    enum gg_column_role role;
    const char *metric;
    double scale;
};

/* Data collected while the log is read, for the layout's finish(). */
struct gg_log_metadata {
    struct gg_streams streams; /* swapchains or sessions */
    bool has_role[GG_ROLE_COUNT];
    double fps_times_ms; /* fps * frame time, in the first row that has both; else 0 */
    const char *process; /* the value of --process, or NULL */
};

struct gg_header;

enum gg_line_kind {
    GG_LINE_ROW,
    GG_LINE_HEADER, /* it starts another session */
    GG_LINE_NOTE,
};

struct gg_layout {
    const char *format;
    const struct gg_layout_column *fields; /* ends with a NULL header */
    enum gg_column_role identifying_role;  /* required in the header, with a frame time */
    enum gg_column_role other_columns;
    enum gg_cpu_meaning cpu_meaning;
    bool repeats_columns; /* two columns may have one name */
    /* Optional. A further test of the header, or the only one if there is no `identifying_role`. */
    bool (*matches)(const struct gg_header *header);
    /* Optional. Gives roles to columns that have no fixed name. */
    void (*adjust_header)(struct gg_header *header);
    /* Optional. The first of the columns that rows may leave out or exceed. */
    const char *optional_from;
    /* Optional, for a format that has other lines between its rows. */
    enum gg_line_kind (*read_line)(struct gg_header *header, const struct gg_csv *csv,
                                   struct gg_log *log);
    /* Optional. Called once the header is found. Returns the layout for the log's version, or NULL
     * on failure. */
    const struct gg_layout *(*choose_version)(struct gg_log *log, const struct gg_header *header);
    /* Post-processes the log after all rows are read. */
    bool (*finish)(struct gg_log *log, const struct gg_log_metadata *metadata);
};

extern const struct gg_layout gg_layout_gpugauge, gg_layout_mangohud, gg_layout_presentmon,
    gg_layout_ocat, gg_layout_frameview, gg_layout_afterburner, gg_layout_mesa;

/* Takes note of Afterburner's line of GPU names, which comes above a session's header. */
void gg_afterburner_note_gpus(const struct gg_csv *csv, struct gg_log *log);

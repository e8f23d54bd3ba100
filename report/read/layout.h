/* What the columns of each program's log mean. */
#pragma once

#include "report/read/log.h"

enum gg_column_role {
    GG_ROLE_IGNORED,
    GG_ROLE_METRIC,
    GG_ROLE_NUMBER,
    GG_ROLE_TIME,
    GG_ROLE_FRAME_TIME,
    GG_ROLE_FPS,
    GG_ROLE_LIMIT,
    GG_ROLE_THREAD,
    GG_ROLE_FLAGS,
    GG_ROLE_PROGRAM,
    GG_ROLE_PID,
    GG_ROLE_SWAPCHAIN,
    GG_ROLE_COUNT,
};

struct gg_layout_column {
    const char *header; /* in lower case */
    enum gg_column_role role;
    const char *metric;
    double scale;
};

/* What a reader saw besides the rows. */
struct gg_log_metadata {
    json_t *preamble;    /* the two rows above MangoHud's header, as an object */
    json_t *streams;     /* for each, in order of appearance: its `program`, `pid` and `rows` */
    double fps_times_ms; /* in the first row that has both; 0 if none has */
    const char *process; /* the user's choice, or NULL */
};

struct gg_layout {
    const char *format;
    const struct gg_layout_column *fields; /* ends with a NULL header */
    enum gg_column_role telltale;          /* a header has this and a frame time */
    enum gg_column_role other_columns;
    enum gg_cpu_meaning cpu_meaning;
    /* Optional. Once the header is found, gives the layout of the log's version, or fails. */
    const struct gg_layout *(*choose_version)(struct gg_log *log, bool has_thread_column);
    /* Completes the log once its rows are read. */
    bool (*finish)(struct gg_log *log, const struct gg_log_metadata *metadata);
};

extern const struct gg_layout gg_layout_gpugauge, gg_layout_mangohud, gg_layout_presentmon;

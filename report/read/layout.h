/* A layout describes one program's CSV log: which columns it has, and what they mean. */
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

/* Data collected while the log is read, for the layout's finish(). */
struct gg_log_metadata {
    json_t *preamble;    /* the two rows above MangoHud's header, as an object */
    json_t *streams;     /* each swapchain's "program", "pid" and "rows", in order of appearance */
    double fps_times_ms; /* fps * frame time, in the first row that has both; else 0 */
    const char *process; /* the value of --process, or NULL */
};

struct gg_layout {
    const char *format;
    const struct gg_layout_column *fields; /* ends with a NULL header */
    enum gg_column_role identifying_role;  /* required in the header, with a frame time */
    enum gg_column_role other_columns;
    enum gg_cpu_meaning cpu_meaning;
    /* Optional. Called once the header is found. Returns the layout for the log's version, or NULL
     * on failure. */
    const struct gg_layout *(*choose_version)(struct gg_log *log, bool has_thread_column);
    /* Post-processes the log after all rows are read. */
    bool (*finish)(struct gg_log *log, const struct gg_log_metadata *metadata);
};

extern const struct gg_layout gg_layout_gpugauge, gg_layout_mangohud, gg_layout_presentmon;

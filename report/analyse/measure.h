/* A measure is a number that sums up a run: a figure such as avg_fps, an aggregate of a column
 * such as gpu_busy_ms.p99, or the time lost to a cause, such as lost_ms.compile. */
#pragma once

#include "common/stats/frame-stats.h"
#include "report/read/log.h"

/* Percentiles have up to three decimals. */
#define GG_PERCENTILE_SCALE 100000

enum gg_aggregate {
    GG_AGGREGATE_FIGURE,
    GG_AGGREGATE_MIN,
    GG_AGGREGATE_MEAN,
    GG_AGGREGATE_MAX,
    GG_AGGREGATE_PERCENTILE,
    GG_AGGREGATE_LOST_TIME,
};

struct gg_measure {
    const char *name;
    enum gg_aggregate aggregate;
    enum gg_stat stat;                /* for a figure */
    char column[GG_COLUMN_NAME_SIZE]; /* empty for a figure, or a percentile of the frame times */
    uint32_t percentile;              /* of GG_PERCENTILE_SCALE */
    enum gg_cause cause;              /* for lost time */
    int better; /* 1 if higher is better, -1 if lower is, 0 if comparisons give no verdict */
};

struct gg_measure gg_figure_measure(enum gg_stat stat);
/* `name` must outlive the measure. False if it names none. */
bool gg_measure_parse(struct gg_measure *measure, const char *name);

/* A log and all that is worked out from it alone. */
#pragma once

#include "common/stats/frame-stats.h"
#include "report/analyse/threads.h"
#include "report/analyse/worst.h"
#include "report/read/log.h"

#define GG_RUN_PARTS 10

/* Of a column of numbers. NaN if it has none. */
struct gg_column_stats {
    double min, mean, max;
    size_t rows;
};

struct gg_run {
    struct gg_log *log;
    const char *name;
    bool is_baseline;
    struct gg_tally tally;
    struct gg_frame_stats figures;
    struct gg_column_stats *spreads; /* one for each column */
    struct gg_worst_frames worst;
    struct gg_busiest_threads busiest;
    /* The figures with each tenth of the run left out in turn, for comparisons. */
    bool has_parts;
    struct gg_frame_stats without_part[GG_RUN_PARTS];
};

/* Takes over `log`. False on failure, with the cause in gpugauge_last_error(). */
bool gg_run_init(struct gg_run *run, struct gg_log *log, bool for_comparison);
void gg_run_finish(struct gg_run *run);

/* Sentences on what its figures leave out or count. Returns a new reference. */
json_t *gg_run_notes(const struct gg_run *run);
/* Never NULL. */
const struct gg_flag_names *gg_run_throttle_words(const struct gg_run *run);
/* NULL if the run has no numbers of that name. */
const struct gg_column_stats *gg_run_spread(const struct gg_run *run, const char *metric);

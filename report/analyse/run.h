/* A run: one log, and the statistics that need no other log. */
#pragma once

#include "common/stats/frame-stats.h"
#include "report/analyse/column-stats.h"
#include "report/analyse/threads.h"
#include "report/analyse/worst.h"
#include "report/read/log.h"

#define GG_JACKKNIFE_BLOCKS 10

struct gg_run {
    struct gg_log *log;
    const char *name;
    bool is_baseline;
    struct gg_frame_totals totals;
    struct gg_frame_stats stats;
    struct gg_column_stats *column_stats; /* one for each column */
    struct gg_worst_frames worst;
    struct gg_busiest_threads busiest;
    /* The statistics with each tenth of the run left out in turn, to estimate noise. */
    bool has_jackknife;
    struct gg_frame_stats without_block[GG_JACKKNIFE_BLOCKS];
};

/* Takes ownership of `log`. False on failure, with the cause in gpugauge_last_error(). */
bool gg_run_init(struct gg_run *run, struct gg_log *log, bool for_comparison);
void gg_run_finish(struct gg_run *run);

/* Notes on frames that the statistics leave out or count specially, as a new array of strings. */
json_t *gg_run_notes(const struct gg_run *run);
/* The names of the bits in the throttle_reasons column. Never NULL. */
const struct gg_flag_names *gg_run_throttle_names(const struct gg_run *run);
/* NULL if the run has no numeric column of that name. */
const struct gg_column_stats *gg_run_column_stats(const struct gg_run *run, const char *metric);

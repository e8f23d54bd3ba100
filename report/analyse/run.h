/* A run: one log, and the statistics that need no other log. */
#pragma once

#include "common/stats/frame-stats.h"
#include "report/analyse/column-stats.h"
#include "report/analyse/sorted.h"
#include "report/analyse/span.h"
#include "report/analyse/spikes.h"
#include "report/analyse/threads.h"
#include "report/analyse/worst.h"
#include "report/read/log.h"

#include <glib.h>

struct gg_run {
    struct gg_log *log;
    const char *name;
    bool is_baseline;
    struct gg_span span;                      /* what the log was cut to */
    const struct gg_column *power, *throttle; /* NULL if the log lacks them */
    struct gg_sorted times;
    bool *is_stutter; /* one for each row */
    struct gg_frame_totals totals;
    struct gg_frame_stats stats;
    struct gg_column_stats *column_stats; /* one for each column */
    struct gg_worst_frames worst;
    const struct gg_row *slowest_by_cause[GG_CAUSE_COUNT]; /* of the stutters, or NULL */
    struct gg_busiest_threads busiest;
    struct gg_spikes spikes;
    GHashTable *estimates; /* the cache of gg_run_estimate() */
};

/* Takes ownership of `log`, and cuts it to the span. False on failure, with the cause in
 * gpugauge_last_error(). Finish the run in either case. */
bool gg_run_init(struct gg_run *run, struct gg_log *log, struct gg_span span);
void gg_run_finish(struct gg_run *run);

/* Notes on frames that the statistics leave out or count specially, as a new array of strings. */
json_t *gg_run_notes(const struct gg_run *run);
/* The column that a statistic is computed from. NULL if it needs none, or the run has none that is
 * usable. */
const struct gg_column *gg_run_stat_column(const struct gg_run *run, enum gg_stat stat);
/* The names of the bits in the throttle_reasons column. Never NULL. */
const struct gg_flag_names *gg_run_throttle_names(const struct gg_run *run);
/* NULL if the run has no numeric column of that name. */
const struct gg_column_stats *gg_run_column_stats(const struct gg_run *run, const char *metric);

/* Why a statistic is NaN. */
const char *gg_run_unknown_reason(const struct gg_run *run, enum gg_stat stat);
/* Why the run has no values for a column. */
const char *gg_run_missing_column_reason(const struct gg_run *run, const char *name);

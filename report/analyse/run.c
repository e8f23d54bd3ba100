#include "report/analyse/run.h"

#include "common/base/error.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define MIN_FRAMES_FOR_NOISE 100

struct row_range {
    size_t begin, end;
};

static const struct gg_column *throttle_column(const struct gg_log *log)
{
    const struct gg_column *column = gg_log_column(log, "throttle_reasons");
    return column && column->words ? column : NULL;
}

const struct gg_flag_names *gg_run_throttle_names(const struct gg_run *run)
{
    static const struct gg_flag_names none;
    const struct gg_column *column = throttle_column(run->log);
    return column ? column->words : &none;
}

const struct gg_column_stats *gg_run_column_stats(const struct gg_run *run, const char *metric)
{
    const struct gg_column *column = gg_log_column(run->log, metric);
    return column && !column->words ? &run->column_stats[column - run->log->columns] : NULL;
}

json_t *gg_run_notes(const struct gg_run *run)
{
    const struct gg_log *log = run->log;
    json_t *notes = json_array();
    if (log->slowed_rows)
        json_array_append_new(
            notes, json_sprintf("%zu frame%s that gpugauge slowed, for a capture or to set up the "
                                "HUD, %s left out of the figures",
                                log->slowed_rows, log->slowed_rows == 1 ? "" : "s",
                                log->slowed_rows == 1 ? "is" : "are"));
    if (log->generation_rows)
        json_array_append_new(
            notes, json_sprintf("frame generation was on for %zu of %zu frames: the figures count "
                                "generated frames like rendered ones",
                                log->generation_rows, log->row_count));
    else if (gg_log_has_frame_generation(log))
        json_array_append_new(
            notes, json_string("frame generation was on: the figures may count generated frames"));
    return notes;
}

static struct gg_frame_totals totals_excluding(const struct gg_log *log, struct row_range excluded)
{
    const struct gg_column *power = gg_log_column(log, "gpu_power_w");
    const struct gg_column *throttle = throttle_column(log);
    if (power && power->words)
        power = NULL;
    struct gg_frame_totals totals = {0};
    for (size_t i = 0; i < log->row_count; i++) {
        if (i < excluded.begin || i >= excluded.end)
            gg_frame_totals_add(&totals, log->rows[i].frame_ms, log->rows[i].limit,
                                gg_column_at(power, i), gg_column_at(throttle, i));
    }
    return totals;
}

static int slowest_first(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a < b) - (a > b);
}

/* Copies the range's known frame times to `ms`, slowest first, and returns their count. */
static size_t sort_times(const struct gg_log *log, struct row_range range, double *ms)
{
    size_t count = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        if (!isnan(log->rows[i].frame_ms))
            ms[count++] = log->rows[i].frame_ms;
    }
    qsort(ms, count, sizeof *ms, slowest_first);
    return count;
}

/* A sampled log holds only some of the frames: its duration comes from the timestamps, and its
 * stutters are unknown. */
static struct gg_frame_stats compute_stats(const struct gg_log *log,
                                           const struct gg_frame_totals *totals,
                                           struct gg_frame_times times)
{
    struct gg_frame_stats stats = gg_frame_stats_compute(totals, times);
    if (log->sampled) {
        stats.of[GG_DURATION_S] = log->rows[log->row_count - 1].time_s - log->rows[0].time_s;
        stats.of[GG_STUTTERS] = stats.of[GG_STUTTER_TIME_PCT] = NAN;
    }
    return stats;
}

/* Computes the statistics with each block left out in turn. To avoid sorting the whole run again,
 * the block's frames get a repeat count of 0 in the sorted times. */
static bool compute_jackknife(struct gg_run *run, struct gg_frame_times all)
{
    const struct gg_log *log = run->log;
    double *excluded = calloc(log->row_count / GG_JACKKNIFE_BLOCKS + 1, sizeof *excluded);
    uint64_t *repeats = calloc(all.count, sizeof *repeats);
    run->has_jackknife = excluded && repeats;
    for (size_t block = 0; run->has_jackknife && block < GG_JACKKNIFE_BLOCKS; block++) {
        struct row_range range = {log->row_count * block / GG_JACKKNIFE_BLOCKS,
                                  log->row_count * (block + 1) / GG_JACKKNIFE_BLOCKS};
        size_t count = sort_times(log, range, excluded);
        for (size_t i = 0, next = 0; i < all.count; i++) {
            repeats[i] = next == count || excluded[next] != all.ms[i];
            next += !repeats[i];
        }
        struct gg_frame_totals totals = totals_excluding(log, range);
        run->without_block[block] =
            compute_stats(log, &totals, (struct gg_frame_times){all.ms, repeats, all.count});
    }
    free(excluded);
    free(repeats);
    return run->has_jackknife;
}

bool gg_run_init(struct gg_run *run, struct gg_log *log, bool for_comparison)
{
    *run = (struct gg_run){.log = log, .name = log->path};
    run->totals = totals_excluding(log, (struct row_range){0, 0});
    if (run->totals.timed_frames == 0) {
        gg_fail(EINVAL, "%s has no row with a frame time", log->path);
        return false;
    }
    run->column_stats = calloc(log->column_count + 1, sizeof *run->column_stats);
    double *ms = calloc(run->totals.timed_frames, sizeof *ms);
    bool done = run->column_stats && ms && gg_find_busiest_threads(&run->busiest, log);
    if (done) {
        struct gg_frame_times times = {ms, NULL,
                                       sort_times(log, (struct row_range){0, log->row_count}, ms)};
        run->stats = compute_stats(log, &run->totals, times);
        for (size_t i = 0; i < log->column_count; i++)
            run->column_stats[i] = gg_column_stats_compute(log, &log->columns[i]);
        gg_find_worst_frames(&run->worst, log);
        if (for_comparison && times.count >= MIN_FRAMES_FOR_NOISE)
            done = compute_jackknife(run, times);
    }
    free(ms);
    if (!done)
        gg_fail_memory();
    return done;
}

void gg_run_finish(struct gg_run *run)
{
    gg_log_destroy(run->log);
    free(run->column_stats);
}

#include "report/analyse/run.h"

#include "common/base/error.h"
#include "report/analyse/weight.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct gg_flag_names *gg_run_throttle_names(const struct gg_run *run)
{
    static const struct gg_flag_names none;
    return run->throttle ? run->throttle->words : &none;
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
    if (!gg_span_is_whole(run->span))
        json_array_append_new(
            notes, json_sprintf("the figures cover only the frames from %g s to %g s",
                                fmax(run->span.from_s, 0),
                                fmin(run->span.to_s, log->rows[log->row_count - 1].time_s)));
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

const char *gg_run_unknown_reason(const struct gg_run *run, enum gg_stat stat)
{
    switch (stat) {
    case GG_STUTTERS:
    case GG_STUTTER_TIME_PCT:
        return "the log has samples, not every frame";
    case GG_GPU_LIMITED_PCT:
    case GG_CPU_LIMITED_PCT:
    case GG_WAITING_PCT:
        return "over 5% of the frames have no known limit";
    case GG_THROTTLED_S:
    case GG_THROTTLED_PCT:
        return gg_run_missing_column_reason(run, "throttle_reasons");
    case GG_AVG_POWER_W:
    case GG_ENERGY_PER_FRAME_J:
        return gg_run_missing_column_reason(run, "gpu_power_w");
    default:
        return "the log has averages over periods, not the times of single frames";
    }
}

const char *gg_run_missing_column_reason(const struct gg_run *run, const char *name)
{
    for (size_t i = 0; i < run->log->column_count; i++) {
        const struct gg_column *column = &run->log->columns[i];
        if (strcmp(column->name, name) != 0)
            continue;
        const char *reason = gg_log_column_info(run->log, column, "reason");
        return reason                      ? reason
               : run->column_stats[i].rows ? "its column is not usable"
                                           : "empty in every row";
    }
    return "the log has no column for it";
}

static void add_up_frames(struct gg_run *run)
{
    const struct gg_log *log = run->log;
    for (size_t i = 0; i < log->row_count; i++)
        run->is_stutter[i] = gg_frame_totals_add(&run->totals, log->rows[i].frame_ms,
                                                 log->rows[i].limit, gg_column_at(run->power, i),
                                                 gg_column_at(run->throttle, i), GG_CAUSE_NONE);
}

/* A timer takes its samples evenly in time, not in frames, so each counts for the frames of its
 * period. */
static struct gg_frame_stats sampled_stats(struct gg_run *run)
{
    const struct gg_log *log = run->log;
    double frames = 0, ms = 0, powered_frames = 0;
    struct gg_frame_totals totals = {.frames = log->row_count, .timed_frames = run->times.total};
    for (size_t i = 0; i < log->row_count; i++) {
        const struct gg_row_weight weight = gg_row_weight(log, i);
        const double power_w = gg_column_at(run->power, i);
        frames += weight.frames;
        ms += weight.ms;
        if (!isnan(power_w)) {
            powered_frames += weight.frames;
            totals.powered_ms += weight.ms;
            totals.energy_j += power_w * weight.ms / 1000;
        }
    }
    run->totals.total_ms = ms;
    run->totals.powered_ms = totals.powered_ms;
    totals.total_ms = ms / frames * (double)totals.timed_frames;
    totals.limited[GG_LIMIT_UNKNOWN] = totals.timed_frames;

    struct gg_frame_stats stats = gg_frame_stats_compute(&totals, gg_sorted_times(&run->times));
    stats.of[GG_DURATION_S] =
        log->averaged ? ms / 1000 : log->rows[log->row_count - 1].time_s - log->rows[0].time_s;
    stats.of[GG_ENERGY_PER_FRAME_J] = powered_frames > 0 ? totals.energy_j / powered_frames : NAN;
    stats.of[GG_STUTTERS] = stats.of[GG_STUTTER_TIME_PCT] = NAN;
    return stats;
}

/* An average over a second hides the slow frames that these figures are about. */
static void clear_single_frame_stats(struct gg_frame_stats *stats)
{
    static const enum gg_stat cleared[] = {GG_LOW_1PCT_FPS, GG_LOW_01PCT_FPS, GG_MIN_MS,
                                           GG_P50_MS,       GG_P90_MS,        GG_P95_MS,
                                           GG_P99_MS,       GG_P999_MS,       GG_MAX_MS};
    for (size_t i = 0; i < GG_COUNT(cleared); i++)
        stats->of[cleared[i]] = NAN;
    for (size_t i = 0; i < GG_LOW_RULE_COUNT; i++)
        stats->low_1pct_fps[i] = stats->low_01pct_fps[i] = NAN;
}

bool gg_run_init(struct gg_run *run, struct gg_log *log, struct gg_span span)
{
    const struct gg_column *power = gg_log_column(log, "gpu_power_w");
    const struct gg_column *throttle = gg_log_column(log, "throttle_reasons");
    *run = (struct gg_run){
        .log = log,
        .name = log->path,
        .span = span,
        .power = power && !power->words ? power : NULL,
        .throttle = throttle && throttle->words ? throttle : NULL,
    };
    if (!gg_log_keep_span(log, span))
        return false;
    run->is_stutter = calloc(log->row_count, sizeof *run->is_stutter);
    run->column_stats = calloc(log->column_count + 1, sizeof *run->column_stats);
    if (!run->is_stutter || !run->column_stats || !gg_sorted_init(&run->times, log, NULL) ||
        !gg_find_busiest_threads(&run->busiest, log)) {
        gg_fail_memory();
        return false;
    }
    if (run->times.count == 0) {
        gg_fail(EINVAL, "%s has no row with a frame time", log->path);
        return false;
    }
    add_up_frames(run);
    run->stats = log->sampled ? sampled_stats(run)
                              : gg_frame_stats_compute(&run->totals, gg_sorted_times(&run->times));
    if (log->averaged)
        clear_single_frame_stats(&run->stats);
    for (size_t i = 0; i < log->column_count; i++)
        run->column_stats[i] = gg_column_stats_compute(log, &log->columns[i]);
    gg_find_worst_frames(&run->worst, log);
    run->spikes = gg_find_spikes(log);
    return true;
}

void gg_run_finish(struct gg_run *run)
{
    if (run->estimates)
        g_hash_table_destroy(run->estimates);
    gg_sorted_finish(&run->times);
    gg_log_destroy(run->log);
    free(run->is_stutter);
    free(run->column_stats);
}

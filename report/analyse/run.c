#include "report/analyse/run.h"

#include "common/base/error.h"
#include "common/stats/print.h"
#include "report/analyse/weight.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct stat_source {
    const char *column;
    enum gg_column_kind kind;
    bool has_words;
} stat_sources[GG_STAT_COUNT] = {
    [GG_THROTTLED_S] = {"throttle_reasons", GG_PLAIN_COLUMN, true},
    [GG_THROTTLED_PCT] = {"throttle_reasons", GG_PLAIN_COLUMN, true},
    [GG_AVG_POWER_W] = {"gpu_power_w", GG_PLAIN_COLUMN, false},
    [GG_ENERGY_PER_FRAME_J] = {"gpu_power_w", GG_PLAIN_COLUMN, false},
    [GG_DROPPED_FRAMES] = {"dropped", GG_DISPLAY_COLUMN, false},
    [GG_DROPPED_PCT] = {"dropped", GG_DISPLAY_COLUMN, false},
    [GG_AVG_DISPLAYED_MS] = {"displayed_ms", GG_DISPLAY_COLUMN, false},
    [GG_AVG_DISPLAY_LATENCY_MS] = {"display_latency_ms", GG_DISPLAY_COLUMN, false},
    [GG_AVG_ANIMATION_ERROR_MS] = {"animation_error_ms", GG_DISPLAY_COLUMN, false},
};

const struct gg_column *gg_run_stat_column(const struct gg_run *run, enum gg_stat stat)
{
    const struct stat_source *source = &stat_sources[stat];
    const struct gg_column *column =
        source->column ? gg_log_column(run->log, source->column) : NULL;
    return column && column->kind == source->kind && (column->words != NULL) == source->has_words
               ? column
               : NULL;
}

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
    const char *latency_note = gg_latency_note(&run->stats, gg_log_translator(log));
    if (latency_note)
        json_array_append_new(notes, json_string(latency_note));
    return notes;
}

const char *gg_run_unknown_reason(const struct gg_run *run, enum gg_stat stat)
{
    if (stat_sources[stat].column)
        return gg_run_missing_column_reason(run, stat_sources[stat].column);
    switch (stat) {
    case GG_STUTTERS:
    case GG_STUTTER_TIME_PCT:
        return "the log has samples, not every frame";
    case GG_GPU_LIMITED_PCT:
    case GG_CPU_LIMITED_PCT:
    case GG_WAITING_PCT:
        return "over 5% of the frames have no known limit";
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

static void note_stutter(struct gg_run *run, struct gg_row *row)
{
    /* The totals have counted it so. */
    if (row->cause == GG_CAUSE_NONE)
        row->cause = GG_CAUSE_UNKNOWN;
    const struct gg_row **slowest = &run->slowest_by_cause[row->cause];
    if (!*slowest || row->frame_ms > (*slowest)->frame_ms)
        *slowest = row;
}

static void add_up_frames(struct gg_run *run)
{
    const struct gg_log *log = run->log;
    for (size_t i = 0; i < log->row_count; i++) {
        struct gg_row *row = &log->rows[i];
        run->is_stutter[i] = gg_frame_totals_add(&run->totals, row->frame_ms, row->limit,
                                                 gg_column_at(run->power, i),
                                                 gg_column_at(run->throttle, i), row->cause);
        if (run->is_stutter[i] && log->has_causes)
            note_stutter(run, row);
    }
}

static void add_up_display(struct gg_run *run)
{
    const struct gg_column *dropped = gg_run_stat_column(run, GG_DROPPED_FRAMES);
    const struct gg_column *displayed = gg_run_stat_column(run, GG_AVG_DISPLAYED_MS);
    const struct gg_column *latency = gg_run_stat_column(run, GG_AVG_DISPLAY_LATENCY_MS);
    const struct gg_column *error = gg_run_stat_column(run, GG_AVG_ANIMATION_ERROR_MS);
    if (!dropped && !displayed && !latency && !error)
        return;
    for (size_t i = 0; i < run->log->row_count; i++)
        gg_frame_totals_add_display(
            &run->totals,
            (struct gg_display_values){gg_column_at(dropped, i), gg_column_at(displayed, i),
                                       gg_column_at(latency, i), gg_column_at(error, i)});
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
    *run = (struct gg_run){.log = log, .name = log->path, .span = span};
    run->power = gg_run_stat_column(run, GG_AVG_POWER_W);
    run->throttle = gg_run_stat_column(run, GG_THROTTLED_S);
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
        gg_fail(EINVAL, "%s has no row with a frame time%s", log->path,
                log->overridden_rows ? " of the game's own, because an override was on" : "");
        return false;
    }
    /* This comes after the cut, so that --from and --to can choose a part without overrides. */
    if (log->overridden_rows)
        gg_log_add_fault(
            log, "an override changed %zu of %zu frames, which are left out of every figure",
            log->overridden_rows, log->row_count);
    add_up_frames(run);
    add_up_display(run);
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

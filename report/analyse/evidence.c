#include "report/analyse/evidence.h"

#include "common/tool/json.h"
#include "report/analyse/weight.h"

#include <math.h>
#include <string.h>

/* Of the run's time. A slow sensor takes a while to give its first value. */
#define MIN_SHARE 0.9
#define MIN_SENSOR_SHARE 0.5
/* A game's first and last frames often lack a value. */
#define MAX_SLOW_UNKNOWN 2

/* Unlike json_sprintf(), accepts a file name that is not UTF-8. */
static json_t *about(const struct gg_run *run, const char *text)
{
    g_autofree char *line = g_strdup_printf("%s: %s", run->name, text);
    return gg_json_text(line);
}

json_t *gg_find_fault(struct gg_run_group runs)
{
    for (size_t i = 0; i < runs.count; i++) {
        const char *fault = json_string_value(json_array_get(runs.runs[i]->log->faults, 0));
        if (fault)
            return about(runs.runs[i], fault);
    }
    return NULL;
}

/* The frames without a value may be the very ones that matter: a stalled GPU gives no times. */
static json_t *find_column_gap(struct gg_run *run, const struct gg_measure *measure)
{
    const struct gg_log *log = run->log;
    const struct gg_column *column = gg_measure_column(run, measure);
    /* Other programs have columns that only some frames are meant to fill. */
    if (!column || strcmp(log->format, "gpugauge") != 0)
        return NULL;
    const bool is_sensor = gg_column_is_level(column) || column->words;
    const struct gg_column *dropped =
        column->kind == GG_DISPLAY_COLUMN ? gg_run_stat_column(run, GG_DROPPED_FRAMES) : NULL;
    const double tail =
        measure->aggregate == GG_AGGREGATE_PERCENTILE && !is_sensor
            ? (double)gg_percentile_rank(run->times.total, measure->percentile, GG_PERCENTILE_SCALE)
            : 0;
    const double slow_ms = gg_sorted_at(&run->times, tail);
    double known_ms = 0, slow_unknown = 0;
    size_t unknown_stutters = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        /* A dropped frame has no display times to miss. */
        if (!isnan(column->values[row]) || gg_column_at(dropped, row) > 0) {
            known_ms += gg_row_weight(log, row).ms;
            continue;
        }
        slow_unknown += log->rows[row].frame_ms >= slow_ms && slow_ms > run->stats.of[GG_P50_MS];
        unknown_stutters += run->is_stutter[row];
    }
    const double share = known_ms / run->totals.total_ms;
    g_autofree char *text = NULL;
    if (share < (is_sensor ? MIN_SENSOR_SHARE : MIN_SHARE))
        text =
            g_strdup_printf("%s has values for only %.0f%% of the time", column->name, 100 * share);
    else if (tail > 0 && slow_unknown > fmax(tail / 2, MAX_SLOW_UNKNOWN))
        text = g_strdup_printf("%s has no value in %.0f of the slowest frames", column->name,
                               slow_unknown);
    else if (column->kind == GG_INGREDIENT_COLUMN && measure->aggregate == GG_AGGREGATE_MAX &&
             unknown_stutters > 0)
        text = g_strdup_printf("%s has no value in %zu of the stutters", column->name,
                               unknown_stutters);
    return text ? about(run, text) : NULL;
}

static json_t *find_gap(struct gg_run *run, const struct gg_measure *measure)
{
    if (run->log->sampled && measure->aggregate == GG_AGGREGATE_FIGURE &&
        measure->stat == GG_MAX_MS)
        return about(run, "the log has samples, so the slowest frame may not be in it");
    return find_column_gap(run, measure);
}

static bool is_far_shorter(const struct gg_run *one, const struct gg_run *other)
{
    const double *a = one->stats.of, *b = other->stats.of;
    return a[GG_DURATION_S] * 2 < b[GG_DURATION_S] &&
           a[GG_DURATION_S] * a[GG_AVG_FPS] * 2 < b[GG_DURATION_S] * b[GG_AVG_FPS];
}

json_t *gg_find_unequal_lengths(struct gg_run_group baselines, const struct gg_run *run)
{
    for (size_t i = 0; i < baselines.count; i++) {
        const struct gg_run *base = baselines.runs[i];
        if (is_far_shorter(run, base) || is_far_shorter(base, run)) {
            g_autofree char *text = g_strdup_printf(
                "it lasts %.1f s and %s %.1f s, so they are not the same benchmark; --to can cut "
                "them to one length",
                run->stats.of[GG_DURATION_S], base->name, base->stats.of[GG_DURATION_S]);
            return about(run, text);
        }
    }
    return NULL;
}

json_t *gg_find_weak_evidence(struct gg_run_group runs, const struct gg_measure *measure)
{
    json_t *doubt = gg_find_fault(runs);
    for (size_t i = 0; !doubt && i < runs.count; i++)
        doubt = find_gap(runs.runs[i], measure);
    return doubt;
}

static json_t *find_missing_value(struct gg_run_group runs, const struct gg_measure *measure)
{
    for (size_t i = 0; i < runs.count; i++) {
        const struct gg_estimate *estimate = gg_run_estimate(runs.runs[i], measure);
        if (!isnan(estimate->value))
            continue;
        g_autofree char *text =
            g_strdup_printf("no %s: %s", measure->name, estimate->unknown_reason);
        return about(runs.runs[i], text);
    }
    return NULL;
}

json_t *gg_explain_missing_value(const struct gg_report *report, struct gg_run_group runs,
                                 bool compared, const struct gg_measure *measure)
{
    json_t *reason = find_missing_value(runs, measure);
    if (!reason && compared)
        reason = find_missing_value(report->baselines, measure);
    if (reason)
        return reason;
    if (gg_report_change(report, runs, measure).verdict == GG_VERDICT_TOO_SHORT)
        return json_sprintf("too short to tell: each run needs %d frames with a value for %s",
                            GG_MIN_ROWS_FOR_NOISE, measure->name);
    return json_sprintf("%s means something else in a baseline", measure->name);
}

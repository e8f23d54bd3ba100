/* The series and histograms that the HTML page draws. In a long run, a point stands for several
 * rows and keeps their minimum and maximum, so that no spike is lost. */
#include "common/stats/histogram.h"
#include "common/tool/json.h"
#include "report/analyse/report.h"
#include "report/print/plot-points.h"

#include <math.h>
#include <stdio.h>

/* For each run, besides the points of gg_plot_detail_cuts(). More runs share the same room. */
#define MAX_FRAME_POINTS 60000
#define MAX_COLUMN_POINTS 12000
#define RUNS_AT_FULL_SIZE 4

#define BINS_PER_OCTAVE 48
#define FIRST_BIN (GG_HISTOGRAM_MIN_OCTAVE * BINS_PER_OCTAVE)
#define BIN_COUNT (GG_HISTOGRAM_OCTAVES * BINS_PER_OCTAVE)

static size_t divide_rounding_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static size_t point_count(const GArray *cuts)
{
    return cuts->len - 1;
}

/* `column` is NULL for the frame times. For bit masks, "high" is each point's bitwise OR. "low" is
 * left out if every point is one row. */
static json_t *series_json(const struct gg_log *log, const struct gg_column *column,
                           const GArray *cuts)
{
    const bool is_mask = column && column->words, is_grouped = point_count(cuts) < log->row_count;
    json_t *lows = is_grouped && !is_mask ? json_array() : NULL, *highs = json_array();
    for (size_t point = 0; point < point_count(cuts); point++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = gg_plot_cut(cuts, point); i < gg_plot_cut(cuts, point + 1); i++) {
            double value = column ? column->values[i] : log->rows[i].frame_ms;
            if (!isfinite(value))
                continue;
            if (is_mask && high > 0)
                value = (uint32_t)value | (uint32_t)high;
            low = GG_MIN(low, value);
            high = GG_MAX(high, value);
        }
        if (lows)
            json_array_append_new(lows, gg_json_number(gg_round_cell_value(low)));
        json_array_append_new(highs, gg_json_number(gg_round_cell_value(high)));
    }
    return json_pack("{so*so}", "low", lows, "high", highs);
}

static void describe_column(json_t *series, const struct gg_log *log,
                            const struct gg_column *column, const struct gpugauge_catalog *catalog)
{
    static const char *const kinds[] = {[GG_PLAIN_COLUMN] = "plain",
                                        [GG_INGREDIENT_COLUMN] = "ingredient",
                                        [GG_DISPLAY_COLUMN] = "display"};
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(catalog, column->name);
    const char *unit = gg_log_column_info(log, column, "unit");
    json_object_set_new(series, "label",
                        gg_json_text(metric ? gpugauge_metric_label(metric) : column->name));
    json_object_set_new(series, "unit",
                        gg_json_text(unit || !metric ? unit : gpugauge_metric_unit(metric)));
    json_object_set_new(series, "kind", json_string(kinds[column->kind]));
    if (column->is_signed_error)
        json_object_set_new(series, "signed", json_true());
    if (!column->words)
        return;
    json_t *words = json_array();
    for (size_t i = 0; i < column->words->count; i++)
        json_array_append_new(words, gg_json_text(column->words->names[i]));
    json_object_set_new(series, "words", words);
}

/* Bin n begins at 2^(n / per_octave) ms. The bins of "ends" also hold the times beyond them. */
static json_t *histogram_json(const struct gg_log *log)
{
    json_int_t counts[BIN_COUNT] = {0};
    for (size_t i = 0; i < log->row_count; i++) {
        if (isfinite(log->rows[i].frame_ms))
            counts[gg_histogram_bin(log->rows[i].frame_ms, BINS_PER_OCTAVE)]++;
    }
    json_t *bins = json_array();
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        if (counts[bin])
            json_array_append_new(bins, json_pack("[iI]", bin + FIRST_BIN, counts[bin]));
    }
    return json_pack("{sis[ii]so}", "per_octave", BINS_PER_OCTAVE, "ends", FIRST_BIN,
                     FIRST_BIN + BIN_COUNT - 1, "bins", bins);
}

static json_t *time_json(double seconds)
{
    return gg_json_number(round(seconds * 1e6) / 1e6);
}

/* Why a row has no frame time; NULL if it has one. */
static const char *gap_of(const struct gg_row *row)
{
    if (isfinite(row->frame_ms))
        return NULL;
    if (row->flags & GG_ROW_OVERRIDE)
        return "overridden";
    return row->flags & GG_ROW_SLOWED ? "slowed" : isinf(row->frame_ms) ? "stalled" : "untimed";
}

/* The gap that all the rows from `first` to `last` share, or NULL. */
static const char *common_gap(const struct gg_row *first, const struct gg_row *last)
{
    const char *gap = gap_of(first);
    for (const struct gg_row *row = first; gap && row <= last; row++) {
        if (g_strcmp0(gap_of(row), gap) != 0)
            return NULL;
    }
    return gap;
}

static void set_for_point(json_t *object, size_t point, json_t *value)
{
    char key[24];
    snprintf(key, sizeof key, "%zu", point);
    json_object_set_new(object, key, value);
}

/* For each point: its end, its first frame's number and its count of rows. Few points have a gap,
 * or a last frame that does not follow from the count, so these two are objects, by point. */
static json_t *points_json(const struct gg_log *log, const GArray *cuts)
{
    json_t *ends = json_array(), *numbers = json_array(), *last_numbers = json_object();
    json_t *counts = point_count(cuts) < log->row_count ? json_array() : NULL;
    json_t *gaps = json_object();
    for (size_t point = 0; point < point_count(cuts); point++) {
        const struct gg_row *first = &log->rows[gg_plot_cut(cuts, point)];
        const struct gg_row *last = &log->rows[gg_plot_cut(cuts, point + 1) - 1];
        json_array_append_new(ends, time_json(last->time_s));
        json_array_append_new(numbers, gg_json_number(first->number));
        if (counts)
            json_array_append_new(counts, json_integer(last - first + 1));
        if (last->number != first->number + (double)(last - first))
            set_for_point(last_numbers, point, gg_json_number(last->number));
        const char *gap = common_gap(first, last);
        if (gap)
            set_for_point(gaps, point, json_string(gap));
    }
    const double first_ms = isfinite(log->rows[0].frame_ms) ? log->rows[0].frame_ms : 0;
    return json_pack("{sososososo*so}", "start_s", time_json(log->rows[0].time_s - first_ms / 1000),
                     "end_s", ends, "frame", numbers, "last_frame", last_numbers, "rows", counts,
                     "gap", gaps);
}

/* By the name of each limit that occurs: how many of each point's rows have it. */
static json_t *limits_json(const struct gg_log *log, const GArray *cuts)
{
    json_t *limits = json_object();
    for (int limit = GG_LIMIT_UNKNOWN + 1; limit <= GG_LIMIT_WAIT; limit++) {
        json_t *counts = json_array();
        bool occurs = false;
        for (size_t point = 0; point < point_count(cuts); point++) {
            json_int_t count = 0;
            for (size_t i = gg_plot_cut(cuts, point); i < gg_plot_cut(cuts, point + 1); i++)
                count += log->rows[i].limit == limit;
            json_array_append_new(counts, json_integer(count));
            occurs |= count > 0;
        }
        if (occurs)
            json_object_set(limits, gg_limit_names[limit], counts);
        json_decref(counts);
    }
    return limits;
}

/* For each point that has a row with a cause: the slowest such row. */
static json_t *stutters_json(const struct gg_log *log, const GArray *cuts)
{
    json_t *stutters = json_array();
    for (size_t point = 0; log->has_causes && point < point_count(cuts); point++) {
        const struct gg_row *slowest = NULL;
        for (size_t i = gg_plot_cut(cuts, point); i < gg_plot_cut(cuts, point + 1); i++) {
            const struct gg_row *row = &log->rows[i];
            if (row->cause != GG_CAUSE_NONE && row->frame_ms > (slowest ? slowest->frame_ms : 0))
                slowest = row;
        }
        if (slowest)
            json_array_append_new(stutters,
                                  json_pack("{sIsosossss*}", "point", (json_int_t)point, "frame",
                                            gg_json_number(slowest->number), "ms",
                                            gg_json_number(gg_round_cell_value(slowest->frame_ms)),
                                            "cause", gg_cause_name(slowest->cause), "evidence",
                                            gg_log_evidence(log, slowest)));
    }
    return stutters;
}

static size_t point_of_row(const GArray *cuts, size_t row)
{
    size_t low = 0, high = point_count(cuts) - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (gg_plot_cut(cuts, middle + 1) <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The point of each of the run's "worst_frames". */
static json_t *worst_points_json(const struct gg_run *run, const GArray *cuts)
{
    json_t *points = json_array();
    for (size_t i = 0; i < run->worst.count; i++) {
        const size_t row = (size_t)(run->worst.frames[i].row - run->log->rows);
        json_array_append_new(points, json_integer((json_int_t)point_of_row(cuts, row)));
    }
    return points;
}

/* A column's point covers whole points of the frame times. This gives the last of them for each,
 * or NULL if the two have the same points. */
static json_t *column_ends_json(const GArray *frame_cuts, const GArray *column_cuts)
{
    json_t *ends = column_cuts->len < frame_cuts->len ? json_array() : NULL;
    for (size_t point = 0; ends && point < point_count(column_cuts); point++) {
        const size_t last_row = gg_plot_cut(column_cuts, point + 1) - 1;
        json_array_append_new(ends, json_integer((json_int_t)point_of_row(frame_cuts, last_row)));
    }
    return ends;
}

static json_t *plots_json(const struct gg_run *run, size_t run_count,
                          const struct gpugauge_catalog *catalog)
{
    const struct gg_log *log = run->log;
    const size_t load = log->row_count * GG_MAX(run_count, RUNS_AT_FULL_SIZE) / RUNS_AT_FULL_SIZE;
    const size_t stride = divide_rounding_up(load, MAX_FRAME_POINTS);
    size_t column_stride = stride * divide_rounding_up(load, stride * MAX_COLUMN_POINTS);
    /* The minimum and maximum of two rows take as much room as the rows. */
    if (column_stride == 2)
        column_stride = stride;
    g_autoptr(GArray) detail = gg_plot_detail_cuts(run);
    g_autoptr(GArray) frame_cuts = gg_plot_cuts(detail, log->row_count, stride);
    g_autoptr(GArray) column_cuts = gg_plot_cuts(detail, log->row_count, column_stride);

    json_t *series = json_object();
    json_object_set_new(series, "frame_ms", series_json(log, NULL, frame_cuts));
    for (size_t i = 0; i < log->column_count; i++) {
        const struct gg_column *column = &log->columns[i];
        if (!column->values)
            continue;
        json_t *column_series = series_json(log, column, column_cuts);
        describe_column(column_series, log, column, catalog);
        json_object_set_new(series, column->name, column_series);
    }
    return json_pack("{sososo*sosososo}", "points", points_json(log, frame_cuts), "worst_points",
                     worst_points_json(run, frame_cuts), "column_ends",
                     column_ends_json(frame_cuts, column_cuts), "limits",
                     limits_json(log, frame_cuts), "stutters", stutters_json(log, frame_cuts),
                     "series", series, "histogram", histogram_json(log));
}

void gg_report_add_plots(const struct gg_report *report, const struct gpugauge_catalog *catalog,
                         json_t *document)
{
    json_t *runs = json_object_get(document, "runs"), *infos = json_array();
    for (size_t i = 0; i < report->run_count; i++)
        json_object_set_new(json_array_get(runs, i), "plots",
                            plots_json(&report->runs[i], report->run_count, catalog));
    for (const struct gg_stat_info *info = gg_stat_infos; info < gg_stat_infos + GG_STAT_COUNT;
         info++)
        json_array_append_new(infos,
                              json_pack("{sssssssi}", "name", info->name, "label", info->label,
                                        "unit", info->unit, "decimals", info->decimals));
    json_object_set_new(document, "figures", infos);
}

/* The series and histograms that the HTML page draws. A long run is downsampled: each group of
 * frames keeps its minimum and maximum, so that no spike is lost. */
#include "common/stats/histogram.h"
#include "common/tool/json.h"
#include "report/analyse/report.h"

#include <math.h>

#define MAX_FRAME_POINTS 60000
#define MAX_METRIC_POINTS 12000
#define BINS_PER_OCTAVE 48
#define FIRST_BIN (GG_HISTOGRAM_MIN_OCTAVE * BINS_PER_OCTAVE)
#define BIN_COUNT (GG_HISTOGRAM_OCTAVES * BINS_PER_OCTAVE)

static size_t divide_rounding_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

/* `column` is NULL for the frame times. For bit masks, "high" is each group's bitwise OR. */
static json_t *series_json(const struct gg_log *log, const struct gg_column *column, size_t stride)
{
    bool is_mask = column && column->words;
    json_t *lows = stride > 1 && !is_mask ? json_array() : NULL, *highs = json_array();
    for (size_t begin = 0; begin < log->row_count; begin += stride) {
        double low = NAN, high = NAN;
        for (size_t i = begin; i < GG_MIN(begin + stride, log->row_count); i++) {
            double value = column ? column->values[i] : log->rows[i].frame_ms;
            if (is_mask && !isnan(value + high))
                value = (uint32_t)value | (uint32_t)high;
            low = fmin(low, value);
            high = fmax(high, value);
        }
        if (lows)
            json_array_append_new(lows, gg_json_number(gg_round_cell_value(low)));
        json_array_append_new(highs, gg_json_number(gg_round_cell_value(high)));
    }
    return json_pack("{sIso*so}", "stride", (json_int_t)stride, "low", lows, "high", highs);
}

static void describe_column(json_t *series, const struct gg_log *log,
                            const struct gg_column *column, const struct gpugauge_catalog *catalog)
{
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(catalog, column->name);
    const char *unit = gg_log_column_info(log, column, "unit");
    json_object_set_new(series, "label",
                        gg_json_text(metric ? gpugauge_metric_label(metric) : column->name));
    json_object_set_new(series, "unit",
                        gg_json_text(unit || !metric ? unit : gpugauge_metric_unit(metric)));
    if (!column->words)
        return;
    json_t *words = json_array();
    for (size_t i = 0; i < column->words->count; i++)
        json_array_append_new(words, gg_json_text(column->words->names[i]));
    json_object_set_new(series, "words", words);
}

/* Bin n begins at 2^(n / per_octave) ms. */
static json_t *histogram_json(const struct gg_log *log)
{
    json_int_t counts[BIN_COUNT] = {0};
    for (size_t i = 0; i < log->row_count; i++) {
        if (!isnan(log->rows[i].frame_ms))
            counts[gg_histogram_bin(log->rows[i].frame_ms, BINS_PER_OCTAVE)]++;
    }
    json_t *bins = json_array();
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        if (counts[bin])
            json_array_append_new(bins, json_pack("[iI]", bin + FIRST_BIN, counts[bin]));
    }
    return json_pack("{siso}", "per_octave", BINS_PER_OCTAVE, "bins", bins);
}

static json_t *plots_json(const struct gg_log *log, const struct gpugauge_catalog *catalog)
{
    size_t stride = divide_rounding_up(log->row_count, MAX_FRAME_POINTS);
    size_t metric_stride =
        stride * divide_rounding_up(divide_rounding_up(log->row_count, stride), MAX_METRIC_POINTS);

    /* For each group: the time and number of its last frame, and the limit of its slowest frame. */
    json_t *ends = json_array(), *numbers = json_array(), *limits = json_array();
    for (size_t begin = 0; begin < log->row_count; begin += stride) {
        const struct gg_row *last = &log->rows[GG_MIN(begin + stride, log->row_count) - 1];
        const struct gg_row *slowest = last;
        for (const struct gg_row *row = &log->rows[begin]; row < last; row++) {
            if (row->frame_ms > slowest->frame_ms)
                slowest = row;
        }
        json_array_append_new(ends, gg_json_number(round(last->time_s * 1e6) / 1e6));
        json_array_append_new(numbers, gg_json_number(last->number));
        json_array_append_new(limits, json_integer(slowest->limit));
    }

    json_t *series = json_object();
    json_object_set_new(series, "frame_ms", series_json(log, NULL, stride));
    for (size_t i = 0; i < log->column_count; i++) {
        const struct gg_column *column = &log->columns[i];
        if (!column->values)
            continue;
        json_t *column_series = series_json(log, column, metric_stride);
        describe_column(column_series, log, column, catalog);
        json_object_set_new(series, column->name, column_series);
    }
    return json_pack("{sososososo}", "end_s", ends, "frame", numbers, "limit", limits, "series",
                     series, "histogram", histogram_json(log));
}

void gg_report_add_plots(const struct gg_report *report, const struct gpugauge_catalog *catalog,
                         json_t *document)
{
    json_t *runs = json_object_get(document, "runs"), *infos = json_array();
    for (size_t i = 0; i < report->run_count; i++)
        json_object_set_new(json_array_get(runs, i), "plots",
                            plots_json(report->runs[i].log, catalog));
    for (const struct gg_stat_info *info = gg_stat_infos; info < gg_stat_infos + GG_STAT_COUNT;
         info++)
        json_array_append_new(infos,
                              json_pack("{sssssssi}", "name", info->name, "label", info->label,
                                        "unit", info->unit, "decimals", info->decimals));
    json_object_set_new(document, "figures", infos);
}

#include "common/base/number.h"
#include "common/stats/print.h"
#include "common/tool/terminal.h"
#include "report/analyse/report.h"

#include <math.h>
#include <string.h>

#define MAX_WORST_FRAMES_SHOWN 5
#define MAX_THREADS_SHOWN 3
#define NAME_WIDTH 24

static const char not_compared[] = " not compared: the logs define CPU time differently";

/* Rounds to four significant digits, or to an integer from 1000 up. NaN becomes "-". */
static const char *format_rounded(double number, char text[GG_NUMBER_SIZE])
{
    double power =
        fabs(number) >= 1000 || number == 0 ? 1 : pow(10, 3 - floor(log10(fabs(number))));
    return isnan(number) ? "-"
                         : gg_format_number(round(number * power) / power, text, GG_NUMBER_SIZE);
}

static void print_title(FILE *stream, const struct gg_run *run)
{
    const json_t *description = run->log->description;
    const char *parts[] = {
        json_string_value(json_object_get(description, "program")),
        gg_log_translator(run->log),
        json_string_value(json_object_get(json_object_get(description, "device"), "name")),
        json_string_value(json_object_get(json_object_get(description, "system"), "gpu")),
    };
    gg_printf(stream, "%s (%s log): ", run->name, run->log->format);
    for (size_t i = 0; i < GG_COUNT(parts); i++) {
        if (parts[i] && *parts[i])
            gg_printf(stream, "%s, ", parts[i]);
    }
    gg_printf(stream, "%.0f %s in %.1f s\n", run->stats.of[GG_FRAMES],
              run->log->sampled ? "samples" : "frames", run->stats.of[GG_DURATION_S]);
    json_t *notes = gg_run_notes(run), *note;
    size_t index;
    json_array_foreach (notes, index, note)
        gg_printf(stream, "  Note: %s.\n", json_string_value(note));
    json_decref(notes);
}

static void print_busiest_threads(FILE *stream, const struct gg_busiest_threads *busiest)
{
    for (size_t i = 0; i < GG_MIN(busiest->count, MAX_THREADS_SHOWN); i++) {
        fputs(i ? ", " : "  CPU thread   ", stream);
        gg_printf(stream, "%s %.1f%%", busiest->threads[i].name, busiest->threads[i].pct);
    }
    if (busiest->count > 0)
        fputs(" of CPU-limited frames\n", stream);
}

static void print_pacing(FILE *stream, const struct gg_run *run)
{
    const double *of = run->stats.of;
    gg_printf(stream, "\n  Average      %.2f FPS (frames divided by time)\n", of[GG_AVG_FPS]);
    gg_printf(stream,
              "  1%% low       %.2f FPS (the slowest 1%% of frames, divided by their time)\n",
              of[GG_LOW_1PCT_FPS]);
    gg_printf(stream, "  0.1%% low     %.2f FPS\n", of[GG_LOW_01PCT_FPS]);
    gg_printf(
        stream,
        "  Frame time   median %.2f ms; 90%% %.2f, 95%% %.2f, 99%% %.2f, 99.9%% %.2f, slowest "
        "%.2f\n",
        of[GG_P50_MS], of[GG_P90_MS], of[GG_P95_MS], of[GG_P99_MS], of[GG_P999_MS], of[GG_MAX_MS]);
    if (!isnan(of[GG_STUTTERS]))
        gg_printf(stream, "  Stutters     %.0f, taking %.1f%% of the time\n", of[GG_STUTTERS],
                  of[GG_STUTTER_TIME_PCT]);
    gg_print_limits_and_power(stream, &run->stats, &run->totals, gg_run_throttle_names(run));
    print_busiest_threads(stream, &run->busiest);

    gg_printf(stream, "\n%-*s %9s %9s\n", NAME_WIDTH + 2, "Lows by other rules", "1%", "0.1%");
    for (size_t i = GG_LOW_MEAN_TIME + 1; i < GG_LOW_RULE_COUNT; i++)
        gg_printf(stream, "  %-*s %9.2f %9.2f  %s\n", NAME_WIDTH, gg_low_rules[i].used_by,
                  run->stats.low_1pct_fps[i], run->stats.low_01pct_fps[i], gg_low_rules[i].meaning);
}

static void print_cell(FILE *stream, const struct gg_column *column, double value)
{
    char text[GG_FLAGS_TEXT_SIZE];
    gg_printf(stream, "%s",
              column->words ? gg_flag_names_from_mask(column->words, value, text)
                            : format_rounded(value, text));
}

static void print_worst_frames(FILE *stream, const struct gg_worst_frames *worst)
{
    fputs("\nSlowest frames\n      frame     at s        ms  limit  unusual (usual)\n", stream);
    for (size_t i = 0; i < GG_MIN(worst->count, MAX_WORST_FRAMES_SHOWN); i++) {
        const struct gg_worst_frame *frame = &worst->frames[i];
        const char *limit = gg_limit_names[frame->row->limit];
        gg_printf(stream, "  %9.0f %8.2f %9.2f  %-*s", frame->row->number, frame->row->time_s,
                  frame->row->frame_ms, frame->outlier_count ? 7 : 0, limit ? limit : "-");
        for (size_t k = 0; k < frame->outlier_count; k++) {
            const struct gg_outlier *outlier = &frame->outliers[k];
            gg_printf(stream, "%s%s ", k ? ", " : "", outlier->column->name);
            print_cell(stream, outlier->column, outlier->value);
            fputs(" (", stream);
            print_cell(stream, outlier->column, outlier->median);
            fputc(')', stream);
        }
        fputc('\n', stream);
    }
}

static void print_metrics(FILE *stream, const struct gg_run *run)
{
    bool has_heading = false;
    for (size_t i = 0; i < run->log->column_count; i++) {
        const struct gg_column_stats *column_stats = &run->column_stats[i];
        char min[GG_NUMBER_SIZE], mean[GG_NUMBER_SIZE], max[GG_NUMBER_SIZE];
        if (isnan(column_stats->mean))
            continue;
        if (!has_heading)
            gg_printf(stream, "\n%-*s %9s %9s %9s\n", NAME_WIDTH + 2, "Metrics", "min", "mean",
                      "max");
        has_heading = true;
        gg_printf(stream, "  %-*s %9s %9s %9s", NAME_WIDTH, run->log->columns[i].name,
                  format_rounded(column_stats->min, min), format_rounded(column_stats->mean, mean),
                  format_rounded(column_stats->max, max));
        if (column_stats->rows * 10 < run->log->row_count * 9)
            gg_printf(stream, "  in %zu of %zu rows", column_stats->rows, run->log->row_count);
        fputc('\n', stream);
    }
}

static const char *unavailable_reason(const struct gg_run *run, size_t column)
{
    if (run->column_stats[column].rows > 0)
        return NULL;
    const char *reason = gg_log_column_info(run->log, &run->log->columns[column], "reason");
    return reason ? reason : "empty in every row";
}

static bool have_same_reason(const struct gg_run *run, size_t column, size_t other)
{
    return unavailable_reason(run, other) &&
           strcmp(unavailable_reason(run, column), unavailable_reason(run, other)) == 0;
}

/* Lists the empty columns, grouped by the reason why they are empty. */
static void print_unavailable(FILE *stream, const struct gg_run *run)
{
    const struct gg_log *log = run->log;
    const char *heading = "\nUnavailable\n";
    for (size_t i = 0; i < log->column_count; i++) {
        bool skip = !unavailable_reason(run, i);
        for (size_t earlier = 0; !skip && earlier < i; earlier++)
            skip = have_same_reason(run, i, earlier);
        if (skip)
            continue;
        fputs(heading, stream);
        gg_printf(stream, "  %s", log->columns[i].name);
        heading = "";
        for (size_t later = i + 1; later < log->column_count; later++) {
            if (have_same_reason(run, i, later))
                gg_printf(stream, ", %s", log->columns[later].name);
        }
        gg_printf(stream, "\n    %s", unavailable_reason(run, i));
        const char *fix = gg_log_column_info(log, &log->columns[i], "fix");
        if (fix)
            gg_printf(stream, "\n    fix: %s", fix);
        fputc('\n', stream);
    }
}

static void print_change(FILE *stream, const struct gg_report *report, const struct gg_run *run,
                         enum gg_stat stat)
{
    const struct gg_stat_info *info = &gg_stat_infos[stat];
    struct gg_stat_change change = gg_report_change(report, run, stat);
    const double values[] = {change.baseline, run->stats.of[stat]};
    if (isnan(values[0]) && isnan(values[1]))
        return;
    gg_printf(stream, "  %-*s %-4s", NAME_WIDTH - 5, info->label, info->unit);
    if (!gg_report_is_comparable(report, run, info->name)) {
        gg_printf(stream, "%s\n", not_compared);
        return;
    }
    for (size_t i = 0; i < GG_COUNT(values); i++) {
        if (isnan(values[i]))
            gg_printf(stream, " %9s", "-");
        else
            gg_printf(stream, " %9.*f", info->decimals, values[i]);
    }
    if (strcmp(info->unit, "%") == 0 && !isnan(change.difference))
        gg_printf(stream, " %+5.1f pts", change.difference);
    else if (isfinite(change.percent))
        gg_printf(stream, " %+8.1f%%", change.percent);
    else if (change.verdict != GG_VERDICT_NONE)
        gg_printf(stream, " %9s", "");
    if (change.verdict != GG_VERDICT_NONE)
        gg_printf(stream, "  %s", gg_verdict_name(change.verdict));
    if (change.noise > 0)
        gg_printf(stream, " (%s+-%.*f)", change.verdict == GG_VERDICT_NOISE ? "" : "noise ",
                  info->decimals, change.noise);
    fputc('\n', stream);
}

static void print_comparison(FILE *stream, const struct gg_report *report, const struct gg_run *run)
{
    gg_printf(stream, "\n%s against ", run->name);
    if (report->baseline_count == 1)
        gg_printf(stream, "%s", report->runs[0].name);
    else
        gg_printf(stream, "the mean of %zu baselines", report->baseline_count);
    gg_printf(stream, "\n  %*s %9s %9s %9s\n", NAME_WIDTH, "", "baseline", "this run", "change");
    for (enum gg_stat stat = 0; stat < GG_STAT_COUNT; stat++)
        print_change(stream, report, run, stat);

    for (size_t i = 0; i < run->log->column_count; i++) {
        double baseline = 0;
        for (size_t k = 0; k < report->baseline_count; k++) {
            const struct gg_column_stats *column_stats =
                gg_run_column_stats(&report->runs[k], run->log->columns[i].name);
            baseline += column_stats ? column_stats->mean / (double)report->baseline_count : NAN;
        }
        char before[GG_NUMBER_SIZE], after[GG_NUMBER_SIZE];
        if (isnan(baseline + run->column_stats[i].mean))
            continue;
        if (!gg_report_is_comparable(report, run, run->log->columns[i].name))
            gg_printf(stream, "  %-*s%s\n", NAME_WIDTH, run->log->columns[i].name, not_compared);
        else
            gg_printf(stream, "  %-*s %9s %9s\n", NAME_WIDTH, run->log->columns[i].name,
                      format_rounded(baseline, before),
                      format_rounded(run->column_stats[i].mean, after));
    }
}

void gg_print_budget(FILE *stream, json_t *result)
{
    gg_printf(stream, "budget %s for ", json_string_value(json_object_get(result, "outcome")));
    gg_printf(stream, "%s", json_string_value(json_object_get(result, "run")));
    gg_printf(stream, ": fail if %s", json_string_value(json_object_get(result, "fail_if")));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(result, "values"), name, value) {
        char text[GG_NUMBER_SIZE];
        gg_printf(stream, "; %s is %s", name,
                  json_is_number(value)
                      ? gg_format_number(json_number_value(value), text, sizeof text)
                      : "unknown");
    }
    size_t index;
    json_array_foreach (json_object_get(result, "within_noise"), index, value)
        gg_printf(stream, "; the change in %s is within noise", json_string_value(value));
    fputc('\n', stream);
}

void gg_report_print(const struct gg_report *report, FILE *stream)
{
    for (size_t i = 0; i < report->run_count; i++) {
        print_title(stream, &report->runs[i]);
        if (report->run_count > 1)
            print_busiest_threads(stream, &report->runs[i].busiest);
    }
    if (report->run_count == 1) {
        print_pacing(stream, report->runs);
        print_worst_frames(stream, &report->runs->worst);
        print_metrics(stream, report->runs);
        print_unavailable(stream, report->runs);
        return;
    }
    for (size_t i = report->baseline_count; i < report->run_count; i++)
        print_comparison(stream, report, &report->runs[i]);
    fputs(
        "\nLows are the slowest frames, divided by their time. Columns are given by their means.\n",
        stream);
}

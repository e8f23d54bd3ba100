#include "common/stats/print.h"
#include "common/tool/terminal.h"
#include "report/print/comparison.h"
#include "report/read/ending.h"

#include <math.h>
#include <string.h>

#define MAX_WORST_FRAMES_SHOWN 5
#define MAX_THREADS_SHOWN 3
#define NAME_WIDTH 24
#define LINE_WIDTH 100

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
    json_t *ending = gg_log_describe_ending(run->log);
    if (json_is_string(ending))
        gg_printf(stream, "  The game %s.\n", json_string_value(ending));
    json_decref(ending);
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
    if (run->log->averaged) {
        gg_printf(stream, "  Lows         unknown: %s\n",
                  gg_run_unknown_reason(run, GG_LOW_1PCT_FPS));
        gg_print_limits_and_power(stream, &run->stats, &run->totals, gg_run_throttle_names(run));
        return;
    }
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
    if (run->log->has_causes)
        gg_print_lost_time(stream, &run->totals);
    gg_print_display(stream, &run->stats, &run->totals);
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
                            : gg_format_rounded(value, text));
}

static void print_outliers(FILE *stream, const struct gg_worst_frame *frame)
{
    for (size_t i = 0; i < frame->outlier_count; i++) {
        const struct gg_outlier *outlier = &frame->outliers[i];
        gg_printf(stream, "%s%s ", i ? ", " : "", outlier->column->name);
        print_cell(stream, outlier->column, outlier->value);
        fputs(" (", stream);
        print_cell(stream, outlier->column, outlier->median);
        fputc(')', stream);
    }
}

static void print_frames_by_limit(FILE *stream, const struct gg_worst_frame *frames, size_t count)
{
    fputs("      frame     at s        ms  limit  unusual (usual)\n", stream);
    for (const struct gg_worst_frame *frame = frames; frame < frames + count; frame++) {
        const char *limit = gg_limit_names[frame->row->limit];
        gg_printf(stream, "  %9.0f %8.2f %9.2f  %-*s", frame->row->number, frame->row->time_s,
                  frame->row->frame_ms, frame->outlier_count ? 7 : 0, limit ? limit : "-");
        print_outliers(stream, frame);
        fputc('\n', stream);
    }
}

static void print_frames_by_cause(FILE *stream, const struct gg_run *run, size_t count)
{
    const struct gg_worst_frame *frames = run->worst.frames;
    struct gg_slow_frame lines[MAX_WORST_FRAMES_SHOWN];
    static const char *const no_stutter[] = {
        [GG_LIMIT_UNKNOWN] = "not counted as a stutter",
        [GG_LIMIT_CPU] = "CPU-limited, and not counted as a stutter",
        [GG_LIMIT_GPU] = "GPU-limited, and not counted as a stutter",
        [GG_LIMIT_WAIT] = "waiting, and not counted as a stutter"};
    for (size_t i = 0; i < count; i++) {
        const struct gg_row *row = frames[i].row;
        lines[i] = (struct gg_slow_frame){row->number, row->frame_ms, row->cause,
                                          row->cause ? gg_log_evidence(run->log, row)
                                                     : no_stutter[row->limit]};
    }
    for (size_t i = 0; i < count; i++) {
        fputs("  ", stream);
        gg_print_slow_frame(stream, lines, count, i);
        if (frames[i].outlier_count)
            fputs("\n      unusual (usual): ", stream);
        print_outliers(stream, &frames[i]);
        fputc('\n', stream);
    }
}

static void print_worst_frames(FILE *stream, const struct gg_run *run)
{
    const size_t count = GG_MIN(run->worst.count, MAX_WORST_FRAMES_SHOWN);
    if (count == 0)
        return;
    bool has_cause = false;
    for (size_t i = 0; i < count; i++)
        has_cause |= run->worst.frames[i].row->cause != GG_CAUSE_NONE;
    fputs("\nSlowest frames\n", stream);
    if (has_cause)
        print_frames_by_cause(stream, run, count);
    else
        print_frames_by_limit(stream, run->worst.frames, count);
}

/* Ingredients are 0 in most frames, so only their peaks are worth the room. */
static void print_ingredients(FILE *stream, const struct gg_run *run)
{
    size_t width = 0;
    for (size_t i = 0; i < run->log->column_count; i++) {
        const struct gg_column *column = &run->log->columns[i];
        if (column->kind != GG_INGREDIENT_COLUMN || !(run->column_stats[i].max > 0))
            continue;
        char max[GG_NUMBER_SIZE];
        gg_format_rounded(run->column_stats[i].max, max);
        const size_t length = strlen(", ") + strlen(column->name) + 1 + strlen(max);
        const bool wraps = width + length >= LINE_WIDTH;
        fprintf(stream, "%s%s %s",
                width == 0 ? "\nThe most in one frame\n  "
                : wraps    ? ",\n  "
                           : ", ",
                column->name, max);
        width = wraps ? length : width + length;
    }
    if (width > 0)
        fputc('\n', stream);
}

static void print_metrics(FILE *stream, const struct gg_run *run)
{
    const struct gg_column *dropped = gg_run_stat_column(run, GG_DROPPED_FRAMES);
    bool has_heading = false;
    for (size_t i = 0; i < run->log->column_count; i++) {
        const struct gg_column *column = &run->log->columns[i];
        const struct gg_column_stats *column_stats = &run->column_stats[i];
        char min[GG_NUMBER_SIZE], mean[GG_NUMBER_SIZE], max[GG_NUMBER_SIZE];
        if (isnan(column_stats->mean) || column->kind == GG_INGREDIENT_COLUMN || column == dropped)
            continue;
        if (!has_heading)
            gg_printf(stream, "\n%-*s %9s %9s %9s\n", NAME_WIDTH + 2, "Metrics", "min", "mean",
                      "max");
        has_heading = true;
        gg_printf(stream, "  %-*s %9s %9s %9s", NAME_WIDTH, column->name,
                  gg_format_rounded(column_stats->min, min),
                  gg_format_rounded(column_stats->mean, mean),
                  gg_format_rounded(column_stats->max, max));
        if (column->is_signed_error)
            fputs("  absolute", stream);
        if (column_stats->rows * 10 < run->log->row_count * 9)
            gg_printf(stream, "  in %zu of %zu rows", column_stats->rows, run->log->row_count);
        fputc('\n', stream);
    }
}

static const char *unavailable_reason(const struct gg_run *run, size_t column)
{
    return run->column_stats[column].rows > 0
               ? NULL
               : gg_run_missing_column_reason(run, run->log->columns[column].name);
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

static void print_comparison(FILE *stream, const struct gg_report *report,
                             struct gg_run_group candidates)
{
    g_autofree char *title = gg_comparison_title(report, candidates);
    g_autoptr(GArray) rows = gg_comparison_rows(report, candidates);
    gg_printf(stream, "\n%s\n  %*s %9s %9s %9s\n", title, NAME_WIDTH, "", "baseline",
              candidates.count > 1 ? "repeats" : "this run", "change");
    for (guint i = 0; i < rows->len; i++) {
        const struct gg_comparison_row *row = &g_array_index(rows, struct gg_comparison_row, i);
        if (*row->unit)
            gg_printf(stream, "  %-*s %-4s", NAME_WIDTH - 5, row->label, row->unit);
        else
            gg_printf(stream, "  %-*s", NAME_WIDTH, row->label);
        if (!row->is_comparable) {
            fputs(" " GG_NOT_COMPARED "\n", stream);
            continue;
        }
        gg_printf(stream, " %9s %9s", row->baseline, row->value);
        if (*row->change || *row->verdict)
            gg_printf(stream, " %9s%s%s", row->change, *row->verdict ? "  " : "", row->verdict);
        fputc('\n', stream);
    }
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
        print_worst_frames(stream, report->runs);
        print_metrics(stream, report->runs);
        print_ingredients(stream, report->runs);
        print_unavailable(stream, report->runs);
        return;
    }
    for (size_t i = 0; i < report->candidate_count; i++)
        print_comparison(stream, report, report->candidates[i]);
    fputs(
        "\nLows are the slowest frames, divided by their time. Columns are given by their means.\n",
        stream);
}

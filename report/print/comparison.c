#include "report/print/comparison.h"

#include "common/tool/terminal.h"

#include <math.h>
#include <string.h>

const char *gg_format_rounded(double number, char text[GG_NUMBER_SIZE])
{
    const double power =
        fabs(number) >= 1000 || number == 0 ? 1 : pow(10, 3 - floor(log10(fabs(number))));
    if (isnan(number))
        g_strlcpy(text, "-", GG_NUMBER_SIZE);
    else
        gg_format_number(round(number * power) / power, text, GG_NUMBER_SIZE);
    return text;
}

const char *gg_format_figure(enum gg_stat stat, double number, char text[GG_NUMBER_SIZE])
{
    if (isnan(number))
        g_strlcpy(text, "-", GG_NUMBER_SIZE);
    else
        snprintf(text, GG_NUMBER_SIZE, "%.*f", gg_stat_infos[stat].decimals, number);
    return text;
}

static void add_figure(GArray *rows, const struct gg_report *report, struct gg_run_group candidates,
                       enum gg_stat stat)
{
    const struct gg_stat_info *info = &gg_stat_infos[stat];
    const struct gg_measure measure = gg_figure_measure(stat);
    const struct gg_change change = gg_report_change(report, candidates, &measure);
    if (isnan(change.baseline) && isnan(change.value))
        return;
    struct gg_comparison_row row = {
        .unit = info->unit,
        .is_comparable = gg_report_is_comparable(report, candidates.runs[0], info->name)};
    g_strlcpy(row.label, info->label, sizeof row.label);
    gg_format_figure(stat, change.baseline, row.baseline);
    gg_format_figure(stat, change.value, row.value);
    if (strcmp(info->unit, "%") == 0 && !isnan(change.difference))
        snprintf(row.change, sizeof row.change, "%+.1f pts", change.difference);
    else if (isfinite(change.percent))
        snprintf(row.change, sizeof row.change, "%+.1f%%", change.percent);
    char noise[GG_NUMBER_SIZE];
    if (change.noise > 0)
        snprintf(row.verdict, sizeof row.verdict, "%s (%s+-%s)", gg_verdict_name(change.verdict),
                 change.verdict == GG_VERDICT_NOISE ? "" : "noise ",
                 gg_format_figure(stat, change.noise, noise));
    else if (change.verdict != GG_VERDICT_NONE)
        g_strlcpy(row.verdict, gg_verdict_name(change.verdict), sizeof row.verdict);
    g_array_append_val(rows, row);
}

static double mean_lost_time(struct gg_run_group group, enum gg_cause cause)
{
    double sum = 0;
    for (size_t i = 0; i < group.count; i++)
        sum += group.runs[i]->log->has_causes ? group.runs[i]->totals.lost_ms_by_cause[cause] : NAN;
    return sum / (double)group.count;
}

static void add_lost_time(GArray *rows, const struct gg_report *report,
                          struct gg_run_group candidates, enum gg_cause cause)
{
    const double baseline = mean_lost_time(report->baselines, cause);
    const double value = mean_lost_time(candidates, cause);
    if (!(baseline > 0 || value > 0))
        return;
    struct gg_comparison_row row = {.unit = "ms", .is_comparable = true};
    snprintf(row.label, sizeof row.label, "Lost: %s", gg_cause_name(cause));
    gg_format_rounded(baseline, row.baseline);
    gg_format_rounded(value, row.value);
    g_array_append_val(rows, row);
}

static double mean_of_column(struct gg_run_group group, const char *name)
{
    double sum = 0;
    for (size_t i = 0; i < group.count; i++) {
        const struct gg_column_stats *stats = gg_run_column_stats(group.runs[i], name);
        sum += stats ? stats->mean : NAN;
    }
    return sum / (double)group.count;
}

static void add_column(GArray *rows, const struct gg_report *report, struct gg_run_group candidates,
                       const char *name)
{
    const double baseline = mean_of_column(report->baselines, name);
    const double value = mean_of_column(candidates, name);
    if (isnan(baseline + value))
        return;
    struct gg_comparison_row row = {
        .unit = "", .is_comparable = gg_report_is_comparable(report, candidates.runs[0], name)};
    g_strlcpy(row.label, name, sizeof row.label);
    gg_format_rounded(baseline, row.baseline);
    gg_format_rounded(value, row.value);
    g_array_append_val(rows, row);
}

GArray *gg_comparison_rows(const struct gg_report *report, struct gg_run_group candidates)
{
    GArray *rows = g_array_new(false, false, sizeof(struct gg_comparison_row));
    for (enum gg_stat stat = 0; stat < GG_STAT_COUNT; stat++)
        add_figure(rows, report, candidates, stat);
    for (enum gg_cause cause = 0; cause < GG_CAUSE_COUNT; cause++)
        add_lost_time(rows, report, candidates, cause);
    const struct gg_log *log = candidates.runs[0]->log;
    for (size_t i = 0; i < log->column_count; i++) {
        if (log->columns[i].kind == GG_PLAIN_COLUMN)
            add_column(rows, report, candidates, log->columns[i].name);
    }
    return rows;
}

char *gg_comparison_title(const struct gg_report *report, struct gg_run_group candidates)
{
    GString *title = g_string_new(candidates.count > 1 ? "The mean of " : "");
    for (size_t i = 0; i < candidates.count; i++)
        g_string_append_printf(title, "%s%s", i ? ", " : "", candidates.runs[i]->name);
    if (report->baseline_count == 1)
        g_string_append_printf(title, " against %s", report->runs[0].name);
    else
        g_string_append_printf(title, " against the mean of %zu baselines", report->baseline_count);
    return g_string_free(title, false);
}

static const char *format_member(json_t *object, const char *key, char text[GG_NUMBER_SIZE])
{
    return gg_format_rounded(json_number_value(json_object_get(object, key)), text);
}

static void append_change(GString *details, const char *name, json_t *change)
{
    char before[GG_NUMBER_SIZE], after[GG_NUMBER_SIZE], noise[GG_NUMBER_SIZE];
    if (!json_is_number(json_object_get(change, "noise")))
        return;
    g_string_append_printf(details, "; the change in %s is %s (%s to %s", name,
                           json_string_value(json_object_get(change, "verdict")),
                           format_member(change, "baseline", before),
                           format_member(change, "value", after));
    const json_int_t runs = json_integer_value(json_object_get(change, "runs"));
    if (runs > 1)
        g_string_append_printf(details, " over %" JSON_INTEGER_FORMAT " repeats", runs);
    g_string_append_printf(details, ", noise +-%s)", format_member(change, "noise", noise));
}

char *gg_budget_details(json_t *result)
{
    GString *details = g_string_new("");
    const char *name;
    json_t *member;
    json_object_foreach (json_object_get(result, "values"), name, member) {
        char text[GG_NUMBER_SIZE];
        g_string_append_printf(details, "; %s is %s", name,
                               json_is_number(member)
                                   ? gg_format_number(json_number_value(member), text, sizeof text)
                                   : "unknown");
    }
    json_object_foreach (json_object_get(result, "changes"), name, member)
        append_change(details, name, member);
    const char *reason = json_string_value(json_object_get(result, "reason"));
    if (reason)
        g_string_append_printf(details, "; %s", reason);
    return g_string_free(details, false);
}

void gg_print_budget(FILE *stream, json_t *result)
{
    g_autofree char *details = gg_budget_details(result);
    gg_printf(stream, "budget %s for %s: fail if %s%s\n",
              json_string_value(json_object_get(result, "outcome")),
              json_string_value(json_object_get(result, "run")),
              json_string_value(json_object_get(result, "fail_if")), details);
}

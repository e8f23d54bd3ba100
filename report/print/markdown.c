#include "common/tool/terminal.h"
#include "report/print/ci.h"
#include "report/print/comparison.h"
#include "report/read/ending.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* An underscore inside a word is plain text already. */
static bool is_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    return strchr("\\`*[]|~$#", *at);
}

/* Prints text from a file or a user, so that it makes no markup, link or mention. */
static void print_text(FILE *stream, const char *untrusted)
{
    static const char *const entities[128] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['@'] = "@&#8288;" /* a word joiner */};
    g_autofree char *text = gg_replace_controls(g_utf8_make_valid(untrusted, -1), '?');
    for (const char *at = text; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte < GG_COUNT(entities) && entities[byte])
            fputs(entities[byte], stream);
        else
            fprintf(stream, "%s%c", is_markup(text, at) ? "\\" : "", byte);
    }
}

static const char *member(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static size_t count_outcome(const struct gg_report *report, const char *outcome)
{
    size_t count = 0, index;
    json_t *result;
    json_array_foreach (report->budgets, index, result)
        count += strcmp(member(result, "outcome"), outcome) == 0;
    return count;
}

static void print_heading(FILE *stream, const struct gg_report *report)
{
    static const char *const outcomes[] = {"failed", "unknown", "passed"};
    const char *separator = ": budgets ";
    fputs("## gpugauge", stream);
    for (size_t i = 0; i < GG_COUNT(outcomes); i++) {
        const size_t count = count_outcome(report, outcomes[i]);
        if (count == 0)
            continue;
        fprintf(stream, "%s%zu %s", separator, count, outcomes[i]);
        separator = ", ";
    }
    fputs("\n\n", stream);
}

static void print_budgets(FILE *stream, const struct gg_report *report)
{
    size_t index;
    json_t *result;
    json_array_foreach (report->budgets, index, result) {
        /* A formula that compiled has no backtick, but it may span lines. */
        g_autofree char *formula = gg_replace_controls(g_strdup(member(result, "fail_if")), ' ');
        g_autofree char *details = gg_budget_details(result);
        fprintf(stream, "- **%s** for ", member(result, "outcome"));
        print_text(stream, member(result, "run"));
        fprintf(stream, ": fail if `%s`", formula);
        print_text(stream, details);
        fputs(index + 1 < json_array_size(report->budgets) ? "\n" : "\n\n", stream);
    }
}

static void print_remarks(FILE *stream, const struct gg_run *run, const char *kind, json_t *remarks)
{
    size_t index;
    json_t *remark;
    json_array_foreach (remarks, index, remark) {
        fprintf(stream, "> **%s** on ", kind);
        print_text(stream, run->name);
        fputs(": ", stream);
        print_text(stream, json_string_value(remark));
        fputs("\n\n", stream);
    }
}

static void print_comparison(FILE *stream, const struct gg_report *report,
                             struct gg_run_group candidates)
{
    g_autofree char *title = gg_comparison_title(report, candidates);
    g_autoptr(GArray) rows = gg_comparison_rows(report, candidates);
    fputs("### ", stream);
    print_text(stream, title);
    fputs("\n\n| | Baseline | Now | Change | Verdict |\n|---|--:|--:|--:|---|\n", stream);
    for (guint i = 0; i < rows->len; i++) {
        const struct gg_comparison_row *row = &g_array_index(rows, struct gg_comparison_row, i);
        fputs("| ", stream);
        print_text(stream, row->label);
        if (*row->unit)
            fprintf(stream, " (%s)", row->unit);
        if (row->is_comparable)
            fprintf(stream, " | %s | %s | %s | %s |\n", row->baseline, row->value, row->change,
                    row->verdict);
        else
            fputs(" | | | | " GG_NOT_COMPARED " |\n", stream);
    }
    fputs("\nColumns are given by their means.\n\n", stream);
}

static void print_runs(FILE *stream, const struct gg_report *report)
{
    static const enum gg_stat shown[] = {GG_FRAMES, GG_DURATION_S, GG_AVG_FPS, GG_LOW_1PCT_FPS,
                                         GG_P99_MS, GG_MAX_MS,     GG_STUTTERS};
    fputs("### Runs\n\n| Log |", stream);
    for (size_t i = 0; i < GG_COUNT(shown); i++) {
        const struct gg_stat_info *info = &gg_stat_infos[shown[i]];
        fprintf(stream, *info->unit ? " %s (%s) |" : " %s%s |", info->label, info->unit);
    }
    fputs(" The game |\n|---|", stream);
    for (size_t i = 0; i < GG_COUNT(shown); i++)
        fputs("--:|", stream);
    fputs("---|\n", stream);
    for (const struct gg_run *run = report->runs; run < report->runs + report->run_count; run++) {
        fputs("| ", stream);
        print_text(stream, run->name);
        fputs(run->is_baseline ? " (baseline) |" : " |", stream);
        for (size_t i = 0; i < GG_COUNT(shown); i++) {
            char text[GG_NUMBER_SIZE];
            fprintf(stream, " %s |", gg_format_figure(shown[i], run->stats.of[shown[i]], text));
        }
        json_t *ending = gg_log_describe_ending(run->log);
        fprintf(stream, " %s |\n", json_is_string(ending) ? json_string_value(ending) : "-");
        json_decref(ending);
    }
}

static void print_causes(FILE *stream, const struct gg_run *run)
{
    const struct gg_cause_ranking ranking = gg_rank_causes(&run->totals);
    if (!run->log->has_causes || ranking.count == 0)
        return;
    fputs("\n### Stutters in ", stream);
    print_text(stream, run->name);
    fputs("\n\n| Cause | Stutters | Lost (ms) | The slowest |\n|---|--:|--:|---|\n", stream);
    for (size_t i = 0; i < ranking.count; i++) {
        const enum gg_cause cause = ranking.causes[i];
        const struct gg_row *slowest = run->slowest_by_cause[cause];
        const char *evidence = gg_log_evidence(run->log, slowest);
        fprintf(stream, "| %s | %" PRIu64 " | %.0f | frame %.0f, %.0f ms%s", gg_cause_name(cause),
                run->totals.stutters_by_cause[cause], run->totals.lost_ms_by_cause[cause],
                slowest->number, slowest->frame_ms, evidence ? ": " : "");
        print_text(stream, evidence ? evidence : "");
        fputs(" |\n", stream);
    }
}

void gg_report_print_markdown(const struct gg_report *report, FILE *stream)
{
    print_heading(stream, report);
    print_budgets(stream, report);
    for (const struct gg_run *run = report->runs; run < report->runs + report->run_count; run++) {
        json_t *notes = gg_run_notes(run);
        print_remarks(stream, run, "Warning", run->log->warnings);
        print_remarks(stream, run, "Note", notes);
        json_decref(notes);
    }
    for (size_t i = 0; report->baseline_count > 0 && i < report->candidate_count; i++)
        print_comparison(stream, report, report->candidates[i]);
    print_runs(stream, report);
    for (size_t i = report->baseline_count; i < report->run_count; i++)
        print_causes(stream, &report->runs[i]);
}

void gg_print_markdown_error(const char *error, FILE *stream)
{
    fputs("## gpugauge: no report\n\n", stream);
    print_text(stream, error);
    fputc('\n', stream);
}

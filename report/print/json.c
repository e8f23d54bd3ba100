#include "common/tool/json.h"
#include "common/tool/formats.h"
#include "report/analyse/report.h"
#include "report/read/ending.h"

#include <math.h>

static json_t *lows_json(const struct gg_frame_stats *stats)
{
    json_t *lows = json_object();
    for (size_t i = 0; i < GG_LOW_RULE_COUNT; i++)
        json_object_set_new(lows, gg_low_rules[i].name,
                            json_pack("{sosossss}", "low_1pct_fps",
                                      gg_json_number(stats->low_1pct_fps[i]), "low_0_1pct_fps",
                                      gg_json_number(stats->low_01pct_fps[i]), "meaning",
                                      gg_low_rules[i].meaning, "used_by", gg_low_rules[i].used_by));
    return lows;
}

static json_t *throttling_json(const struct gg_run *run)
{
    if (isnan(run->stats.of[GG_THROTTLED_S]))
        return json_null();
    const struct gg_flag_names *words = gg_run_throttle_names(run);
    json_t *seconds = json_object();
    for (size_t i = 0; i < words->count; i++)
        json_object_set_new(seconds, words->names[i],
                            gg_json_number(run->totals.throttled_for_ms[i] / 1000));
    return seconds;
}

static json_t *cell_json(const struct gg_column *column, double value)
{
    char text[GG_FLAGS_TEXT_SIZE];
    return column->words ? gg_json_text(gg_flag_names_from_mask(column->words, value, text))
                         : gg_json_number(value);
}

static json_t *worst_json(const struct gg_run *run)
{
    const struct gg_worst_frames *worst = &run->worst;
    json_t *frames = json_array();
    for (const struct gg_worst_frame *frame = worst->frames; frame < worst->frames + worst->count;
         frame++) {
        json_t *unusual = json_array();
        for (const struct gg_outlier *outlier = frame->outliers;
             outlier < frame->outliers + frame->outlier_count; outlier++)
            json_array_append_new(unusual,
                                  json_pack("{sssoso}", "metric", outlier->column->name, "value",
                                            cell_json(outlier->column, outlier->value), "usual",
                                            cell_json(outlier->column, outlier->median)));
        const struct gg_row *row = frame->row;
        json_array_append_new(
            frames,
            json_pack("{sososososososs?so}", "frame", gg_json_number(row->number), "time_s",
                      gg_json_number(row->time_s), "frame_ms", gg_json_number(row->frame_ms),
                      "limit", gg_json_text(gg_limit_names[row->limit]), "cpu_thread",
                      gg_json_text(gg_log_thread_name(run->log, row->thread)), "cause",
                      gg_json_text(row->cause ? gg_cause_name(row->cause) : NULL), "evidence",
                      gg_log_evidence(run->log, row), "unusual", unusual));
    }
    return frames;
}

static json_t *causes_json(const struct gg_run *run)
{
    if (!run->log->has_causes)
        return json_null();
    const struct gg_cause_ranking ranking = gg_rank_causes(&run->totals);
    json_t *causes = json_object();
    for (size_t i = 0; i < ranking.count; i++) {
        const enum gg_cause cause = ranking.causes[i];
        json_object_set_new(causes, gg_cause_name(cause),
                            json_pack("{sIso}", "stutters",
                                      (json_int_t)run->totals.stutters_by_cause[cause], "lost_ms",
                                      gg_json_number(run->totals.lost_ms_by_cause[cause])));
    }
    return causes;
}

static json_t *threads_json(const struct gg_busiest_threads *busiest)
{
    json_t *threads = json_array();
    for (const struct gg_thread_share *thread = busiest->threads;
         thread < busiest->threads + busiest->count; thread++)
        json_array_append_new(threads, json_pack("{sssIso}", "name", thread->name, "frames",
                                                 (json_int_t)thread->frames, "share_pct",
                                                 gg_json_number(thread->pct)));
    return threads;
}

/* Only gpugauge logs of version 2 and later have frame flags; other logs get null. */
static void add_flags(json_t *object, const struct gg_log *log)
{
    const bool known = log->cpu_meaning == GG_CPU_BUSIEST_THREAD;
    json_object_set_new(object, "slowed_frames",
                        gg_json_number(known ? (double)log->slowed_rows : NAN));
    json_object_set_new(object, "overridden_frames",
                        gg_json_number(known ? (double)log->overridden_rows : NAN));
    json_object_set_new(object, "frame_generation",
                        known ? json_boolean(gg_log_has_frame_generation(log)) : json_null());
}

static json_t *not_compared_json(const struct gg_report *report, const struct gg_run *run)
{
    json_t *names = json_array();
    for (size_t i = 0; !run->is_baseline && i < GG_STAT_COUNT + run->log->column_count; i++) {
        const char *name =
            i < GG_STAT_COUNT ? gg_stat_infos[i].name : run->log->columns[i - GG_STAT_COUNT].name;
        if (!gg_report_is_comparable(report, run, name))
            json_array_append_new(names, json_string(name));
    }
    return names;
}

static void add_columns(json_t *object, const struct gg_run *run)
{
    json_t *metrics = json_object(), *unavailable = json_object();
    for (size_t i = 0; i < run->log->column_count; i++) {
        const struct gg_column *column = &run->log->columns[i];
        const struct gg_column_stats *column_stats = &run->column_stats[i];
        if (column_stats->rows == 0)
            json_object_set_new(unavailable, column->name,
                                json_pack("{ss?ss?}", "reason",
                                          gg_log_column_info(run->log, column, "reason"), "fix",
                                          gg_log_column_info(run->log, column, "fix")));
        else if (!column->words)
            json_object_set_new(metrics, column->name,
                                json_pack("{sosososIss?}", "min", gg_json_number(column_stats->min),
                                          "mean", gg_json_number(column_stats->mean), "max",
                                          gg_json_number(column_stats->max), "rows",
                                          (json_int_t)column_stats->rows, "method",
                                          gg_log_column_info(run->log, column, "method")));
    }
    json_object_set_new(object, "metrics", metrics);
    json_object_set_new(object, "unavailable", unavailable);
}

static json_t *changes_json(const struct gg_report *report, struct gg_run_group candidates)
{
    if (candidates.runs[0]->is_baseline || report->baseline_count == 0)
        return json_null();
    json_t *changes = json_object();
    for (enum gg_stat stat = 0; stat < GG_STAT_COUNT; stat++) {
        const struct gg_measure measure = gg_figure_measure(stat);
        const struct gg_change change = gg_report_change(report, candidates, &measure);
        json_object_set_new(changes, measure.name, gg_change_json(&change));
    }
    return changes;
}

static json_t *unknown_json(const struct gg_run *run)
{
    json_t *reasons = json_object();
    for (enum gg_stat stat = 0; stat < GG_STAT_COUNT; stat++) {
        if (isnan(run->stats.of[stat]))
            json_object_set_new(reasons, gg_stat_infos[stat].name,
                                gg_json_text(gg_run_unknown_reason(run, stat)));
    }
    return reasons;
}

static json_t *span_json(struct gg_span span)
{
    return gg_span_is_whole(span) ? json_null()
                                  : json_pack("{soso}", "from_s", gg_json_number(span.from_s),
                                              "to_s", gg_json_number(span.to_s));
}

static json_t *repeats_json(const struct gg_report *report)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < report->candidate_count; i++) {
        const struct gg_run_group group = report->candidates[i];
        if (group.count < 2)
            continue;
        json_t *names = json_array();
        for (size_t k = 0; k < group.count; k++)
            json_array_append_new(names, gg_json_text(group.runs[k]->name));
        json_array_append_new(
            groups, json_pack("{soso}", "runs", names, "changes", changes_json(report, group)));
    }
    return groups;
}

static json_t *run_json(const struct gg_report *report, struct gg_run *run)
{
    const struct gg_log *log = run->log;
    json_t *object =
        json_pack("{sosossss?sbsbsO}", "name", gg_json_text(run->name), "path",
                  gg_json_text(log->path), "format", log->format, "program",
                  json_string_value(json_object_get(log->description, "program")), "baseline",
                  run->is_baseline, "sampled", log->sampled, "warnings", log->warnings);
    for (size_t i = 0; i < GG_STAT_COUNT; i++)
        json_object_set_new(object, gg_stat_infos[i].name, gg_json_number(run->stats.of[i]));
    json_object_set_new(object, "unknown", unknown_json(run));
    json_object_set_new(object, "span", span_json(run->span));
    json_object_set_new(object, "ending", gg_log_describe_ending(log));
    json_object_set(object, "faults", log->faults);
    json_object_set_new(object, "timed_frames", json_integer((json_int_t)run->totals.timed_frames));
    json_object_set_new(object, "notes", gg_run_notes(run));
    json_object_set_new(object, "translator", gg_json_text(gg_log_translator(log)));
    add_flags(object, log);
    json_object_set_new(object, "cpu_threads", threads_json(&run->busiest));
    json_object_set_new(object, "low_rule", json_string(gg_low_rules[GG_LOW_MEAN_TIME].name));
    json_object_set_new(object, "lows", lows_json(&run->stats));
    json_object_set_new(object, "throttled_by_s", throttling_json(run));
    json_object_set_new(object, "causes", causes_json(run));
    json_object_set_new(object, "worst_frames", worst_json(run));
    add_columns(object, run);
    json_object_set_new(object, "changes", changes_json(report, (struct gg_run_group){&run, 1}));
    json_object_set_new(object, "not_compared", not_compared_json(report, run));
    json_object_set(object, "description", log->description);
    return object;
}

json_t *gg_report_json(const struct gg_report *report)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < report->run_count; i++)
        json_array_append_new(runs, run_json(report, &report->runs[i]));
    return json_pack("{sssisososO}", "format", GG_REPORT_FORMAT, "version", GG_REPORT_VERSION,
                     "runs", runs, "repeats", repeats_json(report), "budgets", report->budgets);
}

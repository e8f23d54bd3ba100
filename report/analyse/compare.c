#include "report/analyse/report.h"

#include <math.h>
#include <string.h>

/* Student's t for 95% and nine degrees of freedom. */
#define CONFIDENCE_FACTOR 2.262
_Static_assert(GG_RUN_PARTS == 10, "the factor follows from the number of parts");
/* One run cannot show how far the next would differ, and no two agree more closely than this. */
#define MIN_NOISE_SHARE 0.005

const char *gg_verdict_name(enum gg_comparison_verdict verdict)
{
    static const char *const names[] = {
        [GG_VERDICT_TOO_SHORT] = "too short to tell",
        [GG_VERDICT_NOISE] = "within noise",
        [GG_VERDICT_BETTER] = "better",
        [GG_VERDICT_WORSE] = "worse",
    };
    return names[verdict];
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void gg_report_name_runs(struct gg_report *report)
{
    for (size_t i = 0; i < report->run_count; i++) {
        struct gg_run *run = &report->runs[i];
        run->name = file_name(run->log->path);
        for (size_t other = 0; other < report->run_count; other++) {
            if (other != i && strcmp(run->name, file_name(report->runs[other].log->path)) == 0)
                run->name = run->log->path;
        }
    }
}

static enum gg_cpu_meaning cpu_meaning_of(const struct gg_run *run)
{
    const bool has_limits = run->tally.limited[GG_LIMIT_UNKNOWN] < run->tally.timed_frames;
    return has_limits || gg_log_column(run->log, "cpu_busy_ms") ? run->log->cpu_meaning
                                                                : GG_CPU_NOT_LOGGED;
}

static const struct gg_run *baseline_of_other_meaning(const struct gg_report *report,
                                                      const struct gg_run *run)
{
    const enum gg_cpu_meaning own = cpu_meaning_of(run);
    for (size_t i = 0; own != GG_CPU_NOT_LOGGED && i < report->baseline_count; i++) {
        const enum gg_cpu_meaning other = cpu_meaning_of(&report->runs[i]);
        if (other != GG_CPU_NOT_LOGGED && other != own)
            return &report->runs[i];
    }
    return NULL;
}

/* Version 1 counted transfer and video queues as GPU time, which could hide a regression. */
static bool mixes_log_versions(const struct gg_report *report, const struct gg_run *run)
{
    const struct gg_run *other = baseline_of_other_meaning(report, run);
    return other && cpu_meaning_of(run) != GG_CPU_PRESENTMON &&
           cpu_meaning_of(other) != GG_CPU_PRESENTMON;
}

bool gg_report_compares(const struct gg_report *report, const struct gg_run *run, const char *name)
{
    static const char *const follow_cpu_time[] = {"cpu_busy_ms", "gpu_limited_pct",
                                                  "cpu_limited_pct", "waiting_pct"};
    for (size_t i = 0; i < GG_COUNT(follow_cpu_time); i++) {
        if (strcmp(name, follow_cpu_time[i]) == 0)
            return !baseline_of_other_meaning(report, run);
    }
    const bool is_gpu_time = strcmp(name, "gpu_busy_ms") == 0 || strcmp(name, "gpu_span_ms") == 0;
    return !(is_gpu_time && mixes_log_versions(report, run));
}

static void warn_of_meaning(const struct gg_report *report, struct gg_run *run)
{
    static const char *const meanings[] = {
        [GG_CPU_PRESENTING_THREAD] =
            "the presenting thread's time outside API waits (log version 1)",
        [GG_CPU_BUSIEST_THREAD] = "the busiest thread's time on a CPU (log version 2)",
        [GG_CPU_PRESENTMON] = "all time outside Present (PresentMon)",
    };
    const struct gg_run *other = baseline_of_other_meaning(report, run);
    if (other)
        gg_log_warn(run->log,
                    "cpu_busy_ms and the limit shares are not compared: CPU time is %s here, and "
                    "%s in %s",
                    meanings[cpu_meaning_of(run)], meanings[cpu_meaning_of(other)], other->name);
    if (mixes_log_versions(report, run))
        gg_log_warn(run->log, "GPU times are not compared either: version 1 counts copies in them");
}

static void warn_of_generation(const struct gg_report *report, struct gg_run *run)
{
    const bool generates = gg_log_has_frame_generation(run->log);
    for (const struct gg_run *base = report->runs; base < report->runs + report->baseline_count;
         base++) {
        if (gg_log_has_frame_generation(base->log) == generates)
            continue;
        gg_log_warn(run->log,
                    "%s has generated frames and %s shows none, so their frame rates do not "
                    "measure the same work",
                    (generates ? run : base)->name, (generates ? base : run)->name);
        return;
    }
}

void gg_report_warn_of_differences(const struct gg_report *report, struct gg_run *run)
{
    warn_of_meaning(report, run);
    warn_of_generation(report, run);
}

/* The jackknife: how much the difference moves when the same tenth is left out of every run. A
 * scene that is heavy in all runs thus cancels, and a lone spike in one does not. */
static double noise_within_runs(const struct gg_report *report, const struct gg_run *run,
                                enum gg_figure figure)
{
    double differences[GG_RUN_PARTS], mean = 0, squares = 0;
    for (size_t part = 0; part < GG_RUN_PARTS; part++) {
        differences[part] = run->has_parts ? run->without_part[part].of[figure] : NAN;
        for (const struct gg_run *base = report->runs; base < report->runs + report->baseline_count;
             base++)
            differences[part] -= base->has_parts ? base->without_part[part].of[figure] /
                                                       (double)report->baseline_count
                                                 : NAN;
        mean += differences[part] / GG_RUN_PARTS;
    }
    for (size_t part = 0; part < GG_RUN_PARTS; part++)
        squares += (differences[part] - mean) * (differences[part] - mean);
    return CONFIDENCE_FACTOR * sqrt(squares * (GG_RUN_PARTS - 1) / GG_RUN_PARTS);
}

struct gg_stat_change gg_report_change(const struct gg_report *report, const struct gg_run *run,
                                       enum gg_figure figure)
{
    double sum = 0, lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < report->baseline_count; i++) {
        double value = report->runs[i].figures.of[figure];
        sum += value;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    struct gg_stat_change change = {.baseline = sum / (double)report->baseline_count, .noise = NAN};
    if (!gg_report_compares(report, run, gg_figure_kinds[figure].name))
        change.baseline = NAN;
    change.difference = run->figures.of[figure] - change.baseline;
    change.percent = change.difference == 0 ? 0 : 100 * change.difference / fabs(change.baseline);
    int better = gg_figure_kinds[figure].better;
    if (better == 0 || isnan(change.difference))
        return change;

    double within = noise_within_runs(report, run, figure);
    if (isnan(within)) {
        change.verdict = GG_VERDICT_TOO_SHORT;
        return change;
    }
    change.noise = fmax(fmax(within, highest - lowest), MIN_NOISE_SHARE * fabs(change.baseline));
    if (fabs(change.difference) <= change.noise)
        change.verdict = GG_VERDICT_NOISE;
    else
        change.verdict = change.difference * better > 0 ? GG_VERDICT_BETTER : GG_VERDICT_WORSE;
    return change;
}

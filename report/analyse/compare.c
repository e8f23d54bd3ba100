#include "report/analyse/report.h"

#include <math.h>
#include <string.h>

/* Student's t for 95% and nine degrees of freedom. */
#define CONFIDENCE_FACTOR 2.262
_Static_assert(GG_JACKKNIFE_BLOCKS == 10, "the factor follows from the number of blocks");
/* The minimum noise, as a fraction of the baseline. A single run cannot show run-to-run variation,
 * and repeated runs differ by at least this much. */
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

/* Estimates the noise with a block jackknife: how much the difference from the baseline varies when
 * the same tenth is left out of every run. A scene that is heavy in all runs cancels out, while a
 * spike in only one run counts as noise. */
static double noise_within_runs(const struct gg_report *report, const struct gg_run *run,
                                enum gg_stat stat)
{
    double differences[GG_JACKKNIFE_BLOCKS], mean = 0, squares = 0;
    for (size_t block = 0; block < GG_JACKKNIFE_BLOCKS; block++) {
        differences[block] = run->has_jackknife ? run->without_block[block].of[stat] : NAN;
        for (const struct gg_run *base = report->runs; base < report->runs + report->baseline_count;
             base++)
            differences[block] -= base->has_jackknife ? base->without_block[block].of[stat] /
                                                            (double)report->baseline_count
                                                      : NAN;
        mean += differences[block] / GG_JACKKNIFE_BLOCKS;
    }
    for (size_t block = 0; block < GG_JACKKNIFE_BLOCKS; block++)
        squares += (differences[block] - mean) * (differences[block] - mean);
    return CONFIDENCE_FACTOR * sqrt(squares * (GG_JACKKNIFE_BLOCKS - 1) / GG_JACKKNIFE_BLOCKS);
}

struct gg_stat_change gg_report_change(const struct gg_report *report, const struct gg_run *run,
                                       enum gg_stat stat)
{
    double sum = 0, lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < report->baseline_count; i++) {
        double value = report->runs[i].stats.of[stat];
        sum += value;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    struct gg_stat_change change = {.baseline = sum / (double)report->baseline_count, .noise = NAN};
    if (!gg_report_is_comparable(report, run, gg_stat_infos[stat].name))
        change.baseline = NAN;
    change.difference = run->stats.of[stat] - change.baseline;
    change.percent = change.difference == 0 ? 0 : 100 * change.difference / fabs(change.baseline);
    int better = gg_stat_infos[stat].better;
    if (better == 0 || isnan(change.difference))
        return change;

    double within = noise_within_runs(report, run, stat);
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

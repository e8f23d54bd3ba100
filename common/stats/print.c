#include "common/stats/print.h"

#include "common/base/macros.h"
#include "common/tool/terminal.h"

#include <math.h>

/* Ends the line, with a caveat if the statistic is known for under 95% of the run. */
static void end_line(FILE *stream, double known, double whole)
{
    if (known < 0.95 * whole)
        fprintf(stream, " (known for %.0f%% of the run)", 100 * known / whole);
    fputc('\n', stream);
}

static void print_limits(FILE *stream, const double *of, const struct gg_frame_totals *totals)
{
    const uint64_t unknown = totals->limited[GG_LIMIT_UNKNOWN];
    if (unknown == totals->timed_frames)
        return;
    const double unknown_pct = 100 * (double)unknown / (double)totals->timed_frames;
    const struct {
        const char *name;
        double pct;
    } shares[] = {{"GPU", of[GG_GPU_LIMITED_PCT]},
                  {"CPU", of[GG_CPU_LIMITED_PCT]},
                  {"waiting", of[GG_WAITING_PCT]},
                  {"unknown", unknown_pct >= 0.05 ? unknown_pct : NAN}};
    const char *separator = "  Limited by  ";
    for (size_t i = 0; i < GG_COUNT(shares); i++) {
        if (!isnan(shares[i].pct)) {
            fprintf(stream, "%s %s %.1f%%", separator, shares[i].name, shares[i].pct);
            separator = ",";
        }
    }
    fputs(" of frames\n", stream);
}

static void print_throttling(FILE *stream, const double *of, const struct gg_frame_totals *totals,
                             const struct gg_flag_names *reasons)
{
    if (totals->throttled_ms > 0)
        fprintf(stream, "  Throttled    %.2f s, %.1f%% of the time", of[GG_THROTTLED_S],
                of[GG_THROTTLED_PCT]);
    else
        fputs("  Throttled    never", stream);
    const char *separator = ":";
    for (size_t i = 0; i < reasons->count; i++) {
        if (totals->throttled_for_ms[i] > 0) {
            gg_printf(stream, "%s %s %.2f s", separator, reasons->names[i],
                      totals->throttled_for_ms[i] / 1000);
            separator = ",";
        }
    }
    end_line(stream, totals->throttle_known_ms, totals->total_ms);
}

void gg_print_limits_and_power(FILE *stream, const struct gg_frame_stats *stats,
                               const struct gg_frame_totals *totals,
                               const struct gg_flag_names *throttle_names)
{
    const double *of = stats->of;
    print_limits(stream, of, totals);
    if (!isnan(of[GG_THROTTLED_S]))
        print_throttling(stream, of, totals, throttle_names);
    if (!isnan(of[GG_AVG_POWER_W])) {
        fprintf(stream, "  GPU energy   %.3f J per frame, at %.1f W", of[GG_ENERGY_PER_FRAME_J],
                of[GG_AVG_POWER_W]);
        end_line(stream, totals->powered_ms, totals->total_ms);
    }
}

#include "common/stats/print.h"

#include "common/base/macros.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/tool/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Beside a frame this slow, tenths of a millisecond say nothing. */
#define WHOLE_MS_FROM 50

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

bool gg_print_display(FILE *stream, const struct gg_frame_stats *stats,
                      const struct gg_frame_totals *totals)
{
    const double *of = stats->of, frames = (double)totals->frames;
    const bool knows_drops = !isnan(of[GG_DROPPED_FRAMES]);
    if (knows_drops) {
        fprintf(stream, "  Dropped      %.0f frame%s, %.1f%%", of[GG_DROPPED_FRAMES],
                gg_plural((uint64_t)of[GG_DROPPED_FRAMES]), of[GG_DROPPED_PCT]);
        end_line(stream, (double)totals->dropped.count, frames);
    }
    const struct {
        const char *name;
        double ms;
        uint64_t frames;
    } means[] = {
        {"shown for", of[GG_AVG_DISPLAYED_MS], totals->displayed_ms.count},
        {"latency", of[GG_AVG_DISPLAY_LATENCY_MS], totals->latency_ms.count},
        {"animation error", of[GG_AVG_ANIMATION_ERROR_MS], totals->animation_error_ms.count}};
    uint64_t fewest = UINT64_MAX;
    for (size_t i = 0; i < GG_COUNT(means); i++) {
        if (isnan(means[i].ms))
            continue;
        fprintf(stream, "%s %s %.2f ms", fewest == UINT64_MAX ? "  Display     " : ",",
                means[i].name, means[i].ms);
        fewest = GG_MIN(fewest, means[i].frames);
    }
    if (fewest == UINT64_MAX)
        return knows_drops;
    fputs(" on average", stream);
    end_line(stream, (double)fewest + totals->dropped.total, frames);
    return true;
}

const char *gg_latency_note(const struct gg_frame_stats *stats, const char *translator)
{
    const bool presents_on_a_worker =
        translator && (strcmp(translator, "DXVK") == 0 || strcmp(translator, "vkd3d") == 0 ||
                       strcmp(translator, "WineD3D") == 0);
    return presents_on_a_worker && !isnan(stats->of[GG_AVG_DISPLAY_LATENCY_MS])
               ? "display latency leaves out the time that frames queue in the translator"
               : NULL;
}

void gg_print_lost_time(FILE *stream, const struct gg_frame_totals *totals)
{
    const struct gg_cause_ranking ranking = gg_rank_causes(totals);
    for (size_t i = 0; i < ranking.count; i++) {
        const enum gg_cause cause = ranking.causes[i];
        const double lost_ms = totals->lost_ms_by_cause[cause];
        const uint64_t stutters = totals->stutters_by_cause[cause];
        fprintf(stream, "  %-12s %-10s %7.0f ms %5.1f%%  in %" PRIu64 " stutter%s\n",
                i ? "" : "Lost time", gg_cause_name(cause), lost_ms,
                100 * lost_ms / ranking.lost_ms, stutters, gg_plural(stutters));
    }
}

/* Writes 4211 as "4,211", and returns the length. */
static int format_grouped(double number, char text[2 * GG_NUMBER_SIZE])
{
    char digits[GG_NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%.0f", number);
    int length = 0;
    for (const char *at = digits; *at; at++) {
        if (at > digits && at[-1] != '-' && strlen(at) % 3 == 0)
            text[length++] = ',';
        text[length++] = *at;
    }
    text[length] = '\0';
    return length;
}

static const char *cause_word(const struct gg_slow_frame *frame)
{
    return frame->cause == GG_CAUSE_NONE ? "-" : gg_cause_name(frame->cause);
}

void gg_print_slow_frame(FILE *stream, const struct gg_slow_frame *frames, size_t count,
                         size_t index)
{
    char number[2 * GG_NUMBER_SIZE];
    int number_width = 0, cause_width = 0;
    double slowest_ms = 0;
    for (const struct gg_slow_frame *frame = frames; frame < frames + count; frame++) {
        const int length = format_grouped(frame->number, number);
        number_width = GG_MAX(number_width, length);
        cause_width = GG_MAX(cause_width, (int)strlen(cause_word(frame)));
        slowest_ms = fmax(slowest_ms, frame->ms);
    }
    const struct gg_slow_frame *frame = &frames[index];
    const int decimals = slowest_ms < WHOLE_MS_FROM;
    const int ms_width = snprintf(NULL, 0, "%.*f", decimals, slowest_ms);
    format_grouped(frame->number, number);
    fprintf(stream, "frame %*s   %*.*f ms   ", number_width, number, ms_width, decimals, frame->ms);
    if (frame->evidence && *frame->evidence)
        gg_printf(stream, "%-*s   %s", cause_width, cause_word(frame), frame->evidence);
    else
        fputs(cause_word(frame), stream);
}

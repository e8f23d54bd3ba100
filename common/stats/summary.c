#include "common/stats/summary.h"

#include "common/base/macros.h"
#include "common/base/text.h"
#include "common/stats/histogram.h"
#include "common/stats/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Each bin is under 0.1% wide. */
#define BINS_PER_OCTAVE 1024
#define BIN_COUNT ((size_t)GG_HISTOGRAM_OCTAVES * BINS_PER_OCTAVE)
#define WORST_STUTTERS 3

struct gg_summary {
    struct gg_frame_totals totals;
    struct gg_flag_names throttle_names;
    uint64_t slowed_frames, overridden_frames;
    struct gg_sum override_ms[GG_OVERRIDES]; /* of the frames that had this override alone */
    double fastest_ms, slowest_ms;
    struct gg_frame worst[WORST_STUTTERS]; /* the slowest first; frame_ms is 0 in unused places */
    double bin_total_ms[BIN_COUNT];
    uint64_t bin_frames[BIN_COUNT];
    /* Scratch space for gg_summary_stats(): the bins that are not empty, slowest first. */
    double times_ms[BIN_COUNT];
    uint64_t repeats[BIN_COUNT];
};

struct gg_summary *gg_summary_create(void)
{
    struct gg_summary *summary = calloc(1, sizeof *summary);
    if (summary)
        summary->fastest_ms = summary->slowest_ms = NAN;
    return summary;
}

void gg_summary_destroy(struct gg_summary *summary)
{
    free(summary);
}

static void keep_if_worst(struct gg_summary *summary, const struct gg_frame *stutter)
{
    size_t place = WORST_STUTTERS;
    for (; place > 0 && summary->worst[place - 1].frame_ms < stutter->frame_ms; place--) {
        if (place < WORST_STUTTERS)
            summary->worst[place] = summary->worst[place - 1];
    }
    if (place < WORST_STUTTERS)
        summary->worst[place] = *stutter;
}

static void add_overridden(struct gg_summary *summary, const struct gg_frame *frame)
{
    summary->overridden_frames++;
    for (enum gg_override i = 0; i < GG_OVERRIDES; i++) {
        if (frame->overrides == 1u << i && frame->frame_ms > 0 &&
            !(frame->flags & GG_FRAME_OVERHEAD)) {
            summary->override_ms[i].total += frame->frame_ms;
            summary->override_ms[i].count++;
        }
    }
}

void gg_summary_add(struct gg_summary *summary, const struct gg_frame *frame, double gpu_power_w,
                    const char *throttle_reasons)
{
    const bool slowed = frame->flags & GG_FRAME_SLOWED;
    if (frame->flags & GG_FRAME_OVERRIDE)
        add_overridden(summary, frame);
    else
        summary->slowed_frames += slowed;
    const double ms = slowed ? NAN : frame->frame_ms;
    if (gg_frame_totals_add(&summary->totals, ms, frame->limit, gpu_power_w,
                            gg_flag_names_to_mask(&summary->throttle_names, throttle_reasons),
                            frame->stutter.cause))
        keep_if_worst(summary, frame);
    if (!slowed)
        gg_frame_totals_add_display(&summary->totals,
                                    (struct gg_display_values){frame->dropped, frame->displayed_ms,
                                                               frame->display_latency_ms,
                                                               frame->animation_error_ms});
    if (!(ms > 0))
        return;
    const size_t bin = gg_histogram_bin(ms, BINS_PER_OCTAVE);
    summary->bin_total_ms[bin] += ms;
    summary->bin_frames[bin]++;
    summary->fastest_ms = fmin(summary->fastest_ms, ms);
    summary->slowest_ms = fmax(summary->slowest_ms, ms);
}

struct gg_frame_stats gg_summary_stats(struct gg_summary *summary)
{
    struct gg_frame_times times = {summary->times_ms, summary->repeats, 0};
    for (size_t bin = BIN_COUNT; bin-- > 0;) {
        uint64_t frames = summary->bin_frames[bin];
        if (frames > 0) {
            summary->times_ms[times.count] = summary->bin_total_ms[bin] / (double)frames;
            summary->repeats[times.count++] = frames;
        }
    }
    struct gg_frame_stats stats = gg_frame_stats_compute(&summary->totals, times);
    stats.of[GG_MIN_MS] = summary->fastest_ms;
    stats.of[GG_MAX_MS] = summary->slowest_ms;
    return stats;
}

static void print_worst_stutters(const struct gg_summary *summary, FILE *stream)
{
    struct gg_slow_frame frames[WORST_STUTTERS];
    const size_t count = GG_MIN(summary->totals.stutters, WORST_STUTTERS);
    for (size_t i = 0; i < count; i++) {
        const struct gg_frame *frame = &summary->worst[i];
        const enum gg_cause cause = frame->stutter.cause;
        frames[i] = (struct gg_slow_frame){(double)frame->number, frame->frame_ms,
                                           cause == GG_CAUSE_NONE ? GG_CAUSE_UNKNOWN : cause,
                                           frame->stutter.evidence};
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "  %-12s ", i ? "" : "Worst");
        gg_print_slow_frame(stream, frames, count, i);
        fputc('\n', stream);
    }
}

static void print_overrides(const struct gg_summary *summary, FILE *stream)
{
    if (summary->overridden_frames)
        fprintf(stream, "  Left out     %" PRIu64 " frame%s under or just after an override\n",
                summary->overridden_frames, gg_plural(summary->overridden_frames));
    for (enum gg_override i = 0; i < GG_OVERRIDES; i++) {
        const struct gg_sum *sum = &summary->override_ms[i];
        if (sum->count)
            fprintf(stream, "  %-12s %-14s %.2f ms on average, in %" PRIu64 " frame%s\n", "",
                    gg_override_name(i), sum->total / (double)sum->count, sum->count,
                    gg_plural(sum->count));
    }
}

void gg_summary_print(struct gg_summary *summary, const char *no_display, const char *translator,
                      FILE *stream)
{
    const struct gg_frame_stats stats = gg_summary_stats(summary);
    const double *of = stats.of;
    if (summary->totals.frames == 0)
        return;
    fprintf(stream, "gpugauge: %.0f frame%s", of[GG_FRAMES], of[GG_FRAMES] == 1 ? "" : "s");
    if (summary->totals.timed_frames == 0) {
        fputs(summary->overridden_frames ? "; none gives the game's own frame time\n"
                                         : "; a frame time takes two presents in a row\n",
              stream);
        print_overrides(summary, stream);
        return;
    }
    fprintf(stream, " in %.1f s\n", of[GG_DURATION_S]);
    fprintf(stream, "  Average      %.1f FPS; the slowest 1%% ran at %.1f, and 0.1%% at %.1f\n",
            of[GG_AVG_FPS], of[GG_LOW_1PCT_FPS], of[GG_LOW_01PCT_FPS]);
    fprintf(stream, "  Frame time   median %.2f ms, 99th percentile %.2f, slowest %.2f\n",
            of[GG_P50_MS], of[GG_P99_MS], of[GG_MAX_MS]);
    fprintf(stream, "  Stutters     %.0f\n", of[GG_STUTTERS]);
    gg_print_lost_time(stream, &summary->totals);
    print_worst_stutters(summary, stream);
    if (summary->slowed_frames)
        fprintf(stream, "  Left out     %" PRIu64 " frame%s that gpugauge slowed\n",
                summary->slowed_frames, summary->slowed_frames == 1 ? "" : "s");
    print_overrides(summary, stream);
    if (!gg_print_display(stream, &stats, &summary->totals) && no_display)
        fprintf(stream, "  Display      unknown: %s\n", no_display);
    const char *latency_note = gg_latency_note(&stats, translator);
    if (latency_note)
        fprintf(stream, "  Note         %s\n", latency_note);
    gg_print_limits_and_power(stream, &stats, &summary->totals, &summary->throttle_names);
}

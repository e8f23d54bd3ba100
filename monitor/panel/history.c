#include "monitor/panel/history.h"

#include "common/base/macros.h"
#include "common/stats/lows.h"

#include <math.h>
#include <string.h>

#define MEAN_WINDOW_NS (500 * GG_MILLISECOND)
#define LOW_WINDOW_NS (60 * GG_SECOND)
#define FRAMES_PER_LOW 100

const struct gg_hud_stats gg_unknown_hud_stats = {
    .fps = NAN,
    .low_fps = NAN,
    .frame_ms = NAN,
    .cpu_ms = NAN,
    .gpu_ms = NAN,
    .displayed_ms = NAN,
    .latency_ms = NAN,
    .error_ms = NAN,
    .dropped_pct = NAN,
};

void gg_frame_history_add(struct gg_frame_history *history, const struct gg_frame *frame)
{
    /* A frame without draws of its own, or one that settles, belongs to the override before it. */
    uint32_t overrides = frame->overrides;
    if (!overrides && frame->flags & GG_FRAME_OVERRIDE && history->count)
        overrides = history->frames[(history->count - 1) % GG_HISTORY_FRAMES].overrides;
    struct gg_past_frame *past = &history->frames[history->count++ % GG_HISTORY_FRAMES];
    *past = (struct gg_past_frame){
        .end_ns = frame->end_ns,
        .frame_ms = (float)frame->frame_ms,
        .cpu_ms = (float)frame->cpu_busy_ms,
        .gpu_ms = (float)frame->gpu_busy_ms,
        .displayed_ms = (float)frame->displayed_ms,
        .latency_ms = (float)frame->display_latency_ms,
        .error_ms = (float)fabs(frame->animation_error_ms),
        .dropped = (float)frame->dropped,
        .overrides = (uint8_t)overrides,
        .limit = (uint8_t)(frame->limit <= GG_LIMIT_WAIT ? frame->limit : GG_LIMIT_UNKNOWN),
        .flags = (uint16_t)frame->flags,
    };
    memcpy(past->cpu_thread, frame->cpu_thread, sizeof past->cpu_thread);
}

/* The frame `age` frames before the newest, or NULL if it ended outside the time window. */
static const struct gg_past_frame *past_frame(const struct gg_frame_history *history, size_t age,
                                              uint64_t window_ns)
{
    if (age >= GG_MIN(history->count, GG_HISTORY_FRAMES))
        return NULL;
    uint64_t newest = history->count - 1;
    const struct gg_past_frame *frame = &history->frames[(newest - age) % GG_HISTORY_FRAMES];
    uint64_t newest_ns = history->frames[newest % GG_HISTORY_FRAMES].end_ns;
    return newest_ns - frame->end_ns < window_ns ? frame : NULL;
}

/* Frames under an override must not mix with the game's own, or with those of another. */
static bool is_like_newest(const struct gg_frame_history *history,
                           const struct gg_past_frame *frame)
{
    const struct gg_past_frame *newest = &history->frames[(history->count - 1) % GG_HISTORY_FRAMES];
    return frame->overrides == newest->overrides;
}

static double low_fps(const struct gg_frame_history *history)
{
    double times[GG_HISTORY_FRAMES];
    size_t count = 0;
    const struct gg_past_frame *frame;
    for (size_t age = 0; (frame = past_frame(history, age, LOW_WINDOW_NS)); age++) {
        if (is_like_newest(history, frame))
            times[count++] = frame->frame_ms;
    }
    return count < FRAMES_PER_LOW ? NAN : gg_low_fps(times, count, FRAMES_PER_LOW);
}

/* Like past_frame(), for the means. They reach back no further than a switch of overrides. */
static const struct gg_past_frame *recent_frame(const struct gg_frame_history *history, size_t age)
{
    const struct gg_past_frame *frame = past_frame(history, age, MEAN_WINDOW_NS);
    return frame && is_like_newest(history, frame) ? frame : NULL;
}

struct sum {
    double total;
    size_t count;
};

static void add_known(struct sum *sum, float number)
{
    if (isfinite(number)) {
        sum->total += number;
        sum->count++;
    }
}

/* NaN unless more than half of the frames have a value. */
static double mean(struct sum sum, size_t frames)
{
    return sum.count * 2 > frames ? sum.total / (double)sum.count : NAN;
}

/* One step of a Boyer-Moore majority vote, weighted by CPU time. The vote finds the thread with
 * more than half of the CPU time if there is one, and otherwise any of the threads. */
static void vote_for_thread(struct gg_hud_stats *stats, double *lead_ms,
                            const struct gg_past_frame *frame)
{
    if (!isfinite(frame->cpu_ms))
        return;
    const bool same = strcmp(stats->cpu_thread, frame->cpu_thread) == 0;
    *lead_ms += same ? frame->cpu_ms : -frame->cpu_ms;
    if (*lead_ms < 0) {
        *lead_ms = -*lead_ms;
        memcpy(stats->cpu_thread, frame->cpu_thread, sizeof stats->cpu_thread);
    }
}

static void measure_display(const struct gg_frame_history *history, struct gg_hud_stats *stats)
{
    struct sum displayed = {0}, latency = {0}, error = {0}, dropped = {0};
    size_t count = 0;
    for (const struct gg_past_frame *frame; (frame = recent_frame(history, count)); count++) {
        add_known(&displayed, frame->displayed_ms);
        add_known(&latency, frame->latency_ms);
        add_known(&error, frame->error_ms);
        add_known(&dropped, frame->dropped);
    }
    const size_t shown = count - (size_t)dropped.total;
    stats->displayed_ms = mean(displayed, shown);
    stats->latency_ms = mean(latency, shown);
    stats->error_ms = mean(error, shown);
    stats->dropped_pct = 100 * mean(dropped, count);
}

struct gg_hud_stats gg_frame_history_stats(const struct gg_frame_history *history)
{
    struct sum frames = {0}, cpu = {0}, gpu = {0};
    double limited_ms[GG_LIMIT_WAIT + 1] = {0};
    double thread_lead_ms = 0;
    struct gg_hud_stats stats = {.low_fps = low_fps(history)};
    const struct gg_past_frame *frame;
    for (size_t age = 0; (frame = recent_frame(history, age)); age++) {
        add_known(&frames, frame->frame_ms);
        add_known(&cpu, frame->cpu_ms);
        add_known(&gpu, frame->gpu_ms);
        limited_ms[frame->limit] += frame->frame_ms;
        vote_for_thread(&stats, &thread_lead_ms, frame);
        stats.generation |= frame->flags & GG_FRAME_GENERATION;
    }
    stats.frame_ms = mean(frames, frames.count);
    stats.fps = 1000 / stats.frame_ms;
    stats.cpu_ms = mean(cpu, frames.count);
    stats.gpu_ms = mean(gpu, frames.count);
    measure_display(history, &stats);
    if (isnan(stats.cpu_ms))
        stats.cpu_thread[0] = '\0';
    for (size_t limit = 0; limit < GG_COUNT(limited_ms); limit++)
        if (limited_ms[limit] > limited_ms[stats.limit])
            stats.limit = (enum gg_limit)limit;
    return stats;
}

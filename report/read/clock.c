/* Checks the frame times against the log's own clock. */
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/stats/percentile.h"
#include "report/read/checks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A frame agrees with the clock within these. */
#define AGREEMENT_SHARE 0.1
#define AGREEMENT_MS 0.1
/* A slow frame is what budgets look for, so it is refuted only by this wide a margin. */
#define REFUTING_MARGIN_MS 1000.0
/* A writer that is preempted between two readings of the clock loses some milliseconds. */
#define MIN_GAP_MS 20.0
#define MAX_FRAME_MS 1e12
#define MAX_DRIFT_SHARE 0.05
#define PAUSE_INTERVALS 3
#define PAUSE_MARGIN_MS 1000.0

/* Rows of one kind, for one warning. */
struct tally {
    size_t count;
    struct gg_row first; /* as it was read */
    size_t first_index;
};

static void count_row(struct tally *tally, const struct gg_log *log, size_t index)
{
    if (tally->count++ == 0)
        *tally = (struct tally){1, log->rows[index], index};
}

struct place {
    char text[32];
};

static struct place place_of(const struct tally *tally)
{
    struct place place;
    if (tally->first.line)
        snprintf(place.text, sizeof place.text, "line %u", tally->first.line);
    else
        snprintf(place.text, sizeof place.text, "frame %zu", tally->first_index);
    return place;
}

static void leave_out(struct gg_row *row)
{
    row->frame_ms = NAN;
    row->untimed = GG_UNTIMED_EXPLAINED;
}

static bool agrees(double step_ms, double frame_ms)
{
    return fabs(step_ms - frame_ms) <= AGREEMENT_SHARE * frame_ms + AGREEMENT_MS;
}

/* Our own log numbers its frames, and says itself what a jump in the numbers means. */
static bool follows_directly(const struct gg_row *row)
{
    return !(row->number - row[-1].number > 1);
}

bool gg_is_older_than_log(const struct gg_row *row)
{
    return row->frame_ms > row->time_s * 1000 + REFUTING_MARGIN_MS;
}

void gg_reject_frames_older_than_log(struct gg_log *log)
{
    struct tally rejected = {0};
    for (size_t i = 0; i < log->row_count; i++) {
        /* gg_check_clock() does better for a frame whose time the clock can tell. */
        const bool has_step = !log->sampled && i > 0 && gg_step_ms(&log->rows[i]) >= 0;
        if (!has_step && gg_is_older_than_log(&log->rows[i])) {
            count_row(&rejected, log, i);
            leave_out(&log->rows[i]);
        }
    }
    if (rejected.count)
        gg_log_warn(log,
                    "%s: a frame time of %.0f ms is left out, as the log had run for only %.0f ms "
                    "(%zu such row%s)",
                    place_of(&rejected).text, rejected.first.frame_ms, rejected.first.time_s * 1000,
                    rejected.count, gg_plural(rejected.count));
}

static bool is_checked(const struct gg_row *row)
{
    return gg_step_ms(row) >= 0 && !isnan(row->frame_ms) && follows_directly(row) &&
           !(row->flags & GG_ROW_UNFINISHED);
}

static bool most_rows_agree(const struct gg_log *log)
{
    size_t checked = 0, agreeing = 0;
    for (const struct gg_row *row = log->rows + 1; row < log->rows + log->row_count; row++) {
        checked += is_checked(row);
        agreeing += is_checked(row) && agrees(gg_step_ms(row), row->frame_ms);
    }
    return agreeing * 2 >= checked;
}

/* Whether the clock has no room for the frame, even if it was read a row early or late. */
static bool is_refuted(const struct gg_log *log, size_t index)
{
    const struct gg_row *row = &log->rows[index];
    if (!(row->frame_ms > REFUTING_MARGIN_MS) || !is_checked(row))
        return false;
    double room_ms = gg_step_ms(row);
    if (index > 1)
        room_ms += fmax(gg_step_ms(row - 1) - row[-1].frame_ms, 0);
    if (index + 1 < log->row_count)
        room_ms += fmax(gg_step_ms(row + 1) - row[1].frame_ms, 0);
    return row->frame_ms > 2 * room_ms + REFUTING_MARGIN_MS;
}

/* When a stalled window returns, our own log's row has the whole stall, which overlaps the rows of
 * the window that stood in. */
static bool has_several_windows(const struct gg_log *log)
{
    return json_is_true(json_object_get(log->description, "several_windows"));
}

static bool is_own(const struct gg_log *log)
{
    return strcmp(log->format, "gpugauge") == 0;
}

/* The clock's step takes a refuted time's place, because that frame may have been a real stall. */
static void replace_refuted_frames(struct gg_log *log)
{
    size_t first_refuted = 1;
    while (first_refuted < log->row_count && !is_refuted(log, first_refuted))
        first_refuted++;
    if (first_refuted >= log->row_count)
        return;
    const bool trusted = most_rows_agree(log);
    const double span_ms = (log->rows[log->row_count - 1].time_s - log->rows[0].time_s) * 1000;
    struct tally refuted = {0};
    for (size_t i = first_refuted; i < log->row_count; i++) {
        struct gg_row *row = &log->rows[i];
        /* This much holds even if a spreadsheet rounded the clock, or our description is lost. */
        const bool outlasts_log = span_ms > REFUTING_MARGIN_MS && row->frame_ms > 2 * span_ms;
        if (!is_refuted(log, i) || !(outlasts_log || (trusted && !is_own(log))))
            continue;
        count_row(&refuted, log, i);
        row->frame_ms = gg_step_ms(row);
        row->limit = GG_LIMIT_UNKNOWN;
        if (!trusted || row->frame_ms == 0)
            leave_out(row);
    }
    if (!refuted.count)
        return;
    const struct gg_row *first = &log->rows[refuted.first_index];
    gg_log_warn(log,
                "%s: a frame time of %.0f ms is left out, as the log's clock advanced by only %.4g "
                "ms%s (%zu such row%s)",
                place_of(&refuted).text, refuted.first.frame_ms, gg_step_ms(first),
                isnan(first->frame_ms) ? "" : ", which counts instead", refuted.count,
                gg_plural(refuted.count));
}

/* The clock and the frame times, each summed over the rows that have both. */
struct totals {
    double clock_ms, frames_ms;
    double jitter_ms; /* the furthest that the frames ever gained on the clock */
    bool goes_back;
};

static struct totals sum_rows(const struct gg_log *log)
{
    struct totals totals = {0};
    double peak_ms = 0;
    for (const struct gg_row *row = log->rows + 1; row < log->rows + log->row_count; row++) {
        totals.goes_back |= gg_step_ms(row) < 0;
        if (!is_checked(row))
            continue;
        totals.clock_ms += gg_step_ms(row);
        totals.frames_ms += row->frame_ms;
        const double lead_ms = totals.clock_ms - totals.frames_ms;
        peak_ms = GG_MAX(peak_ms, lead_ms);
        totals.jitter_ms = GG_MAX(totals.jitter_ms, peak_ms - lead_ms);
    }
    return totals;
}

/* A coarse or late clock falls behind as far as it jumps ahead, but missing frames only make it
 * jump. So a jump counts if it is well over the jitter. */
static void find_missing_frames(struct gg_log *log)
{
    const struct totals totals = sum_rows(log);
    if (totals.goes_back)
        return;
    const double tolerance_ms = MIN_GAP_MS + 2 * totals.jitter_ms;
    struct tally gaps = {0};
    double missing_ms = 0;
    for (size_t i = 1; i < log->row_count; i++) {
        const double gap_ms = gg_step_ms(&log->rows[i]) - log->rows[i].frame_ms;
        if (gap_ms > tolerance_ms && is_checked(&log->rows[i])) {
            count_row(&gaps, log, i);
            missing_ms += gap_ms;
        }
    }
    const double drift_ms = totals.clock_ms - totals.frames_ms,
                 allowed_ms = MAX_DRIFT_SHARE * totals.clock_ms;
    if (gaps.count)
        gg_log_add_fault(
            log, "%s: frames are missing: the log's clock shows %.0f ms without them (%zu gap%s)",
            place_of(&gaps).text, missing_ms, gaps.count, gg_plural(gaps.count));
    else if (drift_ms > allowed_ms + tolerance_ms)
        gg_log_add_fault(
            log, "frames are missing: those in the log add up to %.2f s, and its clock to %.2f s",
            totals.frames_ms / 1000, totals.clock_ms / 1000);
    else if (-drift_ms > allowed_ms + MIN_GAP_MS)
        gg_log_warn(log,
                    "the frames add up to %.2f s, but the log's clock to only %.2f s: the rows are "
                    "of several windows, or the frame times or the clock are wrong",
                    totals.frames_ms / 1000, totals.clock_ms / 1000);
}

/* An unsigned difference that wrapped around needs no clock to refute it. */
static void reject_wrapped_times(struct gg_log *log)
{
    for (struct gg_row *row = log->rows; row < log->rows + log->row_count; row++) {
        if (row->frame_ms > MAX_FRAME_MS) {
            row->frame_ms = NAN;
            row->untimed = GG_UNTIMED_UNREADABLE;
        }
    }
}

void gg_check_clock(struct gg_log *log)
{
    if (has_several_windows(log))
        return;
    replace_refuted_frames(log);
    reject_wrapped_times(log);
    find_missing_frames(log);
}

bool gg_check_pauses(struct gg_log *log)
{
    double *steps = calloc(log->row_count, sizeof *steps);
    if (!steps) {
        gg_fail_memory();
        return false;
    }
    size_t count = 0;
    for (size_t i = 1; i < log->row_count; i++) {
        if (gg_step_ms(&log->rows[i]) >= 0)
            steps[count++] = gg_step_ms(&log->rows[i]);
    }
    const double limit_ms = PAUSE_INTERVALS * gg_median(steps, count) + PAUSE_MARGIN_MS;
    free(steps);

    /* The sample after a pause is left out, because it would be weighted by the whole pause. */
    struct tally pauses = {0};
    double paused_ms = 0;
    for (size_t i = 1; i < log->row_count; i++) {
        if (gg_step_ms(&log->rows[i]) > limit_ms) {
            count_row(&pauses, log, i);
            paused_ms += gg_step_ms(&log->rows[i]);
            leave_out(&log->rows[i]);
        }
    }
    if (pauses.count)
        gg_log_add_fault(
            log, "%s: samples are missing: the log's clock shows %.1f s without them (%zu gap%s)",
            place_of(&pauses).text, paused_ms / 1000, pauses.count, gg_plural(pauses.count));
    return true;
}

enum loss {
    LOSS_EXPECTED,
    LOSS_HARMLESS,
    LOSS_OF_FRAMES,
    LOSS_COUNT
};

static bool took_no_time(const struct gg_row *row)
{
    return fabs(gg_step_ms(row)) <= AGREEMENT_MS;
}

/* Our own log leaves the cell empty where no present went before: docs/user/log-format.md. */
static enum loss judge_own_blank(const struct gg_log *log, size_t index)
{
    if (index == 0 || !follows_directly(&log->rows[index]))
        return LOSS_EXPECTED;
    return has_several_windows(log) || took_no_time(&log->rows[index]) ? LOSS_HARMLESS
                                                                       : LOSS_OF_FRAMES;
}

static enum loss judge_untimed(const struct gg_log *log, size_t index, bool between_timed_rows)
{
    const struct gg_row *row = &log->rows[index];
    if (row->untimed == GG_UNTIMED_EXPLAINED || row->flags & GG_ROW_LEFT_OUT)
        return LOSS_EXPECTED;
    if (row->untimed == GG_UNTIMED_UNREADABLE)
        return LOSS_OF_FRAMES;
    if (row->untimed == GG_UNTIMED_BLANK && is_own(log))
        return judge_own_blank(log, index);
    /* A timer also runs before the game starts, and after it ends. */
    if (log->sampled)
        return between_timed_rows ? LOSS_OF_FRAMES : LOSS_HARMLESS;
    return index == 0 || took_no_time(row) ? LOSS_HARMLESS : LOSS_OF_FRAMES;
}

void gg_check_untimed_rows(struct gg_log *log)
{
    size_t first = 0, end = log->row_count;
    while (first < end && isnan(log->rows[first].frame_ms))
        first++;
    while (end > first && isnan(log->rows[end - 1].frame_ms))
        end--;
    struct tally tallies[LOSS_COUNT] = {0};
    for (size_t i = 0; i < log->row_count; i++) {
        if (isnan(log->rows[i].frame_ms))
            count_row(&tallies[judge_untimed(log, i, i > first && i < end)], log, i);
    }
    static const char *const causes[] = {[GG_UNTIMED_BLANK] = "missing",
                                         [GG_UNTIMED_ZERO] = "0",
                                         [GG_UNTIMED_UNREADABLE] = "unreadable"};
    for (size_t loss = LOSS_HARMLESS; loss < LOSS_COUNT; loss++) {
        const struct tally *tally = &tallies[loss];
        if (tally->count)
            (loss == LOSS_OF_FRAMES ? gg_log_add_fault : gg_log_warn)(
                log,
                "%s: the frame %s is %s, so the row is left out of the figures (%zu such row%s)",
                place_of(tally).text, log->averaged ? "rate" : "time", causes[tally->first.untimed],
                tally->count, gg_plural(tally->count));
    }
}

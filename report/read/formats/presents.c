#include "report/read/formats/presents.h"

#include "common/base/text.h"
#include "report/read/checks.h"
#include "report/read/formats/display-columns.h"

#include <math.h>

#define LIMITING_SHARE 0.75
/* A generator presents its frames at once, and has them shown in turn. So at least every second
 * present comes far sooner than its frame is shown; without a generator, at most every fourth can.
 */
#define BURST_RATIO 4
#define MIN_BURST_SHARE 0.4
#define MIN_ROWS_FOR_BURSTS 20
#define MIN_SHOWN_SHARE 0.95
#define USUAL_DISPLAY_DELAY_MS 100
#define MAX_DISPLAY_DELAY_MS 60000

void gg_time_swapchain_changes(struct gg_log *log)
{
    for (struct gg_row *row = log->rows + 1; row < log->rows + log->row_count; row++) {
        if (row->stream != row[-1].stream && isnan(row->frame_ms) &&
            row->untimed != GG_UNTIMED_UNREADABLE && gg_step_ms(row) > 0)
            row->frame_ms = gg_step_ms(row);
    }
}

/* PresentMon's CPU time includes waits for the GPU outside Present, so test the GPU first. */
static enum gg_limit limit_of(double frame_ms, double cpu_ms, double gpu_ms)
{
    if (isnan(frame_ms + cpu_ms + gpu_ms))
        return GG_LIMIT_UNKNOWN;
    if (gpu_ms >= LIMITING_SHARE * frame_ms)
        return GG_LIMIT_GPU;
    return cpu_ms >= LIMITING_SHARE * frame_ms ? GG_LIMIT_CPU : GG_LIMIT_WAIT;
}

static void set_limits(struct gg_log *log)
{
    const struct gg_column *cpu = gg_log_column(log, "cpu_busy_ms");
    const struct gg_column *gpu = gg_log_column(log, "gpu_busy_ms");
    for (size_t row = 0; row < log->row_count; row++)
        log->rows[row].limit = (uint8_t)limit_of(log->rows[row].frame_ms, gg_column_at(cpu, row),
                                                 gg_column_at(gpu, row));
}

/* PresentMon 1.x writes 0 for a frame that was never displayed: make that NaN. */
static void clear_undisplayed_frames(struct gg_log *log)
{
    const struct gg_column *column = gg_log_column(log, "until_displayed_ms");
    for (size_t row = 0; column && row < log->row_count; row++) {
        if (column->values[row] == 0)
            column->values[row] = NAN;
    }
}

static bool marks_generation(const struct gg_log *log)
{
    for (size_t row = 0; row < log->row_count; row++) {
        if (log->rows[row].flags & GG_ROW_GENERATION)
            return true;
    }
    return false;
}

static bool presents_in_bursts(const struct gg_log *log, const struct gg_column *displayed)
{
    size_t early = 0;
    for (size_t row = 0; row < log->row_count; row++)
        early += log->rows[row].frame_ms * BURST_RATIO < gg_column_at(displayed, row);
    return log->row_count >= MIN_ROWS_FOR_BURSTS &&
           (double)early >= MIN_BURST_SHARE * (double)log->row_count;
}

static double sum_frame_times(const struct gg_log *log)
{
    double sum_ms = 0;
    for (size_t row = 0; row < log->row_count; row++)
        sum_ms += fmax(log->rows[row].frame_ms, 0);
    return sum_ms;
}

static bool shows_nearly_all(const struct gg_log *log, const struct gg_column *displayed)
{
    size_t shown = 0;
    for (size_t row = 0; row < log->row_count; row++)
        shown += displayed->values[row] > 0;
    return (double)shown >= MIN_SHOWN_SHARE * (double)log->row_count;
}

/* The frames get no limit, as busy times belong to rendered frames and not to displayed ones. */
static void use_displayed_times(struct gg_log *log, const struct gg_column *displayed,
                                const char *reason)
{
    gg_check_clock(log);
    gg_forget_clock(log->rows, log->row_count);
    const double presented_ms = sum_frame_times(log);
    size_t hidden = 0;
    for (size_t i = 0; i < log->row_count; i++) {
        /* A frame that a later one overtook has a negative time, which may have wrapped around. */
        const double shown_ms = gg_round_cell_value(displayed->values[i]);
        const bool is_shown = shown_ms > 0 && shown_ms < presented_ms + MAX_DISPLAY_DELAY_MS;
        log->rows[i].frame_ms = is_shown ? shown_ms : NAN;
        log->rows[i].untimed = GG_UNTIMED_EXPLAINED;
        hidden += !is_shown;
    }
    gg_log_warn(
        log, "%s, so the figures are of the times between displayed frames, not between presents",
        reason);
    if (hidden)
        gg_log_warn(
            log,
            "the figures leave out %zu frame%s that never reached the display, or not in order",
            hidden, gg_plural(hidden));
    const double displayed_ms = sum_frame_times(log);
    if (displayed_ms < MIN_SHOWN_SHARE * presented_ms - USUAL_DISPLAY_DELAY_MS)
        gg_log_add_fault(
            log, "displayed times are missing: they add up to %.2f s, and the presents to %.2f s",
            displayed_ms / 1000, presented_ms / 1000);
}

bool gg_finish_presents(struct gg_log *log)
{
    gg_keep_busiest_gpu(log);
    gg_withdraw_zero_columns(log, "0 in every row, so it was not measured");
    clear_undisplayed_frames(log);
    if (!gg_derive_display_columns(log, marks_generation(log)))
        return false;
    gg_check_sensors(log);
    const struct gg_column *displayed = gg_log_column(log, GG_DISPLAY_CHANGE_COLUMN);
    if (!displayed)
        displayed = gg_log_column(log, GG_DISPLAYED_COLUMN);
    const bool generates = marks_generation(log), bursts = presents_in_bursts(log, displayed);
    const char *reason = generates ? "frame generation was on"
                                   : "the presents come in bursts, as under frame generation";
    /* A mere suspicion must not change the average, as leaving out many frames would. */
    if (displayed && (generates || (bursts && shows_nearly_all(log, displayed))))
        use_displayed_times(log, displayed, reason);
    else if (generates || bursts)
        gg_log_warn(
            log, "%s; the lows and stutters are of presents, which the display may have evened out",
            reason);
    else
        set_limits(log);
    gg_log_forget_column(log, GG_DISPLAYED_COLUMN);
    gg_log_forget_column(log, GG_DISPLAY_CHANGE_COLUMN);
    gg_log_forget_column(log, GG_IN_PRESENT_COLUMN);
    gg_log_classify_columns(log);
    return true;
}

#include "report/read/checks.h"
#include "report/read/layout.h"

#include <math.h>

#define MIB_PER_GIB 1024
/* Detects frametime's unit: fps * frametime is about 1e3 for milliseconds, and 1e6 for the
 * microseconds that MangoHud wrote up to 0.6.8. */
#define MICROSECONDS_THRESHOLD 3e4
/* The mean relative error that rounding may give the frame times of a per-frame log. */
#define ROUNDING_ERROR 0.002
#define MIN_SHARE_MISMATCHED 0.1
#define MAX_ERROR_OF_SUM 0.2
/* Samples that repeat for this long, and this often, show that no frame was drawn... */
#define MIN_STALL_S 1.0
#define MIN_STALL_REPEATS 4
/* ...but only in a log whose frame times otherwise vary. */
#define MIN_DISTINCT_SAMPLES 10
#define MAX_SHARE_REPEATED 0.05

static const struct gg_layout_column fields[] = {
    {"fps", GG_ROLE_FPS, NULL, 1},
    {"frametime", GG_ROLE_FRAME_TIME, NULL, 1},
    {"elapsed", GG_ROLE_TIME, NULL, 1e-9},
    {"cpu_load", GG_ROLE_METRIC, "cpu_load_pct", 1},
    {"cpu_power", GG_ROLE_METRIC, "cpu_power_w", 1},
    {"cpu_temp", GG_ROLE_METRIC, "cpu_temp_c", 1},
    {"cpu_mhz", GG_ROLE_METRIC, "cpu_clock_mhz", 1},
    {"gpu_load", GG_ROLE_METRIC, "gpu_load_pct", 1},
    {"gpu_temp", GG_ROLE_METRIC, "gpu_temp_c", 1},
    {"gpu_core_clock", GG_ROLE_METRIC, "gpu_clock_mhz", 1},
    {"gpu_mem_clock", GG_ROLE_METRIC, "mem_clock_mhz", 1},
    {"gpu_power", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"gpu_vram_used", GG_ROLE_METRIC, "vram_used_mib", MIB_PER_GIB},
    {"ram_used", GG_ROLE_METRIC, "ram_used_mib", MIB_PER_GIB},
    {"swap_used", GG_ROLE_METRIC, "swap_used_mib", MIB_PER_GIB},
    {"process_rss", GG_ROLE_METRIC, "game_ram_mib", MIB_PER_GIB},
    {0},
};

/* MangoHud writes 0 for a missing sensor, and before a sensor's first reading: make those NaN. */
static void clear_leading_zeros(struct gg_log *log)
{
    gg_withdraw_zero_columns(log, "0 in every row, which is how MangoHud logs a missing sensor");
    for (size_t i = 0; i < log->column_count; i++) {
        float *values = log->columns[i].values;
        for (size_t row = 0; values && row < log->row_count && !(fabsf(values[row]) > 0); row++)
            values[row] = NAN;
    }
}

static double relative_error(double one, double other)
{
    return one == other ? 0 : fabs(one - other) / GG_MAX(one, other);
}

/* From row to row, the clock advances either by the frame's time or by the timer's interval. Which
 * predicts it better tells them apart even if the two are close, and no one row decides. */
static bool is_on_a_timer(const struct gg_log *log)
{
    double frame_error = 0, timer_error = 0, clock_ms = 0, frames_ms = 0;
    size_t checked = 0, mismatched = 0, standing = 0;
    for (const struct gg_row *row = log->rows + GG_MIN(log->row_count, 2);
         row < log->rows + log->row_count; row++) {
        const double step_ms = gg_step_ms(row), previous_ms = gg_step_ms(row - 1);
        if (!(step_ms >= 0 && previous_ms >= 0) || isnan(row->frame_ms) ||
            gg_is_older_than_log(row))
            continue;
        const double error = relative_error(step_ms, row->frame_ms);
        checked++;
        standing += step_ms == 0;
        clock_ms += step_ms;
        frames_ms += row->frame_ms;
        mismatched += error > ROUNDING_ERROR;
        frame_error += error;
        timer_error += relative_error(step_ms, previous_ms) + ROUNDING_ERROR;
    }
    /* A spreadsheet can round the clock until only its sum means anything. */
    if ((double)standing > MIN_SHARE_MISMATCHED * (double)checked)
        return clock_ms > 0 && relative_error(clock_ms, frames_ms) > MAX_ERROR_OF_SUM;
    return frame_error > timer_error && mismatched > 1 &&
           (double)mismatched > MIN_SHARE_MISMATCHED * (double)checked;
}

/* How many rows after `row` have its frame time. */
static size_t count_repeats(const struct gg_log *log, size_t row)
{
    size_t next = row + 1;
    while (next < log->row_count && log->rows[next].frame_ms == log->rows[row].frame_ms)
        next++;
    return next - row - 1;
}

/* Whether the repeats outlast any next frame like this one. */
static bool repeats_too_long(const struct gg_row *row, size_t repeats)
{
    return repeats > 0 && (row[repeats].time_s - row->time_s) * 1000 > 2 * row->frame_ms;
}

static bool frame_times_vary(const struct gg_log *log)
{
    size_t distinct = 0, repeated = 0;
    for (size_t row = 0, repeats; row < log->row_count; row += repeats + 1, distinct++) {
        repeats = count_repeats(log, row);
        repeated += repeats_too_long(&log->rows[row], repeats);
    }
    return distinct >= MIN_DISTINCT_SAMPLES &&
           (double)repeated <= 1 + MAX_SHARE_REPEATED * (double)distinct;
}

/* While the game hangs, the timer keeps logging the last frame, as if all were well. */
static void mark_stalls(struct gg_log *log)
{
    if (!frame_times_vary(log))
        return;
    double stalled_s = 0;
    uint32_t line = 0;
    for (size_t i = 0, repeats; i < log->row_count; i += repeats + 1) {
        struct gg_row *row = &log->rows[i];
        repeats = count_repeats(log, i);
        const double span_s = row[repeats].time_s - row->time_s;
        if (repeats < MIN_STALL_REPEATS || !(span_s >= MIN_STALL_S) ||
            !repeats_too_long(row, repeats))
            continue;
        line = line ? line : row[1].line;
        stalled_s += span_s;
        for (size_t k = 1; k <= repeats; k++)
            row[k].frame_ms = INFINITY;
    }
    if (line)
        gg_log_add_fault(
            log, "line %u: samples repeat one frame for %.1f s in all, which counts as 0 FPS", line,
            stalled_s);
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    if (metadata->fps_times_ms > MICROSECONDS_THRESHOLD) {
        for (size_t row = 0; row < log->row_count; row++)
            log->rows[row].frame_ms /= 1000;
    }
    clear_leading_zeros(log);
    log->sampled = is_on_a_timer(log);
    if (log->sampled)
        gg_log_warn(log, "the rows are samples on a timer, so the figures are estimates, and "
                         "stutters are unknown. MangoHud logs each frame with log_interval=0");
    gg_reject_frames_older_than_log(log);
    if (!log->sampled)
        return true;
    mark_stalls(log);
    return gg_check_pauses(log);
}

const struct gg_layout gg_layout_mangohud = {
    .format = "mangohud",
    .fields = fields,
    .identifying_role = GG_ROLE_FPS,
    .other_columns = GG_ROLE_METRIC,
    .finish = finish,
};

/* The output_file of Mesa's Vulkan overlay. A row sums the frames of one period, which ends at the
 * first present after fps_sampling_period. */
#include "common/base/error.h"
#include "report/read/checks.h"
#include "report/read/header.h"

#include <errno.h>
#include <math.h>

#define FPS_ROUNDING 0.005 /* it is written with two decimals */
#define FLOAT_ERROR 1e-5

/* Until finish(), a row's frame time is its period, and its number the count of its frames. */
static const struct gg_layout_column fields[] = {
    {"device", GG_ROLE_IGNORED, NULL, 1},
    {"format", GG_ROLE_IGNORED, NULL, 1},
    {"fps", GG_ROLE_METRIC, GG_FPS_COLUMN, 1},
    {"frame", GG_ROLE_NUMBER, NULL, 1},
    {"frame_timing_us_", GG_ROLE_FRAME_TIME, NULL, 1e-3},
    {"acquire_timing_us_", GG_ROLE_METRIC, "acquire_timing_ms", 1e-3},
    {"present_timing_us_", GG_ROLE_METRIC, "present_timing_ms", 1e-3},
    {"gpu_timing_ns_", GG_ROLE_METRIC, "gpu_timing_ms", 1e-6},
    {0},
};

static bool matches(const struct gg_header *header)
{
    return gg_header_has(header, "frame_timing_us_") ||
           (gg_header_has(header, "device") && gg_header_has(header, "format") &&
            gg_header_has(header, "fps"));
}

/* The first row's sums include the very first present, which began the period. */
static double count_frames(const struct gg_log *log, const struct gg_column *fps, size_t index)
{
    const struct gg_row *row = &log->rows[index];
    if (!fps)
        return row->number - (index == 0 && row->number > 1);
    const double period_s = row->frame_ms / 1000;
    const double frames = gg_round_cell_value(gg_column_at(fps, index)) * period_s;
    const double whole = fmax(round(frames), 1);
    return fabs(frames - whole) <= FPS_ROUNDING * period_s + FLOAT_ERROR * whole ? whole : frames;
}

static void divide_sums(struct gg_log *log, size_t row, double presents)
{
    for (size_t i = 0; i < log->column_count; i++) {
        struct gg_column *column = &log->columns[i];
        if (column->values && !column->words)
            column->values[row] = presents > 0 ? (float)(column->values[row] / presents) : NAN;
    }
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    const struct gg_column *fps = gg_log_column(log, GG_FPS_COLUMN);
    if (!metadata->has_role[GG_ROLE_FRAME_TIME] || !(fps || metadata->has_role[GG_ROLE_NUMBER])) {
        gg_fail(EINVAL,
                "%s: a log of Mesa's overlay needs frame_timing, and fps or frame; turn them on in "
                "VK_LAYER_MESA_OVERLAY_CONFIG",
                log->path);
        return false;
    }
    bool has_periods = false;
    double time_s = 0;
    for (size_t i = 0; i < log->row_count; i++) {
        struct gg_row *row = &log->rows[i];
        const double frames = count_frames(log, fps, i);
        divide_sums(log, i, isnan(row->number) ? frames + (i == 0) : row->number);
        has_periods |= !isnan(frames) && frames != 1;
        time_s += fmax(row->frame_ms, 0) / 1000;
        row->time_s = time_s;
        row->number = NAN;
        /* The overlay writes every cell of every row, so an empty one is lost time. */
        row->untimed = row->untimed == GG_UNTIMED_ZERO && isnan(row->frame_ms)
                           ? GG_UNTIMED_ZERO
                           : GG_UNTIMED_UNREADABLE;
        row->frame_ms = frames >= 0 ? row->frame_ms / frames : NAN;
    }
    gg_log_remove_column(log, gg_log_find_column(log, GG_FPS_COLUMN));
    gg_withdraw_zero_columns(
        log, "0 in every row, which is also how the overlay logs what it cannot measure");
    if (has_periods)
        gg_log_mark_averaged(log, "Mesa's overlay logs each frame with fps_sampling_period=0");
    return true;
}

const struct gg_layout gg_layout_mesa = {
    .format = "mesa",
    .fields = fields,
    .other_columns = GG_ROLE_METRIC,
    .matches = matches,
    .finish = finish,
};

#include "report/analyse/worst.h"

#include "common/base/text.h"
#include "common/stats/percentile.h"

#include <math.h>

#define NEIGHBOURS_EACH_SIDE 200
#define MIN_NEIGHBOURS 10
/* An outlier differs from the median of its neighbours by more than this many median absolute
 * deviations, and by more than this share of the median. */
#define OUTLIER_MIN_DEVIATIONS 6
#define OUTLIER_MIN_SHARE 0.1

/* Compares the row's value with the neighbouring rows. A score above 1 marks an outlier. */
static struct gg_outlier score_outlier(const struct gg_log *log, const struct gg_column *column,
                                       size_t row)
{
    double neighbours[2 * NEIGHBOURS_EACH_SIDE + 1], value = column->values[row];
    size_t count = 0, end = GG_MIN(row + NEIGHBOURS_EACH_SIDE + 1, log->row_count);
    for (size_t i = row - GG_MIN(row, NEIGHBOURS_EACH_SIDE); i < end; i++) {
        if (i != row && !isnan(column->values[i]))
            neighbours[count++] = column->values[i];
    }
    if (count < MIN_NEIGHBOURS || isnan(value))
        return (struct gg_outlier){0};

    double median = gg_median(neighbours, count);
    for (size_t i = 0; i < count; i++)
        neighbours[i] = fabs(neighbours[i] - median);
    /* A duration can explain a slow frame only if it is a sizeable share of the frame time. */
    double scale = gg_has_suffix(column->name, "_ms") ? log->rows[row].frame_ms : fabs(median);
    double tolerance = column->words ? 0
                                     : fmax(OUTLIER_MIN_DEVIATIONS * gg_median(neighbours, count),
                                            OUTLIER_MIN_SHARE * scale);
    return (struct gg_outlier){column, gg_round_cell_value(value), gg_round_cell_value(median),
                               value == median ? 0 : fabs(value - median) / tolerance};
}

static void find_outliers(struct gg_worst_frame *frame, const struct gg_log *log)
{
    /* Beside a known cause, a value that merely coincides would read as a second one. */
    const size_t row = (size_t)(frame->row - log->rows);
    if (log->rows[row].cause != GG_CAUSE_NONE && log->rows[row].cause != GG_CAUSE_UNKNOWN)
        return;
    for (size_t i = 0; i < log->column_count; i++) {
        /* Ingredients have been weighed for the cause, and display times are mere effects. */
        if (!log->columns[i].values || log->columns[i].kind != GG_PLAIN_COLUMN)
            continue;
        struct gg_outlier outlier = score_outlier(log, &log->columns[i], row);
        if (outlier.score <= 1)
            continue;
        size_t position = frame->outlier_count;
        for (; position > 0 && frame->outliers[position - 1].score < outlier.score; position--) {
            if (position < GG_MAX_OUTLIERS)
                frame->outliers[position] = frame->outliers[position - 1];
        }
        if (position < GG_MAX_OUTLIERS)
            frame->outliers[position] = outlier;
        frame->outlier_count = GG_MIN(frame->outlier_count + 1, GG_MAX_OUTLIERS);
    }
}

size_t gg_find_slowest_rows(const struct gg_log *log, const struct gg_row **slowest, size_t most)
{
    size_t count = 0;
    for (const struct gg_row *row = log->rows; row < log->rows + log->row_count; row++) {
        if (!isfinite(row->frame_ms))
            continue;
        size_t position = count;
        for (; position > 0 && slowest[position - 1]->frame_ms < row->frame_ms; position--) {
            if (position < most)
                slowest[position] = slowest[position - 1];
        }
        if (position < most)
            slowest[position] = row;
        count = GG_MIN(count + 1, most);
    }
    return count;
}

void gg_find_worst_frames(struct gg_worst_frames *worst, const struct gg_log *log)
{
    const struct gg_row *slowest[GG_WORST_FRAMES];
    worst->count = log->averaged ? 0 : gg_find_slowest_rows(log, slowest, GG_WORST_FRAMES);
    for (size_t i = 0; i < worst->count; i++) {
        worst->frames[i] = (struct gg_worst_frame){.row = slowest[i]};
        find_outliers(&worst->frames[i], log);
    }
}

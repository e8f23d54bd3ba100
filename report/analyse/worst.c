#include "report/analyse/worst.h"

#include "common/base/text.h"

#include <math.h>
#include <stdlib.h>

#define NEIGHBOURS_EACH_SIDE 200
#define MIN_NEIGHBOURS 10
/* An unusual value lies this many median deviations from the median, and this share of it. */
#define UNUSUAL_DEVIATIONS 6
#define UNUSUAL_SHARE 0.1

static int ascending(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

/* Its strength is above 1 if it is unusual. */
static struct gg_outlier weigh(const struct gg_log *log, const struct gg_column *column, size_t row)
{
    double around[2 * NEIGHBOURS_EACH_SIDE + 1], value = column->values[row];
    size_t count = 0, end = GG_MIN(row + NEIGHBOURS_EACH_SIDE + 1, log->row_count);
    for (size_t i = row - GG_MIN(row, NEIGHBOURS_EACH_SIDE); i < end; i++) {
        if (i != row && !isnan(column->values[i]))
            around[count++] = column->values[i];
    }
    if (count < MIN_NEIGHBOURS || isnan(value))
        return (struct gg_outlier){0};

    double usual = median(around, count);
    for (size_t i = 0; i < count; i++)
        around[i] = fabs(around[i] - usual);
    /* A duration explains nothing unless it is a fair part of the frame. */
    double scale = gg_has_suffix(column->name, "_ms") ? log->rows[row].frame_ms : fabs(usual);
    double tolerance =
        column->words ? 0 : fmax(UNUSUAL_DEVIATIONS * median(around, count), UNUSUAL_SHARE * scale);
    return (struct gg_outlier){column, gg_cell_precision(value), gg_cell_precision(usual),
                               value == usual ? 0 : fabs(value - usual) / tolerance};
}

static void find_oddities(struct gg_worst_frame *frame, const struct gg_log *log)
{
    for (size_t i = 0; i < log->column_count; i++) {
        if (!log->columns[i].values)
            continue;
        struct gg_outlier outlier = weigh(log, &log->columns[i], (size_t)(frame->row - log->rows));
        if (outlier.strength <= 1)
            continue;
        size_t place = frame->outlier_count;
        for (; place > 0 && frame->outliers[place - 1].strength < outlier.strength; place--) {
            if (place < GG_MAX_OUTLIERS)
                frame->outliers[place] = frame->outliers[place - 1];
        }
        if (place < GG_MAX_OUTLIERS)
            frame->outliers[place] = outlier;
        frame->outlier_count = GG_MIN(frame->outlier_count + 1, GG_MAX_OUTLIERS);
    }
}

void gg_find_worst_frames(struct gg_worst_frames *worst, const struct gg_log *log)
{
    const struct gg_row *slowest[GG_WORST_FRAMES + 1];
    size_t count = 0;
    for (const struct gg_row *row = log->rows; row < log->rows + log->row_count; row++) {
        if (isnan(row->frame_ms))
            continue;
        size_t place = count;
        for (; place > 0 && slowest[place - 1]->frame_ms < row->frame_ms; place--)
            slowest[place] = slowest[place - 1];
        slowest[place] = row;
        count = GG_MIN(count + 1, GG_WORST_FRAMES);
    }
    worst->count = count;
    for (size_t i = 0; i < count; i++) {
        worst->frames[i] = (struct gg_worst_frame){.row = slowest[i]};
        find_oddities(&worst->frames[i], log);
    }
}

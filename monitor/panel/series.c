#include "monitor/panel/series.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"

#include <math.h>

/* The span covers this many slots. The spare ones are for the oldest column, which can begin before
 * the span. */
#define SHOWN_SLOTS 1536
#define MAX_PLOTTED 1e30

_Static_assert(SHOWN_SLOTS >= GG_PANEL_MAX_WIDTH, "each column has a slot of its own");

void gg_series_init(struct gg_series *series, uint64_t span_ns)
{
    series->slot_ns = span_ns / SHOWN_SLOTS;
    series->newest_slot = 0;
    for (size_t i = 0; i < GG_SERIES_SLOTS; i++)
        series->slots[i] = NAN;
}

static bool has_slot(const struct gg_series *series, uint64_t slot)
{
    return series->newest_slot - slot < GG_SERIES_SLOTS;
}

void gg_series_add(struct gg_series *series, uint64_t begin_ns, uint64_t end_ns, double number)
{
    uint64_t first = begin_ns / series->slot_ns, last = end_ns / series->slot_ns;
    uint64_t passed = last < series->newest_slot && has_slot(series, last)
                          ? 0
                          : GG_MIN(last - series->newest_slot, GG_SERIES_SLOTS);
    for (uint64_t i = 1; i <= passed; i++)
        series->slots[(series->newest_slot + i) % GG_SERIES_SLOTS] = NAN;
    if (passed)
        series->newest_slot = last;
    if (!(fabs(number) < MAX_PLOTTED))
        return;
    for (uint64_t slot = last + 1; slot-- > first && has_slot(series, slot);) {
        float *kept = &series->slots[slot % GG_SERIES_SLOTS];
        *kept = *kept > number ? *kept : (float)number;
    }
}

/* Column boundaries are fixed in time, not relative to the graph's edge, so the curve keeps its
 * shape as it scrolls. */
static int64_t column_of(const struct gg_series *series, int width, uint64_t time_ns)
{
    return ((int64_t)(time_ns / series->slot_ns + 1) * width - 1) / SHOWN_SLOTS;
}

/* This runs for every slot in every paint, so its loops neither divide nor test for NaN. */
void gg_series_resample(const struct gg_series *series, uint64_t end_ns, int width,
                        struct gg_curve *curve)
{
    curve->width = width;
    curve->first_column = column_of(series, width, end_ns) - (width - 1);
    const int64_t newest = (int64_t)series->newest_slot;
    const int64_t oldest = GG_MAX(newest - GG_SERIES_SLOTS + 1, 0);
    const int slots_per_column = SHOWN_SLOTS / width, extra_per_column = SHOWN_SLOTS % width;
    int64_t begin = curve->first_column * SHOWN_SLOTS / width;
    int extra = (int)(curve->first_column * SHOWN_SLOTS % width);
    size_t index = (size_t)GG_MAX(begin, oldest) % GG_SERIES_SLOTS;
    float min = INFINITY, max = -INFINITY;
    for (int x = 0; x < width; x++) {
        extra += extra_per_column;
        const int64_t end = begin + slots_per_column + (extra >= width);
        extra -= extra >= width ? width : 0;
        float column = -INFINITY;
        for (int64_t left = GG_MIN(end, newest + 1) - GG_MAX(begin, oldest); left > 0; left--) {
            column = series->slots[index] > column ? series->slots[index] : column;
            index = index + 1 < GG_SERIES_SLOTS ? index + 1 : 0;
        }
        begin = end;
        column = column > -INFINITY ? column : NAN;
        curve->columns[x] = column;
        max = column > max ? column : max;
        min = column < min ? column : min;
    }
    curve->min = min <= max ? min : NAN;
    curve->max = min <= max ? max : NAN;
}

float gg_curve_median(const struct gg_curve *curve)
{
    double known[GG_PANEL_MAX_WIDTH];
    size_t count = 0;
    for (int x = 0; x < curve->width; x++)
        if (!isnan(curve->columns[x]))
            known[count++] = curve->columns[x];
    return (float)gg_median(known, count);
}

int64_t gg_curve_column_at(const struct gg_curve *curve, const struct gg_series *series,
                           uint64_t time_ns)
{
    return column_of(series, curve->width, time_ns) - curve->first_column;
}

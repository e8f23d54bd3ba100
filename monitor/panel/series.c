#include "monitor/panel/series.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"

#include <math.h>

/* The span covers this many slots. The spare ones are for the oldest column, which can begin before
 * the span. */
#define SHOWN_SLOTS 1536
#define MAX_PLOTTED 1e30

_Static_assert(SHOWN_SLOTS >= GG_PANEL_MAX_WIDTH, "each column has a slot of its own");

/* Like fmaxf(), but inlined: this runs for every slot in every paint. */
static float max_known(float maybe_nan, float other)
{
    return other > maybe_nan || isnan(maybe_nan) ? other : maybe_nan;
}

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
        *kept = max_known(*kept, (float)number);
    }
}

void gg_series_resample(const struct gg_series *series, uint64_t end_ns, int width,
                        struct gg_curve *curve)
{
    /* Column boundaries are fixed in time, not relative to the graph's edge, so the curve keeps its
     * shape as it scrolls. */
    int64_t last_slot = (int64_t)(end_ns / series->slot_ns);
    int64_t first_column = ((last_slot + 1) * width - 1) / SHOWN_SLOTS - (width - 1);
    double known[GG_PANEL_MAX_WIDTH];
    size_t count = 0;
    curve->width = width;
    curve->min = curve->max = NAN;
    for (int x = 0; x < width; x++) {
        int64_t begin = (first_column + x) * SHOWN_SLOTS / width;
        int64_t end = (first_column + x + 1) * SHOWN_SLOTS / width;
        float column = NAN;
        for (int64_t slot = GG_MAX(begin, 0); slot < end; slot++)
            if (has_slot(series, (uint64_t)slot))
                column = max_known(column, series->slots[slot % GG_SERIES_SLOTS]);
        curve->columns[x] = column;
        curve->max = max_known(curve->max, column);
        curve->min = -max_known(-curve->min, -column);
        if (!isnan(column))
            known[count++] = column;
    }
    curve->median = (float)gg_median(known, count);
}

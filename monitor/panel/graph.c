#include "monitor/panel/graph.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"

#include <math.h>

/* The rest of the slots are for a column that reaches back past the span. */
#define SHOWN_SLOTS 1536
#define AXIS_HOLD_NS (2 * GG_SECOND)
#define MAX_PLOTTED 1e30

_Static_assert(SHOWN_SLOTS >= GG_PANEL_MAX_WIDTH, "each column has a slot of its own");

/* As fmaxf, which is a call. */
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
    /* Columns are tied to the clock and not to the graph's edge, so a shape scrolls unchanged. */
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

float gg_round_up(float number)
{
    static const float steps[] = {1, 1.5f, 2, 3, 4, 6, 8};
    if (!(number > 1e-20f))
        return 0;
    float decade = powf(10, floorf(log10f(number)));
    for (size_t i = 0; i < GG_COUNT(steps); i++)
        if (steps[i] * decade >= number)
            return steps[i] * decade;
    return 10 * decade;
}

float gg_axis_max_update(struct gg_axis_max *y_max, float needed, uint64_t now_ns)
{
    float value = gg_round_up(needed);
    if (value >= y_max->value || now_ns - y_max->needed_ns > AXIS_HOLD_NS)
        *y_max = (struct gg_axis_max){value, now_ns};
    return y_max->value;
}

/* The top edge of the line. */
static float y_of(const struct gg_plot *plot, float number)
{
    float range = plot->y_max - plot->y_min;
    float share = range > 0 ? GG_MIN((number - plot->y_min) / range, 1) : 0;
    return (float)plot->box.y +
           (1 - GG_MAX(share, 0)) * ((float)plot->box.height - plot->thickness);
}

void gg_curve_draw(const struct gg_curve *curve, const struct gg_plot *plot,
                   const struct gg_canvas *canvas)
{
    int reach = GG_MAX((int)plot->thickness, 1);
    float base = (float)(plot->box.y + plot->box.height);
    for (int x = 0; x < curve->width; x++) {
        float number = curve->columns[x];
        if (isnan(number))
            continue;
        /* The line runs down to its lower neighbours, which gives a step its side. */
        float lowest = number;
        for (int near = GG_MAX(x - reach, 0); near <= x + reach && near < curve->width; near++)
            if (curve->columns[near] < lowest)
                lowest = curve->columns[near];
        bool spike = number > plot->spike;
        uint32_t color = spike ? plot->spike_color : plot->color;
        float top = y_of(plot, number);
        gg_canvas_column(canvas, plot->box.x + x, top, base,
                         (struct gg_brush){color, spike ? 0.45f : plot->area_opacity});
        gg_canvas_column(canvas, plot->box.x + x, top, y_of(plot, lowest) + plot->thickness,
                         (struct gg_brush){color, 1});
    }
}

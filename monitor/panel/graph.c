#include "monitor/panel/graph.h"

#include "common/base/macros.h"

#include <math.h>

#define AXIS_HOLD_NS (2 * GG_SECOND)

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

float gg_plot_y(const struct gg_plot *plot, float number)
{
    float range = plot->y_max - plot->y_min;
    float share = range > 0 ? GG_MIN((number - plot->y_min) / range, 1) : 0;
    return (float)plot->box.y +
           (1 - GG_MAX(share, 0)) * ((float)plot->box.height - plot->thickness);
}

int gg_plot_reach(const struct gg_plot *plot)
{
    return GG_MAX((int)plot->thickness, 1);
}

void gg_curve_draw(const struct gg_curve *curve, const struct gg_plot *plot,
                   const struct gg_canvas *canvas)
{
    int radius = gg_plot_reach(plot);
    float base = (float)(plot->box.y + plot->box.height);
    int end = GG_MIN(curve->width, canvas->right - plot->box.x);
    for (int x = GG_MAX(canvas->left - plot->box.x, 0); x < end; x++) {
        float number = curve->columns[x];
        if (isnan(number))
            continue;
        /* Extend the line down to its lowest neighbour, so that a jump is drawn without a gap. */
        float lowest = number;
        for (int neighbour = GG_MAX(x - radius, 0);
             neighbour <= x + radius && neighbour < curve->width; neighbour++)
            if (curve->columns[neighbour] < lowest)
                lowest = curve->columns[neighbour];
        bool spike = number > plot->spike;
        uint32_t color = spike ? plot->spike_color : plot->color;
        float top = gg_plot_y(plot, number);
        gg_canvas_column(canvas, plot->box.x + x, top, base,
                         (struct gg_brush){color, spike ? 0.45f : plot->area_opacity});
        gg_canvas_column(canvas, plot->box.x + x, top, gg_plot_y(plot, lowest) + plot->thickness,
                         (struct gg_brush){color, 1});
    }
}

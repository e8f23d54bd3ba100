/* Scrolling graphs. Time runs along them, and each column shows the largest number in its time. */
#pragma once

#include "monitor/panel/canvas.h"
#include "monitor/panel/series.h"

/* The top of a graph, which rises at once and sinks only after a while. Zeroed, it is unset. */
struct gg_axis_max {
    float value;
    uint64_t needed_ns;
};

struct gg_plot {
    struct gg_pixel_box box;
    float y_min;
    float y_max; /* what is above it is cut off */
    float thickness;
    float area_opacity;
    uint32_t color;
    float spike; /* columns above it take `spike_color` */
    uint32_t spike_color;
};

/* The least round number that is `number` or more. */
float gg_round_up(float number);
float gg_axis_max_update(struct gg_axis_max *y_max, float needed, uint64_t now_ns);
void gg_curve_draw(const struct gg_curve *curve, const struct gg_plot *plot,
                   const struct gg_canvas *canvas);

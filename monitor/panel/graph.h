/* Scales and draws scrolling graphs. */
#pragma once

#include "monitor/panel/canvas.h"
#include "monitor/panel/series.h"

/* The top of a graph's y axis. It rises at once but falls only after a delay, so that the scale
 * does not flicker. Initialise with zeros. */
struct gg_axis_max {
    float value;
    uint64_t needed_ns;
};

struct gg_plot {
    struct gg_pixel_box box;
    float y_min;
    float y_max; /* larger values are clipped */
    float thickness;
    float area_opacity;
    uint32_t color;
    float spike; /* columns above this value are drawn in `spike_color` */
    uint32_t spike_color;
};

/* Rounds up to 1, 1.5, 2, 3, 4, 6 or 8 times a power of ten; 0 if `number` is not positive. */
float gg_round_up(float number);
float gg_axis_max_update(struct gg_axis_max *y_max, float needed, uint64_t now_ns);
/* The y coordinate of the top edge of the line for a value. */
float gg_plot_y(const struct gg_plot *plot, float number);
/* How many columns on each side affect a column's pixels. */
int gg_plot_reach(const struct gg_plot *plot);
void gg_curve_draw(const struct gg_curve *curve, const struct gg_plot *plot,
                   const struct gg_canvas *canvas);

/* Scrolling graphs. Time runs along them, and each column shows the largest number in its time. */
#pragma once

#include "common/protocol/protocol.h"
#include "monitor/panel/canvas.h"

#include <stdbool.h>

#define GG_SERIES_SLOTS 1600

struct gg_series {
    uint64_t slot_ns;
    uint64_t newest_slot;
    float slots[GG_SERIES_SLOTS]; /* NaN where nothing is known */
};

/* A series, fitted to a width. */
struct gg_curve {
    int width;
    float columns[GG_PANEL_MAX_WIDTH];
    float min; /* these three are NaN if all the columns are */
    float median;
    float max;
};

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

/* Empties a series, whose graph will show `span_ns`. */
void gg_series_init(struct gg_series *series, uint64_t span_ns);
void gg_series_add(struct gg_series *series, uint64_t begin_ns, uint64_t end_ns, double number);
void gg_series_resample(const struct gg_series *series, uint64_t end_ns, int width,
                        struct gg_curve *curve);
/* The least round number that is `number` or more. */
float gg_round_up(float number);
float gg_axis_max_update(struct gg_axis_max *y_max, float needed, uint64_t now_ns);
void gg_curve_draw(const struct gg_curve *curve, const struct gg_plot *plot,
                   const struct gg_canvas *canvas);

/* Finds the columns of a plot that must be drawn again. From one paint to the next a plot mostly
 * moves a pixel to the left, and moving pixels costs a fraction of drawing them. */
#pragma once

#include "monitor/panel/graph.h"

#include <stdbool.h>
#include <stddef.h>

#define GG_MAX_LAYERS 2

/* One of the curves in a plot. All layers have the same box, scale and thickness. */
struct gg_layer {
    struct gg_plot plot;
    struct gg_curve curve;
};

/* What a plot's pixels show. A width of 0 means nothing. */
struct gg_drawn_plot {
    int width;
    int64_t first_column;
    float y_min, y_max;
    struct gg_drawn_column {
        float numbers[GG_MAX_LAYERS];
        bool spikes[GG_MAX_LAYERS];
        bool labelled;
    } columns[GG_PANEL_MAX_WIDTH];
};

/* Scrolls the plot's pixels, and updates `drawn`. On entry, `stale` is true for the columns that
 * will get a label; on return, for all that must be drawn. `corner` is the backdrop's radius. */
void gg_plot_scroll(struct gg_drawn_plot *drawn, const struct gg_layer *layers, size_t layer_count,
                    int corner, const struct gg_canvas *canvas, bool stale[GG_PANEL_MAX_WIDTH]);

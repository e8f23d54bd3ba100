/* Lays out and draws each kind of line. All lengths scale with `em`, the font size in pixels. */
#pragma once

#include "monitor/panel/lines.h"
#include "monitor/panel/scroll.h"
#include "monitor/panel/spikes.h"

struct gg_theme {
    struct gg_font *font;
    const struct gg_panel_style *style;
    int em;
};

/* Line i covers the pixel rows from edges[i] up to edges[i + 1]. Unused edges are zero. */
struct gg_arrangement {
    struct gg_panel_layout layout;
    int em;
    int edges[GG_MAX_LINES + 1];
};

struct gg_graph {
    struct gg_series series;
    struct gg_axis_max y_max;
    struct gg_caption {
        float y_min, y_max, max;
        bool is_spike;
    } caption; /* as last drawn, like the plot */
    struct gg_drawn_plot drawn;
};

/* The data of all graphs. */
struct gg_graphs {
    uint64_t now_ns;
    uint64_t frames_end_ns;
    struct gg_graph frame;
    struct gg_series gpu;
    struct gg_spikes spikes;
    struct gg_graph metrics[GG_PANEL_MAX_GRAPHS];
};

/* Sets `theme->em` so that the lines fit the window, and drops lines if that is not enough. */
void gg_theme_arrange(struct gg_theme *theme, struct gg_panel_lines *lines, uint32_t surface_width,
                      uint32_t surface_height, struct gg_arrangement *arrangement);

int gg_theme_width(const struct gg_theme *theme);
/* The padding above the first line and below the last. */
int gg_theme_padding(const struct gg_theme *theme);
int gg_theme_height(const struct gg_theme *theme, const struct gg_panel_line *line);
/* Fills the canvas's clip range with the background. */
void gg_theme_clear(const struct gg_theme *theme, const struct gg_canvas *canvas);
/* Repaints the canvas's clip range with a line whose top is at `y`. With `is_update`, the line is a
 * graph that the canvas already shows, and only its changes are drawn. */
void gg_theme_draw(const struct gg_theme *theme, const struct gg_panel_line *line,
                   struct gg_graphs *graphs, const struct gg_canvas *canvas, int y, bool is_update);

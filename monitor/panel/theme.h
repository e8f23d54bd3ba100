/* How each kind of line looks, and where it goes. All lengths follow from `em`, the text's size. */
#pragma once

#include "monitor/panel/graph.h"
#include "monitor/panel/lines.h"

struct gg_theme {
    struct gg_font *font;
    const struct gg_panel_style *style;
    int em;
};

/* Line i has the rows from edges[i] up to edges[i + 1]. Unused edges are zero. */
struct gg_arrangement {
    struct gg_panel_layout layout;
    int em;
    int edges[GG_MAX_LINES + 1];
};

struct gg_graph {
    struct gg_series series;
    struct gg_axis_max y_max;
};

/* What scrolls. */
struct gg_graphs {
    uint64_t now_ns;
    uint64_t frames_end_ns;
    struct gg_graph frame;
    struct gg_series gpu;
    struct gg_graph metrics[GG_PANEL_MAX_GRAPHS];
};

/* Sets `look->em` so that the lines fit the window, and gives up lines if it must. */
void gg_theme_arrange(struct gg_theme *theme, struct gg_panel_lines *lines, uint32_t surface_width,
                      uint32_t surface_height, struct gg_arrangement *arrangement);

int gg_theme_width(const struct gg_theme *theme);
/* The room above the first line and below the last. */
int gg_theme_padding(const struct gg_theme *theme);
int gg_theme_height(const struct gg_theme *theme, const struct gg_panel_line *line);
/* Repaints the canvas's rows, with a line that starts at `y`. */
void gg_theme_draw(const struct gg_theme *theme, const struct gg_panel_line *line,
                   struct gg_graphs *graphs, const struct gg_canvas *canvas, int y);

#include "monitor/panel/plots.h"

#include <stdio.h>

#define CAPTION_TEXT 0.74
#define CAPTION_HEIGHT 1.3
/* Times the median frame time. */
#define SPIKE 2.0f
#define MIN_CEILING 1.5f
#define MAX_CEILING 4.0f

/* Draws a graph's backdrop, and returns a plot on it. */
static struct gg_plot begin_plot(const struct stage *stage, enum gg_panel_color color)
{
    const struct gg_theme *theme = stage->theme;
    int rim = pixels(theme, 0.25);
    struct gg_plot plot = {
        .box = {stage->left, stage->y + rim, stage->right - stage->left,
                gg_theme_height(theme, stage->line) - rim - pixels(theme, CAPTION_HEIGHT)},
        .thickness = fmaxf((float)theme->em / 11, 1.2f),
        .area_opacity = 0.16f,
        .color = theme->style->colors[color],
        .spike = INFINITY,
        .spike_color = theme->style->colors[GG_COLOR_ALERT],
    };
    gg_canvas_fill(stage->canvas, plot.box, (float)pixels(theme, 0.15),
                   ink(stage, GG_COLOR_TEXT, 0.06f));
    return plot;
}

/* Under the plot, where it hides none of it: the scale, and the highest point. */
static void write_caption(struct stage *stage, const struct gg_plot *plot, float peak,
                          const char *unit)
{
    if (isnan(peak))
        return;
    char one[GG_FIGURE_SIZE], other[GG_FIGURE_SIZE], text[GG_TEXT_SIZE];
    stage->y = plot->box.y + plot->box.height;
    enum gg_panel_color color = peak > plot->spike ? GG_COLOR_ALERT : GG_COLOR_LABEL;
    gg_figure_format(peak, 2, one);
    snprintf(text, sizeof(text), "max %s%s", one, unit);
    write_right(stage, pen_at(stage, CAPTION_TEXT, color, 0.95), text);

    gg_figure_format(plot->floor, plot->floor == floorf(plot->floor) ? 0 : 2, one);
    gg_figure_format(plot->ceiling, plot->ceiling == floorf(plot->ceiling) ? 0 : 2, other);
    snprintf(text, sizeof(text), "%s to %s%s", one, other, unit);
    struct gg_pen pen = pen_at(stage, CAPTION_TEXT, GG_COLOR_LABEL, 0.95);
    pen.ink.opacity = 0.7f;
    write_left(stage, pen, text);
}

void gg_draw_frame_graph(struct stage *stage)
{
    struct gg_graphs *graphs = stage->graphs;
    struct gg_plot plot = begin_plot(stage, GG_COLOR_FRAME);
    struct gg_curve frames, gpu;
    gg_series_trace(&graphs->frame.series, graphs->frames_end_ns, plot.box.width, &frames);
    gg_series_trace(&graphs->gpu, graphs->frames_end_ns, plot.box.width, &gpu);
    /* A huge spike is cut off, and not allowed to flatten the rest; `max` tells its height. */
    float needed = fminf(fmaxf(fmaxf(frames.peak, gpu.peak), frames.median * MIN_CEILING),
                         frames.median * MAX_CEILING);
    plot.ceiling = gg_ceiling_follow(&graphs->frame.ceiling, needed, graphs->now_ns);

    struct gg_plot gpu_plot = plot;
    gpu_plot.color = stage->theme->style->colors[GG_COLOR_GPU];
    gpu_plot.area_opacity = 0.3f;
    gg_curve_draw(&gpu, &gpu_plot, stage->canvas);
    plot.area_opacity = 0.1f;
    plot.spike = frames.median * SPIKE;
    gg_curve_draw(&frames, &plot, stage->canvas);
    write_caption(stage, &plot, frames.peak, " ms");
}

void gg_draw_metric_graph(struct stage *stage)
{
    struct gg_graph *graph = &stage->graphs->metrics[stage->line->graph];
    struct gg_plot plot = begin_plot(stage, GG_COLOR_CPU);
    struct gg_curve curve;
    gg_series_trace(&graph->series, stage->graphs->now_ns, plot.box.width, &curve);
    plot.floor = -gg_round_up(-curve.least);
    plot.ceiling = gg_ceiling_follow(&graph->ceiling, curve.peak, stage->graphs->now_ns);
    gg_curve_draw(&curve, &plot, stage->canvas);
    write_caption(stage, &plot, curve.peak, "");
}

#include "monitor/panel/plots.h"

#include <stdio.h>

#define CAPTION_TEXT 0.74
#define CAPTION_HEIGHT 1.3
/* These three are multiples of the median frame time. */
#define SPIKE_FACTOR 2.0f
#define MIN_AXIS_FACTOR 1.5f
#define MAX_AXIS_FACTOR 4.0f

/* Draws a graph's backdrop, and returns a plot on it. */
static struct gg_plot begin_plot(const struct gg_line_context *context, enum gg_panel_color color)
{
    const struct gg_theme *theme = context->theme;
    int inset = pixels(theme, 0.25);
    struct gg_plot plot = {
        .box = {context->left, context->y + inset, context->right - context->left,
                gg_theme_height(theme, context->line) - inset - pixels(theme, CAPTION_HEIGHT)},
        .thickness = fmaxf((float)theme->em / 11, 1.2f),
        .area_opacity = 0.16f,
        .color = theme->style->colors[color],
        .spike = INFINITY,
        .spike_color = theme->style->colors[GG_COLOR_ALERT],
    };
    gg_canvas_fill(context->canvas, plot.box, (float)pixels(theme, 0.15),
                   brush(context, GG_COLOR_TEXT, 0.06f));
    return plot;
}

/* Writes the scale and the maximum below the plot, where they hide none of the curve. */
static void write_caption(struct gg_line_context *context, const struct gg_plot *plot, float max,
                          const char *unit)
{
    if (isnan(max))
        return;
    char number_text[GG_PANEL_NUMBER_SIZE], max_text[GG_PANEL_NUMBER_SIZE], text[GG_TEXT_SIZE];
    context->y = plot->box.y + plot->box.height;
    enum gg_panel_color color = max > plot->spike ? GG_COLOR_ALERT : GG_COLOR_LABEL;
    gg_panel_format_number(max, 2, number_text);
    snprintf(text, sizeof(text), "max %s%s", number_text, unit);
    write_right(context, pen_at(context, CAPTION_TEXT, color, 0.95), text);

    gg_panel_format_number(plot->y_min, plot->y_min == floorf(plot->y_min) ? 0 : 2, number_text);
    gg_panel_format_number(plot->y_max, plot->y_max == floorf(plot->y_max) ? 0 : 2, max_text);
    snprintf(text, sizeof(text), "%s to %s%s", number_text, max_text, unit);
    struct gg_pen pen = pen_at(context, CAPTION_TEXT, GG_COLOR_LABEL, 0.95);
    pen.brush.opacity = 0.7f;
    write_left(context, pen, text);
}

void gg_draw_frame_graph(struct gg_line_context *context)
{
    struct gg_graphs *graphs = context->graphs;
    struct gg_plot plot = begin_plot(context, GG_COLOR_FRAME);
    struct gg_curve frames, gpu;
    gg_series_resample(&graphs->frame.series, graphs->frames_end_ns, plot.box.width, &frames);
    gg_series_resample(&graphs->gpu, graphs->frames_end_ns, plot.box.width, &gpu);
    /* Clip a huge spike so that it does not flatten the curve; the caption gives its height. */
    float needed = fminf(fmaxf(fmaxf(frames.max, gpu.max), frames.median * MIN_AXIS_FACTOR),
                         frames.median * MAX_AXIS_FACTOR);
    plot.y_max = gg_axis_max_update(&graphs->frame.y_max, needed, graphs->now_ns);

    struct gg_plot gpu_plot = plot;
    gpu_plot.color = context->theme->style->colors[GG_COLOR_GPU];
    gpu_plot.area_opacity = 0.3f;
    gg_curve_draw(&gpu, &gpu_plot, context->canvas);
    plot.area_opacity = 0.1f;
    plot.spike = frames.median * SPIKE_FACTOR;
    gg_curve_draw(&frames, &plot, context->canvas);
    write_caption(context, &plot, frames.max, " ms");
}

void gg_draw_metric_graph(struct gg_line_context *context)
{
    struct gg_graph *graph = &context->graphs->metrics[context->line->graph];
    struct gg_plot plot = begin_plot(context, GG_COLOR_CPU);
    struct gg_curve curve;
    gg_series_resample(&graph->series, context->graphs->now_ns, plot.box.width, &curve);
    plot.y_min = -gg_round_up(-curve.min);
    plot.y_max = gg_axis_max_update(&graph->y_max, curve.max, context->graphs->now_ns);
    gg_curve_draw(&curve, &plot, context->canvas);
    write_caption(context, &plot, curve.max, "");
}

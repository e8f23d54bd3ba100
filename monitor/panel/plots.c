#include "monitor/panel/plots.h"

#include <stdio.h>
#include <string.h>

#define CAPTION_HEIGHT 1.3
#define BACKDROP_RADIUS 0.15
#define LABEL_PADDING 0.25
/* These three are multiples of the median frame time. */
#define SPIKE_FACTOR 2.0f
#define MIN_AXIS_FACTOR 1.5f
#define MAX_AXIS_FACTOR 4.0f

static struct gg_plot plot_for(const struct gg_line_context *context, enum gg_panel_color color)
{
    const struct gg_theme *theme = context->theme;
    int inset = pixels(theme, 0.25);
    return (struct gg_plot){
        .box = {context->left, context->y + inset, context->right - context->left,
                gg_theme_height(theme, context->line) - inset - pixels(theme, CAPTION_HEIGHT)},
        .thickness = fmaxf((float)theme->em / 11, 1.2f),
        .area_opacity = 0.16f,
        .color = theme->style->colors[color],
        .spike = INFINITY,
        .spike_color = theme->style->colors[GG_COLOR_ALERT],
    };
}

/* Draws the backdrop and the curves. `stale` is as for gg_plot_scroll(). */
static void draw_layers(const struct gg_line_context *context, struct gg_graph *graph,
                        const struct gg_layer *layers, size_t count, bool *stale)
{
    const struct gg_pixel_box box = layers->plot.box;
    const int corner = pixels(context->theme, BACKDROP_RADIUS);
    if (!context->is_update)
        graph->drawn.width = 0;
    gg_plot_scroll(&graph->drawn, layers, count, corner, context->canvas, stale);
    for (int begin = 0, end; begin < box.width; begin = end) {
        for (end = begin + 1; end < box.width && stale[end] == stale[begin];)
            end++;
        if (!stale[begin])
            continue;
        const struct gg_canvas run = gg_canvas_clip(
            context->canvas, (struct gg_pixel_box){box.x + begin, box.y, end - begin, box.height});
        gg_theme_clear(context->theme, &run);
        gg_canvas_fill(&run, box, (float)corner, brush(context, GG_COLOR_TEXT, 0.06f));
        for (size_t i = 0; i < count; i++)
            gg_curve_draw(&layers[i].curve, &layers[i].plot, &run);
    }
}

static bool is_same_caption(const struct gg_caption *one, const struct gg_caption *other)
{
    return one->y_min == other->y_min && one->y_max == other->y_max && one->max == other->max &&
           one->is_spike == other->is_spike;
}

/* Writes the scale and the maximum below the plot, where they hide none of the curve. */
static void write_caption(struct gg_line_context *context, struct gg_graph *graph,
                          const struct gg_layer *layer, const char *unit)
{
    const struct gg_plot *plot = &layer->plot;
    const float max = layer->curve.max;
    const struct gg_caption caption = {plot->y_min, plot->y_max, max, max > plot->spike};
    if (context->is_update && is_same_caption(&caption, &graph->caption))
        return;
    graph->caption = caption;
    context->y = plot->box.y + plot->box.height;
    struct gg_canvas rows = *context->canvas;
    rows.top = context->y;
    gg_theme_clear(context->theme, &rows);
    if (isnan(max))
        return;
    struct gg_line_context below = *context;
    below.canvas = &rows;
    char number_text[GG_PANEL_NUMBER_SIZE], max_text[GG_PANEL_NUMBER_SIZE], text[GG_TEXT_SIZE];
    enum gg_panel_color color = caption.is_spike ? GG_COLOR_ALERT : GG_COLOR_LABEL;
    gg_panel_format_number(max, 2, number_text);
    snprintf(text, sizeof(text), "max %s%s", number_text, unit);
    write_right(&below, pen_at(&below, TINY_TEXT, color, 0.95), text);

    gg_panel_format_number(plot->y_min, plot->y_min == floorf(plot->y_min) ? 0 : 2, number_text);
    gg_panel_format_number(plot->y_max, plot->y_max == floorf(plot->y_max) ? 0 : 2, max_text);
    snprintf(text, sizeof(text), "%s to %s%s", number_text, max_text, unit);
    struct gg_pen pen = pen_at(&below, TINY_TEXT, GG_COLOR_LABEL, 0.95);
    pen.brush.opacity = 0.7f;
    write_left(&below, pen, text);
}

static struct gg_pen label_pen(const struct gg_line_context *context)
{
    return pen_at(context, SMALL_TEXT, GG_COLOR_BACKGROUND, 0);
}

static int label_width(const void *line_context, enum gg_cause cause)
{
    const struct gg_line_context *context = line_context;
    return width_of(context, label_pen(context), gg_cause_name(cause)) +
           2 * pixels(context->theme, LABEL_PADDING);
}

/* A label is a flag at the top of the plot. A faint pole joins it to a spike that is lower. */
static void draw_label(const struct gg_line_context *context, const struct gg_layer *frames,
                       const struct gg_spike_label *label)
{
    const struct gg_pixel_box plot = frames->plot.box;
    const struct gg_canvas canvas = gg_canvas_clip(context->canvas, plot);
    const enum gg_panel_color color =
        label->cause == GG_CAUSE_UNKNOWN ? GG_COLOR_LABEL : GG_COLOR_ALERT;
    struct gg_pen pen = label_pen(context);
    const struct gg_pixel_box flag = {plot.x + label->x, plot.y, label->width, pen.size * 5 / 4};
    gg_canvas_column(&canvas, plot.x + label->first, (float)plot.y,
                     gg_plot_y(&frames->plot, frames->curve.columns[label->last]),
                     brush(context, color, 0.5f));
    gg_canvas_fill(&canvas, flag, (float)pixels(context->theme, BACKDROP_RADIUS),
                   brush(context, color, 1));
    pen.x = flag.x + pixels(context->theme, LABEL_PADDING);
    pen.baseline = flag.y + (pen.size * 9 + 5) / 10;
    const struct gg_canvas inside = gg_canvas_clip(&canvas, flag);
    gg_font_write(context->theme->font, &inside, pen, gg_cause_name(label->cause));
}

void gg_draw_frame_graph(struct gg_line_context *context)
{
    struct gg_graphs *graphs = context->graphs;
    struct gg_layer layers[2], *gpu = &layers[0], *frames = &layers[1];
    frames->plot = plot_for(context, GG_COLOR_FRAME);
    const int width = frames->plot.box.width;
    gg_series_resample(&graphs->frame.series, graphs->frames_end_ns, width, &frames->curve);
    gg_series_resample(&graphs->gpu, graphs->frames_end_ns, width, &gpu->curve);
    /* Clip a huge spike so that it does not flatten the curve; the caption gives its height. */
    const float median = gg_curve_median(&frames->curve);
    float needed = fminf(fmaxf(fmaxf(frames->curve.max, gpu->curve.max), median * MIN_AXIS_FACTOR),
                         median * MAX_AXIS_FACTOR);
    frames->plot.y_max = gg_axis_max_update(&graphs->frame.y_max, needed, graphs->now_ns);
    gpu->plot = frames->plot;
    gpu->plot.color = context->theme->style->colors[GG_COLOR_GPU];
    gpu->plot.area_opacity = 0.3f;
    frames->plot.area_opacity = 0.1f;
    frames->plot.spike = median * SPIKE_FACTOR;

    struct gg_spike_label labels[GG_SPIKE_SLOTS];
    const struct gg_spike_ruler ruler = {label_width, context, pixels(context->theme, GAP)};
    const size_t label_count =
        gg_spikes_place(&graphs->spikes, &graphs->frame.series, &frames->curve, ruler, labels);
    bool stale[GG_PANEL_MAX_WIDTH] = {0};
    for (size_t i = 0; i < label_count; i++) {
        memset(stale + labels[i].x, true, (size_t)labels[i].width);
        stale[labels[i].first] = true;
    }
    draw_layers(context, &graphs->frame, layers, GG_COUNT(layers), stale);
    for (size_t i = 0; i < label_count; i++)
        draw_label(context, frames, &labels[i]);
    write_caption(context, &graphs->frame, frames, " ms");
}

void gg_draw_metric_graph(struct gg_line_context *context)
{
    struct gg_graph *graph = &context->graphs->metrics[context->line->graph];
    struct gg_layer layer;
    layer.plot = plot_for(context, GG_COLOR_CPU);
    gg_series_resample(&graph->series, context->graphs->now_ns, layer.plot.box.width, &layer.curve);
    layer.plot.y_min = -gg_round_up(-layer.curve.min);
    layer.plot.y_max = gg_axis_max_update(&graph->y_max, layer.curve.max, context->graphs->now_ns);
    bool stale[GG_PANEL_MAX_WIDTH] = {0};
    draw_layers(context, graph, &layer, 1, stale);
    write_caption(context, graph, &layer, "");
}

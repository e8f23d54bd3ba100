#include "monitor/panel/theme.h"

#include "monitor/panel/plots.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Lengths are in ems. */
#define WIDTH 15.8
#define SIDE_PADDING 0.85
#define PADDING 0.55
#define CORNER_RADIUS 0.7
#define LARGE_TEXT 2.5
#define BAR_WIDTH 3.6
#define NOTICE_PITCH 1.15
#define NOTICE_LINES 3

/* Right-aligns a number in at least the width of `widest`, so that the text beside it does not move
 * when the number changes. */
static void write_number(struct gg_line_context *context, struct gg_pen pen, const char *number,
                         const char *widest)
{
    int reserved = context->right - width_of(context, pen, widest) - pixels(context->theme, GAP);
    write_right(context, pen, number);
    context->right = GG_MIN(context->right, reserved);
}

static void draw_badge(struct gg_line_context *context, enum gg_panel_color color, double baseline,
                       const char *text)
{
    const struct gg_theme *theme = context->theme;
    struct gg_pen pen = pen_at(context, SMALL_TEXT, color, baseline);
    int side = pixels(theme, 0.45), inset = pixels(theme, 0.26);
    int cap_height = (int)lround(pen.size * 0.73);
    struct gg_pixel_box box = {.y = pen.baseline - cap_height - inset,
                               .width = width_of(context, pen, text) + 2 * side,
                               .height = cap_height + 2 * inset};
    box.x = context->right - box.width;
    gg_canvas_fill(context->canvas, box, (float)box.height / 2, brush(context, color, 0.18f));
    context->right -= side;
    write_right(context, pen, text);
    context->right -= side;
}

static void draw_headline(struct gg_line_context *context)
{
    static const enum gg_panel_color limit_colors[] = {
        [GG_LIMIT_CPU] = GG_COLOR_CPU,
        [GG_LIMIT_GPU] = GG_COLOR_GPU,
        [GG_LIMIT_WAIT] = GG_COLOR_LABEL,
    };
    const struct gg_panel_line *line = context->line;
    const double upper = 1.05, lower = 2.5;
    struct gg_line_context above = *context;
    if (*line->text)
        draw_badge(&above, limit_colors[line->limit], upper, line->text);
    if (*line->numbers[1]) {
        write_number(context, pen_at(context, 1, GG_COLOR_TEXT, lower), line->numbers[1], "000");
        write_right(context, pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, lower), "1% low");
    }
    if (*line->numbers[0]) {
        /* Shrink the font rather than truncate the number. */
        struct gg_pen pen = pen_at(context, LARGE_TEXT, GG_COLOR_TEXT, lower);
        struct gg_pen unit = pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, lower);
        int max_width =
            pen.max_width - width_of(context, unit, "FPS") - pixels(context->theme, 2 * GAP);
        pen.max_width = GG_PANEL_MAX_WIDTH;
        while (pen.size > context->theme->em &&
               width_of(context, pen, line->numbers[0]) > max_width)
            pen.size -= (pen.size + 7) / 8;
        write_left(context, pen, line->numbers[0]);
        write_left(context, pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, lower), "FPS");
    }
}

/* Marks the method in the right margin: a dot for a sampled value, a ring for a held one. */
static void draw_method(const struct gg_line_context *context)
{
    enum gpugauge_method method = context->line->method;
    if (method != GPUGAUGE_SAMPLED && method != GPUGAUGE_HELD)
        return;
    const struct gg_theme *theme = context->theme;
    int size = GG_MAX(pixels(theme, 0.27), 4), inset = GG_MAX(pixels(theme, 0.06), 1);
    struct gg_pixel_box box = {context->right + (pixels(theme, SIDE_PADDING) - size) / 2,
                               context->y + pixels(theme, 0.72) - size / 2, size, size};
    gg_canvas_fill(context->canvas, box, (float)size / 2, brush(context, GG_COLOR_LABEL, 0.4f));
    if (method == GPUGAUGE_HELD) {
        struct gg_pixel_box hole = {box.x + inset, box.y + inset, size - 2 * inset,
                                    size - 2 * inset};
        gg_canvas_fill(context->canvas, hole, (float)hole.width / 2,
                       brush(context, GG_COLOR_BACKGROUND, 0.9f));
    }
}

/* The labels' colours serve as the legend of the frame graph. */
static void draw_times(struct gg_line_context *context)
{
    static const struct {
        const char *label;
        enum gg_panel_color color;
    } times[] = {{"Frame", GG_COLOR_FRAME}, {"CPU", GG_COLOR_CPU}, {"GPU", GG_COLOR_GPU}};
    const double upper = 1.05, lower = 2.25;
    draw_method(context); /* applies to the GPU time, the rightmost number */
    for (int i = 0; i < (int)GG_COUNT(times); i++) {
        struct gg_line_context cell = *context;
        cell.left += (context->right - context->left) * i * 7 / 20;
        cell.right = cell.left + (context->right - context->left) * 7 / 20;
        struct gg_line_context above = cell;
        write_left(&above, pen_at(&above, SMALL_TEXT, times[i].color, upper), times[i].label);
        write_left(&cell, pen_at(&cell, 1.1, GG_COLOR_TEXT, lower), context->line->numbers[i]);
        write_left(&cell, pen_at(&cell, SMALL_TEXT, GG_COLOR_LABEL, lower), "ms");
    }
}

static void draw_display(struct gg_line_context *context)
{
    static const struct {
        const char *label, *unit;
        int left_pct, right_pct;
    } cells[] = {
        {"Shown", "ms", 0, 25},
        {"Latency", "ms", 25, 52},
        {"Anim. err", "ms", 52, 83},
        {"Drops", "%", 83, 105}, /* the smallest text reaches into the margin */
    };
    const double upper = 0.9, lower = 1.95;
    const int width = context->right - context->left;
    for (size_t i = 0; i < GG_COUNT(cells); i++) {
        struct gg_line_context cell = *context;
        cell.left = context->left + width * cells[i].left_pct / 100;
        cell.right = context->left + width * cells[i].right_pct / 100;
        struct gg_line_context above = cell;
        const bool is_alert = i + 1 == GG_COUNT(cells) && context->line->has_drops;
        write_left(&above, pen_at(&above, TINY_TEXT, GG_COLOR_LABEL, upper), cells[i].label);
        write_left(&cell, pen_at(&cell, 0.93, is_alert ? GG_COLOR_ALERT : GG_COLOR_TEXT, lower),
                   context->line->numbers[i]);
        /* A unit that does not fit is left out, since an ellipsis would seem to cut the number. */
        cell.left -= pixels(context->theme, GAP / 2);
        struct gg_pen unit = pen_at(&cell, TINY_TEXT, GG_COLOR_LABEL, lower);
        unit.max_width = GG_PANEL_MAX_WIDTH;
        if (cell.left + width_of(&cell, unit, cells[i].unit) <= cell.right)
            write_left(&cell, unit, cells[i].unit);
    }
}

#define ROW_BASELINE 1.02

/* Draws a percentage bar at the right end of the free space, if it fits. */
static void draw_bar(const struct gg_line_context *context)
{
    const struct gg_theme *theme = context->theme;
    int width = pixels(theme, BAR_WIDTH), height = pixels(theme, 0.32);
    struct gg_pixel_box box = {context->right - width, context->y + pixels(theme, 0.7) - height / 2,
                               width, height};
    if (box.x < context->left)
        return;
    gg_canvas_fill(context->canvas, box, (float)height / 2, brush(context, GG_COLOR_TEXT, 0.12f));
    box.width = (width * (int)context->line->percent + 50) / 100;
    gg_canvas_fill(context->canvas, box, (float)GG_MIN(box.width, height) / 2,
                   brush(context, context->line->accent, 1));
}

static void draw_metric(struct gg_line_context *context)
{
    const struct gg_panel_line *line = context->line;
    draw_method(context);
    struct gg_pen pen = pen_at(context, 0.93, GG_COLOR_TEXT, ROW_BASELINE);
    if (*line->text) {
        pen.max_width = pen.max_width * 2 / 3;
        pen.brush = brush(context, line->accent, 1);
        write_right(context, pen, line->text);
    } else {
        struct gg_pen unit = pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, ROW_BASELINE);
        unit.max_width /= 3;
        context->right -=
            GG_MAX(width_of(context, unit, line->unit), width_of(context, unit, "MHz"));
        unit.x = context->right;
        gg_font_write(context->theme->font, context->canvas, unit, line->unit);
        context->right -= pixels(context->theme, GAP);
        write_number(context, pen, line->numbers[0], "0000");
    }
    write_left(context, pen_at(context, 0.93, GG_COLOR_LABEL, ROW_BASELINE), line->label);
    if (line->has_bar)
        draw_bar(context);
}

static struct gg_pen faint_pen(const struct gg_line_context *context)
{
    struct gg_pen pen = pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, ROW_BASELINE);
    pen.brush.opacity = 0.8f;
    return pen;
}

static void draw_missing(struct gg_line_context *context)
{
    const struct gg_panel_line *line = context->line;
    struct gg_pen pen = faint_pen(context);
    pen.max_width = pen.max_width * 2 / 3;
    write_right(context, pen, line->text);
    char others[GG_PANEL_NUMBER_SIZE] = "";
    if (line->others)
        snprintf(others, sizeof(others), "+%u", line->others);
    pen = faint_pen(context);
    pen.max_width -= width_of(context, pen, others) + pixels(context->theme, GAP);
    write_left(context, pen, line->label);
    write_left(context, faint_pen(context), others);
}

static void draw_left_out(struct gg_line_context *context)
{
    char text[GG_TEXT_SIZE];
    snprintf(text, sizeof(text), "+%u more, with no room", context->line->others);
    write_left(context, faint_pen(context), text);
}

/* Drops up to two leading words, the vendor and the brand, since the model comes last. */
static const char *shorten_name(const struct gg_line_context *context, struct gg_pen pen,
                                const char *name)
{
    int max_width = pen.max_width;
    pen.max_width = GG_PANEL_MAX_WIDTH;
    for (int word = 0; word < 2 && strchr(name, ' ') && width_of(context, pen, name) > max_width;
         word++)
        name = strchr(name, ' ') + 1;
    return name;
}

static void draw_device(struct gg_line_context *context)
{
    const double baseline = 1.4;
    if (context->y > gg_theme_padding(context->theme)) {
        struct gg_pixel_box rule = {context->left, context->y + pixels(context->theme, 0.2),
                                    context->right - context->left, pixels(context->theme, 0.06)};
        gg_canvas_fill(context->canvas, rule, 0, brush(context, GG_COLOR_TEXT, 0.12f));
    }
    if (context->line->logging)
        draw_badge(context, GG_COLOR_ALERT, baseline, "LOG");
    write_right(context, pen_at(context, SMALL_TEXT, GG_COLOR_TEXT, baseline), context->line->text);
    struct gg_pen pen = pen_at(context, SMALL_TEXT, GG_COLOR_LABEL, baseline);
    write_left(context, pen, shorten_name(context, pen, context->line->label));
}

static int write_notice(const struct gg_line_context *context)
{
    struct gg_pen pen = pen_at(context, SMALL_TEXT, GG_COLOR_NOTICE, 0.9);
    if (context->line->kind == GG_PANEL_LINE_REASON)
        pen.brush = faint_pen(context).brush;
    return gg_font_write_lines(context->theme->font, context->canvas, pen,
                               pixels(context->theme, NOTICE_PITCH), NOTICE_LINES,
                               context->line->text);
}

static void draw_notice(struct gg_line_context *context)
{
    write_notice(context);
}

static void draw_banner(struct gg_line_context *context)
{
    const struct gg_theme *theme = context->theme;
    const int overhang = pixels(theme, 0.35);
    const struct gg_pixel_box box = {context->left - overhang, context->y,
                                     context->right - context->left + 2 * overhang,
                                     pixels(theme, 1.6)};
    gg_canvas_fill(context->canvas, box, (float)overhang, brush(context, GG_COLOR_NOTICE, 1));
    const double baseline = 1.15;
    write_left(context, pen_at(context, SMALL_TEXT, GG_COLOR_BACKGROUND, baseline),
               context->line->label);
    write_right(context, pen_at(context, 1, GG_COLOR_BACKGROUND, baseline), context->line->text);
}

static const struct {
    double height;
    void (*draw)(struct gg_line_context *context);
} kinds[] = {
    [GG_PANEL_LINE_HEADLINE] = {3.0, draw_headline},
    [GG_PANEL_LINE_TIMES] = {2.6, draw_times},
    [GG_PANEL_LINE_FRAME_GRAPH] = {4.9, gg_draw_frame_graph},
    [GG_PANEL_LINE_DISPLAY] = {2.3, draw_display},
    [GG_PANEL_LINE_METRIC] = {1.3, draw_metric},
    [GG_PANEL_LINE_MISSING] = {1.3, draw_missing},
    [GG_PANEL_LINE_LEFT_OUT] = {1.3, draw_left_out},
    [GG_PANEL_LINE_REASON] = {NOTICE_PITCH, draw_notice},
    [GG_PANEL_LINE_METRIC_GRAPH] = {3.6, gg_draw_metric_graph},
    [GG_PANEL_LINE_DEVICE] = {1.75, draw_device},
    [GG_PANEL_LINE_NOTICE] = {NOTICE_PITCH, draw_notice},
    [GG_PANEL_LINE_BANNER] = {1.75, draw_banner},
};

int gg_theme_width(const struct gg_theme *theme)
{
    return pixels(theme, WIDTH);
}

int gg_theme_padding(const struct gg_theme *theme)
{
    return pixels(theme, PADDING);
}

static struct gg_line_context context_for(const struct gg_theme *theme,
                                          const struct gg_panel_line *line)
{
    int side = pixels(theme, SIDE_PADDING);
    return (struct gg_line_context){
        .theme = theme, .line = line, .left = side, .right = gg_theme_width(theme) - side};
}

int gg_theme_height(const struct gg_theme *theme, const struct gg_panel_line *line)
{
    int height = pixels(theme, kinds[line->kind].height);
    if (kinds[line->kind].draw != draw_notice)
        return height;
    struct gg_line_context measuring = context_for(theme, line);
    return height * write_notice(&measuring) + pixels(theme, 0.1);
}

void gg_theme_clear(const struct gg_theme *theme, const struct gg_canvas *canvas)
{
    const struct gg_panel_style *style = theme->style;
    gg_canvas_clear(canvas, (float)pixels(theme, CORNER_RADIUS),
                    (struct gg_brush){style->colors[GG_COLOR_BACKGROUND], (float)style->opacity});
}

void gg_theme_draw(const struct gg_theme *theme, const struct gg_panel_line *line,
                   struct gg_graphs *graphs, const struct gg_canvas *canvas, int y, bool is_update)
{
    struct gg_line_context context = context_for(theme, line);
    context.graphs = graphs;
    context.canvas = canvas;
    context.is_update = is_update;
    context.y = y;
    if (!is_update)
        gg_theme_clear(theme, canvas);
    kinds[line->kind].draw(&context);
}

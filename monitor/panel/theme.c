#include "monitor/panel/theme.h"

#include "monitor/panel/plots.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Lengths are in ems. */
#define WIDTH 15.8
#define SIDE 0.85
#define PADDING 0.55
#define CORNER 0.7
#define SMALL_TEXT 0.82
#define LARGE_TEXT 2.5
#define BAR_WIDTH 3.6
#define NOTICE_PITCH 1.15
#define NOTICE_LINES 3

/* Writes a figure in at least the room of `widest`, so that its neighbour stays put. */
static void write_figure(struct stage *stage, struct gg_pen pen, const char *figure,
                         const char *widest)
{
    int reserved = stage->right - width_of(stage, pen, widest) - pixels(stage->theme, GAP);
    write_right(stage, pen, figure);
    stage->right = GG_MIN(stage->right, reserved);
}

static void draw_badge(struct stage *stage, enum gg_panel_color color, double baseline,
                       const char *text)
{
    const struct gg_theme *theme = stage->theme;
    struct gg_pen pen = pen_at(stage, SMALL_TEXT, color, baseline);
    int side = pixels(theme, 0.45), rim = pixels(theme, 0.26);
    int capitals = (int)lround(pen.size * 0.73);
    struct gg_pixel_box box = {.y = pen.baseline - capitals - rim,
                               .width = width_of(stage, pen, text) + 2 * side,
                               .height = capitals + 2 * rim};
    box.x = stage->right - box.width;
    gg_canvas_fill(stage->canvas, box, (float)box.height / 2, ink(stage, color, 0.18f));
    stage->right -= side;
    write_right(stage, pen, text);
    stage->right -= side;
}

static void draw_headline(struct stage *stage)
{
    static const enum gg_panel_color limit_colors[] = {
        [GG_LIMIT_CPU] = GG_COLOR_CPU,
        [GG_LIMIT_GPU] = GG_COLOR_GPU,
        [GG_LIMIT_WAIT] = GG_COLOR_LABEL,
    };
    const struct gg_panel_line *line = stage->line;
    const double upper = 1.05, lower = 2.5;
    struct stage above = *stage;
    if (*line->text)
        draw_badge(&above, limit_colors[line->limit], upper, line->text);
    if (*line->figures[1]) {
        write_figure(stage, pen_at(stage, 1, GG_COLOR_TEXT, lower), line->figures[1], "000");
        write_right(stage, pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, lower), "1% low");
    }
    if (*line->figures[0]) {
        /* A number is never cut short: it shrinks. */
        struct gg_pen pen = pen_at(stage, LARGE_TEXT, GG_COLOR_TEXT, lower);
        struct gg_pen unit = pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, lower);
        int room = pen.room - width_of(stage, unit, "FPS") - pixels(stage->theme, 2 * GAP);
        pen.room = GG_PANEL_MAX_WIDTH;
        while (pen.size > stage->theme->em && width_of(stage, pen, line->figures[0]) > room)
            pen.size -= (pen.size + 7) / 8;
        write_left(stage, pen, line->figures[0]);
        write_left(stage, pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, lower), "FPS");
    }
}

/* In the margin: a dot for a mean of samples, a ring for what a slower sensor holds. */
static void draw_method(const struct stage *stage)
{
    enum gpugauge_method method = stage->line->method;
    if (method != GPUGAUGE_SAMPLED && method != GPUGAUGE_HELD)
        return;
    const struct gg_theme *theme = stage->theme;
    int size = GG_MAX(pixels(theme, 0.27), 4), rim = GG_MAX(pixels(theme, 0.06), 1);
    struct gg_pixel_box box = {stage->right + (pixels(theme, SIDE) - size) / 2,
                               stage->y + pixels(theme, 0.72) - size / 2, size, size};
    gg_canvas_fill(stage->canvas, box, (float)size / 2, ink(stage, GG_COLOR_LABEL, 0.4f));
    if (method == GPUGAUGE_HELD) {
        struct gg_pixel_box hole = {box.x + rim, box.y + rim, size - 2 * rim, size - 2 * rim};
        gg_canvas_fill(stage->canvas, hole, (float)hole.width / 2,
                       ink(stage, GG_COLOR_BACKGROUND, 0.9f));
    }
}

/* Their colours are the graph's legend. */
static void draw_times(struct stage *stage)
{
    static const struct {
        const char *label;
        enum gg_panel_color color;
    } times[] = {{"Frame", GG_COLOR_FRAME}, {"CPU", GG_COLOR_CPU}, {"GPU", GG_COLOR_GPU}};
    const double upper = 1.05, lower = 2.25;
    draw_method(stage); /* of the GPU's time, which stands at that edge */
    for (int i = 0; i < (int)GG_COUNT(times); i++) {
        struct stage cell = *stage;
        cell.left += (stage->right - stage->left) * i * 7 / 20;
        cell.right = cell.left + (stage->right - stage->left) * 7 / 20;
        struct stage above = cell;
        write_left(&above, pen_at(&above, SMALL_TEXT, times[i].color, upper), times[i].label);
        write_left(&cell, pen_at(&cell, 1.1, GG_COLOR_TEXT, lower), stage->line->figures[i]);
        write_left(&cell, pen_at(&cell, SMALL_TEXT, GG_COLOR_LABEL, lower), "ms");
    }
}

#define ROW_BASELINE 1.02

/* At the right of the room that is left, if there is enough. */
static void draw_bar(const struct stage *stage)
{
    const struct gg_theme *theme = stage->theme;
    int width = pixels(theme, BAR_WIDTH), height = pixels(theme, 0.32);
    struct gg_pixel_box box = {stage->right - width, stage->y + pixels(theme, 0.7) - height / 2,
                               width, height};
    if (box.x < stage->left)
        return;
    gg_canvas_fill(stage->canvas, box, (float)height / 2, ink(stage, GG_COLOR_TEXT, 0.12f));
    box.width = (width * (int)stage->line->percent + 50) / 100;
    gg_canvas_fill(stage->canvas, box, (float)GG_MIN(box.width, height) / 2,
                   ink(stage, stage->line->accent, 1));
}

static void draw_metric(struct stage *stage)
{
    const struct gg_panel_line *line = stage->line;
    draw_method(stage);
    struct gg_pen pen = pen_at(stage, 0.93, GG_COLOR_TEXT, ROW_BASELINE);
    if (*line->text) {
        pen.room = pen.room * 2 / 3;
        pen.ink = ink(stage, line->accent, 1);
        write_right(stage, pen, line->text);
    } else {
        struct gg_pen unit = pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, ROW_BASELINE);
        unit.room /= 3;
        stage->right -= GG_MAX(width_of(stage, unit, line->unit), width_of(stage, unit, "MHz"));
        unit.x = stage->right;
        gg_font_write(stage->theme->font, stage->canvas, unit, line->unit);
        stage->right -= pixels(stage->theme, GAP);
        write_figure(stage, pen, line->figures[0], "0000");
    }
    write_left(stage, pen_at(stage, 0.93, GG_COLOR_LABEL, ROW_BASELINE), line->label);
    if (line->metered)
        draw_bar(stage);
}

static struct gg_pen faint_pen(const struct stage *stage)
{
    struct gg_pen pen = pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, ROW_BASELINE);
    pen.ink.opacity = 0.8f;
    return pen;
}

static void draw_missing(struct stage *stage)
{
    const struct gg_panel_line *line = stage->line;
    struct gg_pen pen = faint_pen(stage);
    pen.room = pen.room * 2 / 3;
    write_right(stage, pen, line->text);
    char others[GG_FIGURE_SIZE] = "";
    if (line->others)
        snprintf(others, sizeof(others), "+%u", line->others);
    pen = faint_pen(stage);
    pen.room -= width_of(stage, pen, others) + pixels(stage->theme, GAP);
    write_left(stage, pen, line->label);
    write_left(stage, faint_pen(stage), others);
}

static void draw_left_out(struct stage *stage)
{
    char text[GG_TEXT_SIZE];
    snprintf(text, sizeof(text), "+%u more, with no room", stage->line->others);
    write_left(stage, faint_pen(stage), text);
}

/* A GPU's model stands last in its name, so the maker and the brand go first. */
static const char *shorten_name(const struct stage *stage, struct gg_pen pen, const char *name)
{
    int room = pen.room;
    pen.room = GG_PANEL_MAX_WIDTH;
    for (int word = 0; word < 2 && strchr(name, ' ') && width_of(stage, pen, name) > room; word++)
        name = strchr(name, ' ') + 1;
    return name;
}

static void draw_device(struct stage *stage)
{
    const double baseline = 1.4;
    if (stage->y > gg_theme_padding(stage->theme)) {
        struct gg_pixel_box rule = {stage->left, stage->y + pixels(stage->theme, 0.2),
                                    stage->right - stage->left, pixels(stage->theme, 0.06)};
        gg_canvas_fill(stage->canvas, rule, 0, ink(stage, GG_COLOR_TEXT, 0.12f));
    }
    if (stage->line->logging)
        draw_badge(stage, GG_COLOR_ALERT, baseline, "LOG");
    write_right(stage, pen_at(stage, SMALL_TEXT, GG_COLOR_TEXT, baseline), stage->line->text);
    struct gg_pen pen = pen_at(stage, SMALL_TEXT, GG_COLOR_LABEL, baseline);
    write_left(stage, pen, shorten_name(stage, pen, stage->line->label));
}

static int write_notice(const struct stage *stage)
{
    return gg_font_write_lines(stage->theme->font, stage->canvas,
                               pen_at(stage, SMALL_TEXT, GG_COLOR_NOTICE, 0.9),
                               pixels(stage->theme, NOTICE_PITCH), NOTICE_LINES, stage->line->text);
}

static void draw_notice(struct stage *stage)
{
    write_notice(stage);
}

static const struct {
    double height;
    void (*draw)(struct stage *stage);
} kinds[] = {
    [GG_PANEL_LINE_HEADLINE] = {3.0, draw_headline},
    [GG_PANEL_LINE_TIMES] = {2.6, draw_times},
    [GG_PANEL_LINE_FRAME_GRAPH] = {4.9, gg_draw_frame_graph},
    [GG_PANEL_LINE_METRIC] = {1.3, draw_metric},
    [GG_PANEL_LINE_MISSING] = {1.3, draw_missing},
    [GG_PANEL_LINE_LEFT_OUT] = {1.3, draw_left_out},
    [GG_PANEL_LINE_METRIC_GRAPH] = {3.6, gg_draw_metric_graph},
    [GG_PANEL_LINE_DEVICE] = {1.75, draw_device},
    [GG_PANEL_LINE_NOTICE] = {NOTICE_PITCH, draw_notice},
};

int gg_theme_width(const struct gg_theme *theme)
{
    return pixels(theme, WIDTH);
}

int gg_theme_padding(const struct gg_theme *theme)
{
    return pixels(theme, PADDING);
}

static struct stage stage_of(const struct gg_theme *theme, const struct gg_panel_line *line)
{
    int side = pixels(theme, SIDE);
    return (struct stage){
        .theme = theme, .line = line, .left = side, .right = gg_theme_width(theme) - side};
}

int gg_theme_height(const struct gg_theme *theme, const struct gg_panel_line *line)
{
    int height = pixels(theme, kinds[line->kind].height);
    if (line->kind != GG_PANEL_LINE_NOTICE)
        return height;
    struct stage unseen = stage_of(theme, line);
    return height * write_notice(&unseen) + pixels(theme, 0.1);
}

void gg_theme_draw(const struct gg_theme *theme, const struct gg_panel_line *line,
                   struct gg_graphs *graphs, const struct gg_canvas *canvas, int y)
{
    struct stage stage = stage_of(theme, line);
    stage.graphs = graphs;
    stage.canvas = canvas;
    stage.y = y;
    gg_canvas_clear(canvas, (float)pixels(theme, CORNER),
                    ink(&stage, GG_COLOR_BACKGROUND, (float)theme->style->opacity));
    kinds[line->kind].draw(&stage);
}

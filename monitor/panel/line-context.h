/* The state for drawing one line of the HUD: `left` and `right` bound the space that is still free.
 * Lengths of type double are in ems. */
#pragma once

#include "common/base/macros.h"
#include "monitor/panel/theme.h"

#include <math.h>

#define GAP 0.3
#define SMALL_TEXT 0.82
#define TINY_TEXT 0.74
#define MIN_TEXT_PIXELS 9

struct gg_line_context {
    const struct gg_theme *theme;
    const struct gg_panel_line *line;
    struct gg_graphs *graphs;
    const struct gg_canvas *canvas;
    bool is_update; /* see gg_theme_draw() */
    int y;
    int left;
    int right;
};

static inline int pixels(const struct gg_theme *theme, double ems)
{
    return (int)lround(theme->em * ems);
}

static inline struct gg_brush brush(const struct gg_line_context *context,
                                    enum gg_panel_color color, float opacity)
{
    return (struct gg_brush){context->theme->style->colors[color], opacity};
}

static inline struct gg_pen pen_at(const struct gg_line_context *context, double size,
                                   enum gg_panel_color color, double baseline)
{
    return (struct gg_pen){
        .size = GG_MAX(pixels(context->theme, size), MIN_TEXT_PIXELS),
        .brush = brush(context, color, 1),
        .x = context->left,
        .baseline = context->y + pixels(context->theme, baseline),
        .max_width = context->right - context->left,
    };
}

/* write_left() and write_right() draw at one end of the free space, and shrink that space by the
 * text's width and a gap. */
static inline void write_left(struct gg_line_context *context, struct gg_pen pen, const char *text)
{
    if (*text)
        context->left += gg_font_write(context->theme->font, context->canvas, pen, text) +
                         pixels(context->theme, GAP);
}

static inline void write_right(struct gg_line_context *context, struct gg_pen pen, const char *text)
{
    pen.x = context->right;
    pen.align_right = true;
    if (*text)
        context->right -= gg_font_write(context->theme->font, context->canvas, pen, text) +
                          pixels(context->theme, GAP);
}

static inline int width_of(const struct gg_line_context *context, struct gg_pen pen,
                           const char *text)
{
    return gg_font_write(context->theme->font, NULL, pen, text);
}

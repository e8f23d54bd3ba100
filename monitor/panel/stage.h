/* A line that is being drawn, and the room that is left in it. Lengths in doubles are ems. */
#pragma once

#include "common/base/macros.h"
#include "monitor/panel/theme.h"

#include <math.h>

#define GAP 0.3
#define MIN_TEXT_PIXELS 9

struct stage {
    const struct gg_theme *theme;
    const struct gg_panel_line *line;
    struct gg_graphs *graphs;
    const struct gg_canvas *canvas;
    int y;
    int left;
    int right;
};

static inline int pixels(const struct gg_theme *theme, double ems)
{
    return (int)lround(theme->em * ems);
}

static inline struct gg_ink ink(const struct stage *stage, enum gg_panel_color color, float opacity)
{
    return (struct gg_ink){stage->theme->style->colors[color], opacity};
}

static inline struct gg_pen pen_at(const struct stage *stage, double size,
                                   enum gg_panel_color color, double baseline)
{
    return (struct gg_pen){
        .size = GG_MAX(pixels(stage->theme, size), MIN_TEXT_PIXELS),
        .ink = ink(stage, color, 1),
        .x = stage->left,
        .baseline = stage->y + pixels(stage->theme, baseline),
        .room = stage->right - stage->left,
    };
}

/* These two write at one side of the room that is left, and take that much of it and a gap. */
static inline void write_left(struct stage *stage, struct gg_pen pen, const char *text)
{
    if (*text)
        stage->left +=
            gg_font_write(stage->theme->font, stage->canvas, pen, text) + pixels(stage->theme, GAP);
}

static inline void write_right(struct stage *stage, struct gg_pen pen, const char *text)
{
    pen.x = stage->right;
    pen.leftwards = true;
    if (*text)
        stage->right -=
            gg_font_write(stage->theme->font, stage->canvas, pen, text) + pixels(stage->theme, GAP);
}

static inline int width_of(const struct stage *stage, struct gg_pen pen, const char *text)
{
    return gg_font_write(stage->theme->font, NULL, pen, text);
}

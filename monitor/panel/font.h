/* Draws text in the embedded font. Any bytes are safe: invalid UTF-8 and characters without a glyph
 * show as U+FFFD, and text that is too wide ends in an ellipsis. */
#pragma once

#include "monitor/panel/canvas.h"

#include <stdbool.h>

#define GG_TEXT_SIZE 192

struct gg_font;

/* How and where text is drawn. */
struct gg_pen {
    int size; /* of the font, in pixels */
    struct gg_brush brush;
    int x;
    int baseline;
    int max_width;    /* in pixels */
    bool align_right; /* the text ends at `x` */
};

/* NULL on failure, with gpugauge_last_error() set. */
struct gg_font *gg_font_create(void);
void gg_font_destroy(struct gg_font *font);
/* Returns the text's width. With `canvas` NULL, this function and the next only measure. */
int gg_font_write(struct gg_font *font, const struct gg_canvas *canvas, struct gg_pen pen,
                  const char *text);
/* Wraps the text at spaces into lines that are `pitch` pixels apart. Returns the line count. */
int gg_font_write_lines(struct gg_font *font, const struct gg_canvas *canvas, struct gg_pen pen,
                        int pitch, int max_lines, const char *text);

/* A page of text and graphs that may be taller than the terminal. */
#pragma once

#include "common/base/macros.h"

enum gg_screen_style {
    GG_STYLE_PLAIN,
    GG_STYLE_DIM,
    GG_STYLE_BOLD,
    GG_STYLE_TITLE,
    GG_STYLE_WARNING,
    GG_STYLE_GRAPH, /* the first of four graph colours */
    GG_STYLE_COUNT = GG_STYLE_GRAPH + 4,
};

struct gg_screen_box {
    int row, column, width, height;
};

/* Prints the error if it fails. */
bool gg_screen_open(void);
void gg_screen_close(void);
/* Starts an empty page, and returns its width. */
int gg_screen_begin(void);
/* Shows the part of the page that is scrolled into view. `height` is the page's, in rows. */
void gg_screen_show(int height);
/* Handles the pending keys, without waiting. False if the user quits or the terminal is gone. */
bool gg_screen_read_keys(void);

/* Writes at most `width` columns, and returns the column after the text. */
int gg_screen_write(int row, int column, int width, enum gg_screen_style style, const char *format,
                    ...) GG_PRINTF(5, 6);
void gg_screen_rule(int row, int column, int width);
/* A bar for each value, the last on the right. A NaN leaves a gap; zero shows as a low line. */
void gg_screen_graph(struct gg_screen_box box, enum gg_screen_style style, const double *values,
                     double top);

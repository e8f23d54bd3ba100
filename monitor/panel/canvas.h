/* Draws anti-aliased shapes on RGBA pixels with premultiplied alpha. */
#pragma once

#include <stdint.h>

struct gg_canvas {
    uint8_t *pixels;
    int width;
    int height;
    /* The clip range: only the pixels within it are drawn. It excludes `bottom` and `right`. */
    int top;
    int bottom;
    int left;
    int right;
};

struct gg_pixel_box {
    int x;
    int y;
    int width;
    int height;
};

struct gg_brush {
    uint32_t color; /* 0xRRGGBB */
    float opacity;
};

/* The same pixels, with the clip range narrowed to `box`. */
struct gg_canvas gg_canvas_clip(const struct gg_canvas *canvas, struct gg_pixel_box box);
/* Moves the clip range's pixels left by fewer columns than it has. Its last columns stay. */
void gg_canvas_scroll(const struct gg_canvas *canvas, int columns);
/* Overwrites the clip range with the background: a rounded rectangle as large as the canvas. */
void gg_canvas_clear(const struct gg_canvas *canvas, float radius, struct gg_brush brush);
void gg_canvas_fill(const struct gg_canvas *canvas, struct gg_pixel_box box, float radius,
                    struct gg_brush brush);
/* Draws a vertical line one pixel wide. `top` and `bottom` may be fractional. */
void gg_canvas_column(const struct gg_canvas *canvas, int x, float top, float bottom,
                      struct gg_brush brush);
/* `coverage` has a byte for each pixel of the box. */
void gg_canvas_mask(const struct gg_canvas *canvas, struct gg_pixel_box box,
                    const uint8_t *coverage, struct gg_brush brush);

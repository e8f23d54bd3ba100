/* Anti-aliased shapes on premultiplied R, G, B, A bytes. */
#pragma once

#include <stdint.h>

struct gg_canvas {
    uint8_t *pixels;
    int width;
    int height;
    /* Only rows from `top` up to `bottom` are touched. */
    int top;
    int bottom;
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

/* Replaces the rows with those of a rounded rectangle as large as the canvas. */
void gg_canvas_clear(const struct gg_canvas *canvas, float radius, struct gg_brush brush);
void gg_canvas_fill(const struct gg_canvas *canvas, struct gg_pixel_box box, float radius,
                    struct gg_brush brush);
/* One pixel wide, between two heights that need not be whole. */
void gg_canvas_column(const struct gg_canvas *canvas, int x, float top, float bottom,
                      struct gg_brush brush);
/* `coverage` has a byte for each pixel of the box. */
void gg_canvas_mask(const struct gg_canvas *canvas, struct gg_pixel_box box,
                    const uint8_t *coverage, struct gg_brush brush);

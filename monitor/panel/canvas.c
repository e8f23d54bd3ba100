#include "monitor/panel/canvas.h"

#include "common/base/macros.h"

#include <math.h>
#include <string.h>

static uint8_t *pixel_at(const struct gg_canvas *canvas, int x, int y)
{
    return canvas->pixels + ((size_t)y * (size_t)canvas->width + (size_t)x) * 4;
}

/* Blends two 8-bit channels at once, one in each 16-bit half of the word. */
static uint32_t mix_pair(uint32_t under, uint32_t over, uint32_t alpha)
{
    uint32_t sum = (over & 0xff00ff) * alpha + (under & 0xff00ff) * (255 - alpha) + 0x800080;
    return (sum + (sum >> 8 & 0xff00ff)) >> 8 & 0xff00ff;
}

static uint32_t opaque_pixel(uint32_t color)
{
    const uint8_t bytes[4] = {(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color, 255};
    uint32_t pixel;
    memcpy(&pixel, bytes, sizeof(pixel));
    return pixel;
}

static inline void blend(uint8_t *pixel, uint32_t over, float opacity)
{
    uint32_t alpha = (uint32_t)(opacity * 255 + 0.5f); /* NOLINT(bugprone-incorrect-roundings) */
    uint32_t under;
    memcpy(&under, pixel, sizeof(under));
    under = mix_pair(under, over, alpha) | mix_pair(under >> 8, over >> 8, alpha) << 8;
    memcpy(pixel, &under, sizeof(under));
}

/* How far a pixel's centre lies inside a rounded corner, along one axis; 0 or less outside. */
static float depth_in_corner(int position, int length, float radius)
{
    return radius - 0.5f - (float)GG_MIN(position, length - 1 - position);
}

static float rounded_coverage(struct gg_pixel_box box, float radius, int x, int y)
{
    float depth_x = depth_in_corner(x - box.x, box.width, radius);
    float depth_y = depth_in_corner(y - box.y, box.height, radius);
    if (depth_x <= 0 || depth_y <= 0)
        return 1;
    return fminf(fmaxf(radius + 0.5f - hypotf(depth_x, depth_y), 0), 1);
}

/* Most runs of pixels cover one flat colour, so the previous pixel's result is reused. */
static void blend_run(uint8_t *pixel, size_t step, int count, uint32_t over, float opacity)
{
    uint8_t under[4] = {0}, result[4] = {0};
    blend(result, over, opacity);
    for (int i = 0; i < count; i++) {
        uint8_t *next = pixel + (size_t)i * step;
        if (memcmp(next, under, 4) != 0) {
            memcpy(under, next, 4);
            memcpy(result, next, 4);
            blend(result, over, opacity);
        }
        memcpy(next, result, 4);
    }
}

void gg_canvas_fill(const struct gg_canvas *canvas, struct gg_pixel_box box, float radius,
                    struct gg_brush brush)
{
    uint32_t over = opaque_pixel(brush.color);
    int right = GG_MIN(box.x + box.width, canvas->right);
    int bottom = GG_MIN(box.y + box.height, canvas->bottom);
    int left = GG_MAX(box.x, canvas->left);
    for (int y = GG_MAX(box.y, canvas->top); y < bottom && left < right; y++) {
        if (depth_in_corner(y - box.y, box.height, radius) <= 0) {
            blend_run(pixel_at(canvas, left, y), 4, right - left, over, brush.opacity);
            continue;
        }
        for (int x = left; x < right; x++)
            blend(pixel_at(canvas, x, y), over,
                  brush.opacity * rounded_coverage(box, radius, x, y));
    }
}

struct gg_canvas gg_canvas_clip(const struct gg_canvas *canvas, struct gg_pixel_box box)
{
    struct gg_canvas clipped = *canvas;
    clipped.top = GG_MAX(canvas->top, box.y);
    clipped.bottom = GG_MIN(canvas->bottom, box.y + box.height);
    clipped.left = GG_MAX(canvas->left, box.x);
    clipped.right = GG_MAX(GG_MIN(canvas->right, box.x + box.width), clipped.left);
    return clipped;
}

void gg_canvas_scroll(const struct gg_canvas *canvas, int columns)
{
    for (int y = canvas->top; columns && y < canvas->bottom; y++)
        memmove(pixel_at(canvas, canvas->left, y), pixel_at(canvas, canvas->left + columns, y),
                (size_t)(canvas->right - canvas->left - columns) * 4);
}

void gg_canvas_clear(const struct gg_canvas *canvas, float radius, struct gg_brush brush)
{
    const struct gg_pixel_box whole = {0, 0, canvas->width, canvas->height};
    size_t size = (size_t)(canvas->right - canvas->left) * 4;
    for (int y = canvas->top; y < canvas->bottom; y++) {
        uint8_t *row = pixel_at(canvas, canvas->left, y);
        if (y > canvas->top && depth_in_corner(y, canvas->height, radius) <= 0 &&
            depth_in_corner(y - 1, canvas->height, radius) <= 0) {
            memcpy(row, pixel_at(canvas, canvas->left, y - 1), size);
            continue;
        }
        const struct gg_canvas one_row =
            gg_canvas_clip(canvas, (struct gg_pixel_box){0, y, canvas->width, 1});
        memset(row, 0, size);
        gg_canvas_fill(&one_row, whole, radius, brush);
    }
}

void gg_canvas_column(const struct gg_canvas *canvas, int x, float top, float bottom,
                      struct gg_brush brush)
{
    top = GG_MAX(top, (float)canvas->top);
    bottom = GG_MIN(bottom, (float)canvas->bottom);
    if (x < canvas->left || x >= canvas->right || !(top < bottom))
        return;
    uint32_t over = opaque_pixel(brush.color);
    int first = (int)top, last = (int)bottom;
    blend(pixel_at(canvas, x, first), over,
          brush.opacity * (GG_MIN(bottom, (float)(first + 1)) - top));
    if (last > first + 1)
        blend_run(pixel_at(canvas, x, first + 1), (size_t)canvas->width * 4, last - first - 1, over,
                  brush.opacity);
    if (last > first && (float)last < bottom)
        blend(pixel_at(canvas, x, last), over, brush.opacity * (bottom - (float)last));
}

void gg_canvas_mask(const struct gg_canvas *canvas, struct gg_pixel_box box,
                    const uint8_t *coverage, struct gg_brush brush)
{
    uint32_t over = opaque_pixel(brush.color);
    int right = GG_MIN(box.x + box.width, canvas->right);
    int bottom = GG_MIN(box.y + box.height, canvas->bottom);
    for (int y = GG_MAX(box.y, canvas->top); y < bottom; y++)
        for (int x = GG_MAX(box.x, canvas->left); x < right; x++) {
            uint8_t covered = coverage[(y - box.y) * box.width + x - box.x];
            if (covered)
                blend(pixel_at(canvas, x, y), over, brush.opacity / 255 * (float)covered);
        }
}

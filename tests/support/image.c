#include "tests/support/image.h"

#include <png.h>
#include <stdlib.h>

struct image *image_create(unsigned width, unsigned height)
{
    struct image *image = test_allocate(sizeof *image);
    *image = (struct image){width, height, test_allocate((size_t)width * height * 3)};
    return image;
}

struct image *image_read_png(const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&png, path)) {
        struct image *image = image_create(png.width, png.height);
        png.format = PNG_FORMAT_RGB;
        if (png_image_finish_read(&png, NULL, image->rgb, 0, NULL))
            return image;
    }
    test_abort(__FILE__, __LINE__, "cannot read %s: %s", path, png.message);
}

void image_save_png(const struct image *image, const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&png, path, 0, image->rgb, 0, NULL))
        test_abort(__FILE__, __LINE__, "cannot write %s: %s", path, png.message);
}

static uint8_t *pixel_address(const struct image *image, unsigned x, unsigned y)
{
    if (x >= image->width || y >= image->height)
        test_abort(__FILE__, __LINE__, "no pixel %u,%u in an image of %ux%u", x, y, image->width,
                   image->height);
    return image->rgb + ((size_t)y * image->width + x) * 3;
}

struct image *image_crop(const struct image *image, struct area area)
{
    struct image *part = image_create(area.width, area.height);
    for (unsigned y = 0; y < area.height; y++) {
        for (unsigned x = 0; x < area.width; x++)
            memcpy(pixel_address(part, x, y), pixel_address(image, area.x + x, area.y + y), 3);
    }
    return part;
}

uint32_t image_pixel(const struct image *image, unsigned x, unsigned y)
{
    const uint8_t *rgb = pixel_address(image, x, y);
    return (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
}

bool colour_near(uint32_t one, uint32_t other, unsigned tolerance)
{
    for (int shift = 0; shift < 24; shift += 8) {
        if (abs((int)(one >> shift & 0xff) - (int)(other >> shift & 0xff)) > (int)tolerance)
            return false;
    }
    return true;
}

size_t image_count(const struct image *image, uint32_t colour, unsigned tolerance)
{
    size_t count = 0;
    for (unsigned y = 0; y < image->height; y++) {
        for (unsigned x = 0; x < image->width; x++)
            count += colour_near(image_pixel(image, x, y), colour, tolerance);
    }
    return count;
}

struct area image_bounds(const struct image *image, uint32_t background, unsigned tolerance)
{
    unsigned left = image->width, top = image->height, right = 0, bottom = 0;
    for (unsigned y = 0; y < image->height; y++) {
        for (unsigned x = 0; x < image->width; x++) {
            if (colour_near(image_pixel(image, x, y), background, tolerance))
                continue;
            left = x < left ? x : left;
            top = y < top ? y : top;
            right = x >= right ? x + 1 : right;
            bottom = y + 1;
        }
    }
    return right ? (struct area){left, top, right - left, bottom - top} : (struct area){0};
}

size_t image_differences(const struct image *one, const struct image *other, unsigned tolerance)
{
    if (one->width != other->width || one->height != other->height)
        test_abort(__FILE__, __LINE__, "the images differ in size");
    size_t count = 0;
    for (unsigned y = 0; y < one->height; y++) {
        for (unsigned x = 0; x < one->width; x++)
            count += !colour_near(image_pixel(one, x, y), image_pixel(other, x, y), tolerance);
    }
    return count;
}

/* RGB images, freed when the test ends. A colour is 0xRRGGBB. */
#pragma once

#include "tests/support/test.h"

struct image {
    unsigned width, height;
    uint8_t *rgb; /* three bytes a pixel, top row first, no padding */
};

struct area {
    unsigned x, y, width, height;
};

/* Starts black. */
struct image *image_create(unsigned width, unsigned height);
/* These abort the test on failure, or on a pixel outside the image. */
struct image *image_read_png(const char *path);
void image_save_png(const struct image *image, const char *path);
struct image *image_crop(const struct image *image, struct area area);
uint32_t image_pixel(const struct image *image, unsigned x, unsigned y);

/* True if no channel differs by more than `tolerance`. */
bool colour_near(uint32_t one, uint32_t other, unsigned tolerance);
/* The number of pixels near `colour`. */
size_t image_count(const struct image *image, uint32_t colour, unsigned tolerance);
/* The smallest area that holds every pixel not near `background`; all zero if there is none. */
struct area image_bounds(const struct image *image, uint32_t background, unsigned tolerance);
/* The number of pixels that differ between two images of one size. */
size_t image_differences(const struct image *one, const struct image *other, unsigned tolerance);

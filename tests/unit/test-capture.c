/* How the monitor handles a game's pixels and counts, valid or not. */
#include "monitor/modules/capture/pictures/picture.h"
#include "monitor/modules/queries/counts.h"
#include "tests/support/image.h"

#include <math.h>
#include <stdlib.h>

static uint32_t colour_of(struct gg_image image, uint64_t pixel)
{
    struct gg_png png;
    image.width = image.height = 1;
    REQUIRE(gg_png_encode(&image, (const uint8_t *)&pixel, &png) == 0);
    test_write_bytes("pixel.png", png.bytes, png.size);
    free(png.bytes);
    return image_pixel(image_read_png("pixel.png"), 0, 0);
}

TEST(every_pixel_format_comes_out_as_srgb)
{
    for (uint32_t red = 0; red < 256; red += red < 12 ? 1 : 27)
        CHECK_EQUAL(colour_of((struct gg_image){.format = GG_PIXELS_RGBA8}, red), red << 16);
    CHECK_EQUAL(colour_of((struct gg_image){.format = GG_PIXELS_BGRA8}, 0x123456), 0x123456);
    CHECK_EQUAL(colour_of((struct gg_image){.format = GG_PIXELS_RGB10A2}, 1023 | 513 << 10),
                0xff8000);
    CHECK_EQUAL(colour_of((struct gg_image){.format = GG_PIXELS_BGR10A2}, 1023), 0x0000ff);
    /* The half floats 8, 0.5 and -1. In scRGB 0.5 is 40 nits, and 40 of 203 nits is 123 in sRGB. */
    CHECK_EQUAL(
        colour_of((struct gg_image){.format = GG_PIXELS_RGBA16F, .transfer = GG_TRANSFER_SCRGB},
                  0xbc0038004800),
        0xff7b00);
}

TEST(a_damaged_image_is_refused)
{
    const struct gg_image images[] = {
        {.width = 0, .height = 1},
        {.width = UINT32_MAX, .height = UINT32_MAX},
        {.width = 4096, .height = 2049, .format = GG_PIXELS_RGBA16F},
        {.width = 1, .height = 1, .format = 99},
        {.width = 1, .height = 1, .primaries = 3},
        {.width = 1, .height = 1, .problem = 99},
    };
    for (size_t i = 0; i < GG_COUNT(images); i++) {
        CHECK(gg_png_encode(&images[i], NULL, &(struct gg_png){0}) < 0);
        CHECK_CONTAINS(gpugauge_last_error(), "damaged");
    }
}

TEST(a_count_needs_every_batch_of_its_frame)
{
    struct gg_frame_counts frame = {0};
    struct gg_event batch = {.type = GG_EVENT_COUNTS, .counts = {0, 3, {0}, {5, 6, NAN}}};
    gg_frame_counts_add(&frame,
                        &(struct gg_event){.type = GG_EVENT_PRESENT, .present.batch_count = 2});
    gg_frame_counts_add(&frame, &batch);
    CHECK_EQUAL(gg_frame_counts_check(&frame, 0).status, GPUGAUGE_GAP);
    batch.counts.problems[1] = GG_QUERY_OWN_QUERIES;
    gg_frame_counts_add(&frame, &batch);
    CHECK(gg_frame_counts_check(&frame, 0).status == GPUGAUGE_OK && frame.sums[0] == 10);
    CHECK_EQUAL(gg_frame_counts_check(&frame, 1).status, GPUGAUGE_IN_USE);
    CHECK_EQUAL(gg_frame_counts_check(&frame, 2).status, GPUGAUGE_GAP);
    batch.counts = (struct gg_counts){GG_COUNT_LIMIT - 1, 255, {255}, {0}};
    gg_frame_counts_add(&frame, &batch);
    CHECK_EQUAL(gg_frame_counts_check(&frame, GG_COUNT_LIMIT - 1).status, GPUGAUGE_GAP);
}

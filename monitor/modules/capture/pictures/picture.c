#include "monitor/modules/capture/pictures/picture.h"

#include "common/base/error.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#define WHITE_NITS 203.0F

static const struct {
    unsigned size, bits, shifts[3];
} formats[GG_PIXEL_FORMATS] = {
    [GG_PIXELS_RGBA8] = {4, 8, {0, 8, 16}},     [GG_PIXELS_BGRA8] = {4, 8, {16, 8, 0}},
    [GG_PIXELS_RGB10A2] = {4, 10, {0, 10, 20}}, [GG_PIXELS_BGR10A2] = {4, 10, {20, 10, 0}},
    [GG_PIXELS_RGBA16F] = {8, 16, {0, 16, 32}},
};

static const float to_bt709[][3][3] = {
    [GG_PRIMARIES_BT709] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [GG_PRIMARIES_P3] = {{1.2249F, -0.2249F, 0},
                         {-0.0421F, 1.0421F, 0},
                         {-0.0196F, -0.0786F, 1.0983F}},
    [GG_PRIMARIES_BT2020] = {{1.6605F, -0.5876F, -0.0728F},
                             {-0.1246F, 1.1329F, -0.0083F},
                             {-0.0182F, -0.1006F, 1.1187F}},
};

struct tables {
    float linear[1 << 16];    /* a channel's code to linear light; 1 is white */
    uint8_t encoded[1 << 16]; /* linear light to 8-bit sRGB */
};

float gg_from_half(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const float size =
        ldexpf((float)((bits & 1023) + (exponent ? 1024 : 0)), GG_MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

uint8_t gg_to_srgb(float linear)
{
    return (uint8_t)lrintf(
        255 * (linear < 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F));
}

static float to_linear(float value, enum gg_transfer transfer)
{
    if (transfer == GG_TRANSFER_SRGB)
        return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
    if (transfer != GG_TRANSFER_PQ)
        return transfer == GG_TRANSFER_SCRGB ? value * 80 / WHITE_NITS : value;
    const float root = powf(fminf(fmaxf(value, 0), 1), 1 / 78.84375F);
    return powf(fmaxf(root - 0.8359375F, 0) / (18.8515625F - 18.6875F * root), 1 / 0.1593017578F) *
           10000 / WHITE_NITS;
}

static void fill_tables(const struct gg_image *image, struct tables *tables)
{
    const unsigned max_code = (1u << formats[image->format].bits) - 1;
    for (unsigned i = 0; i <= max_code; i++) {
        const float value = max_code == UINT16_MAX ? gg_from_half(i) : (float)i / (float)max_code;
        tables->linear[i] = to_linear(value, image->transfer);
    }
    for (unsigned i = 0; i <= UINT16_MAX; i++)
        tables->encoded[i] = gg_to_srgb((float)i / UINT16_MAX);
}

static void convert(const struct gg_image *image, const uint8_t *pixels,
                    const struct tables *tables, uint8_t *rgb)
{
    const unsigned size = formats[image->format].size, *shifts = formats[image->format].shifts;
    const unsigned mask = (1u << formats[image->format].bits) - 1;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        uint64_t pixel = 0;
        memcpy(&pixel, pixels + i * size, size);
        for (size_t channel = 0; channel < 3; channel++) {
            float linear = 0;
            for (size_t from = 0; from < 3; from++)
                linear += to_bt709[image->primaries][channel][from] *
                          tables->linear[pixel >> shifts[from] & mask];
            *rgb++ = tables->encoded[(size_t)(GG_MIN(GG_MAX(linear, 0), 1) * UINT16_MAX)];
        }
    }
}

static int check_image(const struct gg_image *image)
{
    static const char *const reasons[GG_IMAGE_PROBLEMS] = {
        [GG_IMAGE_MISSED] = "the game was past that frame",
        [GG_IMAGE_USAGE] = "the game's swapchain cannot be read",
        [GG_IMAGE_FORMAT] = "the format or colour space of the game's swapchain is not known",
        [GG_IMAGE_SIZE] = "the image is larger than 64 MiB",
        [GG_IMAGE_RESOURCES] = "the GPU could not copy the image",
    };
    if (image->problem && image->problem < GG_IMAGE_PROBLEMS)
        return gg_fail(ENOTSUP, "%s", reasons[image->problem]);
    if (image->problem || image->format >= GG_PIXEL_FORMATS || image->transfer > GG_TRANSFER_PQ ||
        image->primaries >= GG_COUNT(to_bt709) || !image->width || !image->height ||
        (uint64_t)image->width * image->height > GG_IMAGE_BYTE_LIMIT / formats[image->format].size)
        return gg_fail(EPROTO, "the game sent a damaged image");
    return 0;
}

static png_image writer_for(uint32_t width, uint32_t height, bool grey)
{
    return (png_image){.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = grey ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
}

size_t gg_png_size_limit(uint32_t width, uint32_t height, bool grey)
{
    const png_image writer = writer_for(width, height, grey);
    return PNG_IMAGE_PNG_SIZE_MAX(writer);
}

int gg_png_write(uint32_t width, uint32_t height, bool grey, const uint8_t *values,
                 struct gg_png *png)
{
    png_image writer = writer_for(width, height, grey);
    png_alloc_size_t size = gg_png_size_limit(width, height, grey);
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return gg_fail_memory();
    if (!png_image_write_to_memory(&writer, bytes, &size, 0, values, 0, NULL)) {
        free(bytes);
        return gg_fail(EINVAL, "cannot encode the image: %s", writer.message);
    }
    *png = (struct gg_png){width, height, bytes, size};
    return 0;
}

size_t gg_image_size(const struct gg_image *image)
{
    return check_image(image) < 0
               ? 0
               : (size_t)image->width * image->height * formats[image->format].size;
}

int gg_png_encode(const struct gg_image *image, const uint8_t *pixels, struct gg_png *png)
{
    *png = (struct gg_png){0};
    if (check_image(image) < 0)
        return -1;
    struct tables *tables = malloc(sizeof *tables);
    uint8_t *rgb = malloc((size_t)image->width * image->height * 3);
    if (tables && rgb) {
        fill_tables(image, tables);
        convert(image, pixels, tables, rgb);
    }
    const int result = tables && rgb ? gg_png_write(image->width, image->height, false, rgb, png)
                                     : gg_fail_memory();
    free(rgb);
    free(tables);
    return result;
}

json_t *gg_png_json(const struct gg_png *png)
{
    g_autofree char *text = g_base64_encode(png->bytes, png->size);
    return json_pack("{s:I, s:I, s:s}", "width", (json_int_t)png->width, "height",
                     (json_int_t)png->height, "png", text);
}

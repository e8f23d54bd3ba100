/* How the monitor turns a game's previews into pictures, valid or not. */
#include "monitor/modules/capture/pictures/previews.h"
#include "tests/support/previews.h"

#include <math.h>
#include <stdlib.h>

static void release(void *json)
{
    json_decref(json);
}

static struct gg_previews *create(void)
{
    return test_defer(free, calloc(1, sizeof(struct gg_previews)));
}

static json_t *encode(const struct gg_previews *sent)
{
    return test_defer(release, gg_capture_previews(sent));
}

/* The entry of a picture of one row. */
static json_t *encode_row(struct gg_preview preview, const void *texels, size_t size)
{
    struct gg_previews *sent = create();
    preview.picture_width = (uint32_t)size / gg_texel_size(preview.texel_format);
    preview.picture_height = 1;
    sent->items[sent->count++] = preview;
    memcpy(sent->texels, texels, size);
    return json_array_get(encode(sent), 0);
}

#define ROW(format, ...) encode_row((struct gg_preview){.texel_format = (format)}, __VA_ARGS__)

static const char *colours_of(json_t *entry)
{
    const struct image *image = preview_image(entry);
    const char *text = "";
    for (unsigned x = 0; x < image->width; x++)
        text = test_format("%s%s%06x", text, x ? " " : "", image_pixel(image, x, 0));
    return text;
}

TEST(bytes_are_shown_as_they_are_whatever_their_alpha)
{
    const uint8_t texels[] = {1, 2, 3, 0, 200, 100, 50, 255};
    json_t *entry = ROW(GG_TEXELS_RGBA8, texels, sizeof texels);
    CHECK_TEXT(colours_of(entry), "010203 c86432");
    CHECK(!json_object_get(entry, "range") && !json_object_get(entry, "name"));
    CHECK_TEXT(colours_of(encode_row((struct gg_preview){.channels = 1}, texels, sizeof texels)),
               "010101 c8c8c8");
}

TEST(a_clear_value_does_not_wash_out_depth)
{
    const float far[] = {0.99F, 0.9902F, 0.9908F, 1, NAN, INFINITY, -INFINITY};
    json_t *entry = ROW(GG_TEXELS_R32F, far, sizeof far);
    CHECK_TEXT(colours_of(entry), "000000 3a3a3a e9e9e9 ffffff 000000 ffffff 000000");
    CHECK_NEAR(test_json_number(test_json_at(entry, "range/0")), 0.99, 1e-6);
    CHECK_NEAR(test_json_number(test_json_at(entry, "range/1")), 0.990875, 1e-6);

    const float reversed[] = {0, 0.01F, 0.011F};
    CHECK_TEXT(colours_of(ROW(GG_TEXELS_R32F, reversed, sizeof reversed)), "000000 1c1c1c ffffff");
    const float cleared[] = {1, 1}, unknown[] = {NAN};
    CHECK_TEXT(colours_of(ROW(GG_TEXELS_R32F, cleared, sizeof cleared)), "ffffff ffffff");
    CHECK_TEXT(colours_of(ROW(GG_TEXELS_R32F, unknown, sizeof unknown)), "000000");
}

TEST(integers_are_stretched_over_the_channels_that_they_have)
{
    const uint32_t ids[][4] = {{1000, 0, 0, 1}, {1008, 0, 0, 1}, {UINT32_MAX, 0, 0, 1}};
    const struct gg_preview one = {.texel_format = GG_TEXELS_RGBA32UI, .channels = 1};
    CHECK_TEXT(colours_of(encode_row(one, ids, sizeof ids)), "000000 e3e3e3 ffffff");
    const int32_t pairs[][4] = {{-20, -19, 0, 1}, {-16, -15, 0, 1}};
    const struct gg_preview two = {.texel_format = GG_TEXELS_RGBA32I, .channels = 2};
    CHECK_TEXT(colours_of(encode_row(two, pairs, sizeof pairs)), "003300 ccff00");
}

TEST(light_is_tone_mapped_and_signed_data_is_stretched)
{
    /* 0.5, 1 and 0; then NaN, infinity and minus infinity. */
    const uint16_t plain[][4] = {{0x3800, 0x3c00, 0, 0}, {0x7e00, 0x7c00, 0xfc00, 0}};
    CHECK_TEXT(colours_of(ROW(GG_TEXELS_RGBA16F, plain, sizeof plain)), "bcff00 00ff00");

    const float sunny[][4] = {{0.01F, 0.25F, 1, 0}, {3, 0.01F, 5000, 0}, {0.01F, 0.01F, 0.01F, 0}};
    json_t *entry = ROW(GG_TEXELS_RGBA32F, sunny, sizeof sunny);
    CHECK_TEXT(colours_of(entry), "197cbc e119ff 191919");
    CHECK_EQUAL(test_json_number(test_json_at(entry, "range/1")), 5000);

    const float nits[][4] = {{100, 200, 400, 0}};
    CHECK(image_pixel(preview_image(ROW(GG_TEXELS_RGBA32F, nits, sizeof nits)), 0, 0) < 0xc00000);
    const float normals[][4] = {{-1, 0, 1, 0}, {0.6F, -0.6F, 0, 0}};
    CHECK_TEXT(colours_of(ROW(GG_TEXELS_RGBA32F, normals, sizeof normals)), "0080ff cc3380");
}

TEST(noise_is_shrunk_to_fit)
{
    struct gg_previews *sent = create();
    const uint32_t side = 128, size = side * side * 4;
    for (size_t i = 0; i < GG_PREVIEW_BYTE_LIMIT; i += 8)
        memcpy(sent->texels + i, &(uint64_t){test_random()}, 8);
    for (uint32_t i = 0; i < GG_PREVIEW_BYTE_LIMIT / size; i++)
        sent->items[sent->count++] =
            (struct gg_preview){.picture_width = side, .picture_height = side, .offset = i * size};
    json_t *entries = encode(sent), *entry;
    size_t index, text = 0;
    json_array_foreach (entries, index, entry)
        text += strlen(preview_text(entry, "image/png"));
    CHECK_EQUAL(json_array_size(entries), sent->count);
    CHECK_THAT(text < GG_PREVIEW_TEXT_LIMIT && text > GG_PREVIEW_TEXT_LIMIT / 2, "%zu", text);
}

TEST(a_damaged_preview_has_a_reason_and_no_picture)
{
    const struct gg_preview damaged[] = {
        {.picture_height = 1},
        {.picture_width = GG_PREVIEW_EDGE + 1, .picture_height = 1},
        {.picture_width = 1, .picture_height = 1, .offset = GG_PREVIEW_BYTE_LIMIT - 3},
        {.picture_width = 1, .picture_height = 1, .offset = UINT32_MAX},
        {.picture_width = 1, .picture_height = 1, .texel_format = GG_TEXEL_FORMATS},
        {.picture_width = 1, .picture_height = 1, .aspect = GG_ASPECTS},
        {.problem = 200},
    };
    struct gg_previews *sent = create();
    memcpy(sent->items, damaged, sizeof damaged);
    memset(sent->items[0].name, 0xff, sizeof sent->items[0].name);
    memset(sent->items[0].format, 'x', sizeof sent->items[0].format);
    sent->count = UINT32_MAX;
    json_t *entries = encode(sent);
    CHECK_EQUAL(json_array_size(entries), GG_PREVIEW_LIMIT);
    for (size_t i = 0; i < GG_COUNT(damaged); i++) {
        CHECK_CONTAINS(preview_text(json_array_get(entries, i), "reason"), "damaged");
        CHECK(!json_object_get(json_array_get(entries, i), "image"));
    }
    CHECK_EQUAL(strlen(preview_text(entries, "0/format")), sizeof sent->items[0].format - 1);
}

/* How the monitor handles a game's capture nodes, pixels and counts, valid or not. */
#include "monitor/modules/capture/picture.h"
#include "monitor/modules/capture/tree.h"
#include "monitor/modules/queries/counts.h"
#include "tests/support/image.h"

#include <math.h>
#include <stdlib.h>

static void release(void *json)
{
    json_decref(json);
}

/* Builds a tree from a script: S is a submit, a-z a label, / a label's end, ( and ) a pass, D a
 * draw. Each takes 1 ms, and starts when the previous one ends. */
static json_t *build(const char *script)
{
    const size_t count = strlen(script);
    struct gg_capture_node *nodes = test_allocate(count * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        const char *types = "S?/()?D", *found = strchr(types, script[i]);
        nodes[i] =
            (struct gg_capture_node){.type = (uint8_t)(found ? found - types : GG_NODE_LABEL),
                                     .name = {script[i]},
                                     .submit_ns = i,
                                     .begin_ns = (i + 1) * GG_MILLISECOND,
                                     .end_ns = (i + 2) * GG_MILLISECOND};
    }
    return test_defer(release, gg_capture_tree(nodes, count, &(bool){0}));
}

static const char *outline(json_t *nodes)
{
    const char *text = "";
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char first = *json_string_value(json_object_get(node, "name"));
        json_t *children = json_object_get(node, "children");
        text = test_format(children ? "%s%c[%s]" : "%s%c%s", text, first == '(' ? 'P' : first,
                           outline(children));
    }
    return text;
}

TEST(labels_need_not_pair_up_or_nest)
{
    CHECK_TEXT(outline(build("Sa(bD/D)/c/")), "q[a[P[b[D]D]]c]");
    CHECK_TEXT(outline(build("S//(D)")), "q[P[D]]");
    CHECK_TEXT(outline(build("Sab(D)/S(D)/S(D)")), "q[a[b[P[D]]]]q[a[P[D]]]q[P[D]]");
    CHECK_TEXT(outline(build("Sa(D/D)(D)")), "q[a[P[DD]]P[D]]");
    CHECK_TEXT(outline(build("S(aD)(D)/")), "q[P[a[D]]a[P[D]]]");
}

TEST(a_label_spans_what_it_holds)
{
    json_t *tree = build("Sa(D)(D)/b/");
    CHECK_EQUAL(test_json_number(test_json_at(tree, "0/children/0/start_ms")), 2);
    CHECK_EQUAL(test_json_number(test_json_at(tree, "0/children/0/gpu_ms")), 4);
    CHECK(json_is_null(test_json_at(tree, "0/children/1/gpu_ms")));
}

static size_t depth_of(json_t *nodes, size_t *count)
{
    size_t deepest = 0, index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const size_t depth = 1 + depth_of(json_object_get(node, "children"), count);
        deepest = GG_MAX(deepest, depth);
        ++*count;
    }
    return deepest;
}

TEST(any_nodes_give_a_tree_within_the_formats_limits)
{
    for (int round = 0; round < 40; round++) {
        const size_t count = round ? 2000 : GG_NODE_LIMIT;
        struct gg_capture_node *nodes = malloc(count * sizeof *nodes);
        REQUIRE(nodes != NULL);
        for (size_t i = 0; i < count * sizeof *nodes; i++)
            ((uint8_t *)nodes)[i] = (uint8_t)test_random();
        for (size_t i = 0; i < count; i++) {
            nodes[i].type =
                test_random() % 8 < (uint64_t)(round + 1) % 4 ? GG_NODE_LABEL : nodes[i].type % 9;
            nodes[i].details[0] = nodes[i].details[1] = nodes[i].details[1] % (1 + (uint32_t)round);
            nodes[i].has_statistics &= round > 0;
        }
        bool cut;
        json_t *tree = gg_capture_tree(nodes, count, &cut);
        size_t made = 0;
        CHECK(depth_of(tree, &made) <= 34 && made > 0 && made <= GG_NODE_LIMIT);
        CHECK_EQUAL(cut, round == 0);
        json_decref(tree);
        free(nodes);
    }
}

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

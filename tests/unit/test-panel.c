/* The lines that the painter composes, and the pixels that it publishes. */
#include "monitor/panel/lines.h"
#include "tests/support/image.h"
#include "tests/support/test.h"

#include <math.h>

static const char *const names[] = {"gpu_load_pct",  "gpu_temp_c",       "gpu_power_w",
                                    "vram_used_mib", "throttle_reasons", "cpu_load_pct"};
enum {
    LOAD,
    TEMP,
    POWER,
    VRAM,
    THROTTLE
};

struct scene {
    struct gg_painter *painter;
    struct gg_panel *panel;
    struct gg_panel_content content;
    const struct gpugauge_metric *metrics[GG_COUNT(names)];
    struct gpugauge_value values[GG_COUNT(names)];
    uint64_t now_ns;
};

static void destroy_catalog(void *catalog)
{
    gpugauge_catalog_destroy(catalog);
}

static void destroy_painter(void *painter)
{
    gg_painter_destroy(painter);
}

static struct scene *create_scene(uint32_t width, uint32_t height)
{
    struct gpugauge_catalog *catalog = test_defer(destroy_catalog, gpugauge_catalog_create());
    struct scene *scene = test_allocate(sizeof *scene);
    scene->painter = test_defer(destroy_painter, gg_painter_create());
    REQUIRE(catalog && scene->painter);
    /* The panel's pages are aligned more strictly than calloc's memory. */
    uintptr_t memory = (uintptr_t)test_allocate(sizeof *scene->panel + 64);
    scene->panel = (struct gg_panel *)(memory + 64 - memory % 64);
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        scene->metrics[i] = gpugauge_catalog_find_metric(catalog, names[i]);
        REQUIRE(scene->metrics[i]);
        scene->values[i].number = 3;
    }
    scene->content = (struct gg_panel_content){.surface_width = width,
                                               .surface_height = height,
                                               .gpu_name = "Some GPU (driver 1.0)",
                                               .api_name = "Vulkan",
                                               .display_reason = "no feedback",
                                               .metrics = scene->metrics,
                                               .values = scene->values,
                                               .metric_count = GG_COUNT(names)};
    scene->now_ns = 100 * GG_SECOND;
    return scene;
}

static void play(struct scene *scene, int count, double frame_ms)
{
    for (int i = 0; i < count; i++) {
        struct gg_frame frame = {.begin_ns = scene->now_ns,
                                 .end_ns = scene->now_ns + (uint64_t)(frame_ms * 1e6),
                                 .frame_ms = frame_ms,
                                 .cpu_busy_ms = frame_ms / 4,
                                 .gpu_busy_ms = frame_ms / 2};
        gg_painter_add_frame(scene->painter, &frame);
        scene->now_ns = frame.end_ns;
    }
}

static void stutter(struct scene *scene, double frame_ms, enum gg_cause cause)
{
    struct gg_frame frame = {.begin_ns = scene->now_ns, .stutter.cause = cause};
    play(scene, 1, frame_ms);
    frame.end_ns = scene->now_ns;
    gg_painter_add_cause(scene->painter, &frame);
}

static const struct gg_panel_page *paint(struct scene *scene)
{
    gg_painter_paint(scene->painter, &scene->content, scene->now_ns, scene->panel);
    return &scene->panel->pages[scene->panel->version & 1];
}

static size_t size_of(const struct gg_panel_page *page)
{
    return (size_t)page->layout.width * page->layout.height * 4;
}

static struct gg_panel_lines *compose(const struct scene *scene)
{
    struct gg_panel_lines *lines = test_allocate(sizeof *lines);
    gg_panel_lines_compose(lines, &gg_panel_default_style, &scene->content, &gg_unknown_hud_stats);
    return lines;
}

static const struct gg_panel_line *line_of(const struct scene *scene, const char *label)
{
    const struct gg_panel_lines *lines = compose(scene);
    for (size_t i = 0; i < lines->count; i++)
        if (strcmp(lines->items[i].label, label) == 0)
            return &lines->items[i];
    test_abort(__FILE__, __LINE__, "no line is labelled %s", label);
}

TEST(a_missing_metric_shows_its_reason_and_no_number)
{
    struct scene *scene = create_scene(1920, 1080);
    for (unsigned status = GPUGAUGE_UNSUPPORTED; status <= GPUGAUGE_FAILED; status++) {
        scene->values[LOAD] = (struct gpugauge_value){.number = 0, .status = (uint16_t)status};
        const struct gg_panel_line *line = line_of(scene, "GPU load");
        CHECK_TEXT(line->text, gpugauge_status_summary(status));
        CHECK_TEXT(line->numbers[0], "");
        CHECK(!line->has_bar);
    }
    scene->values[LOAD].status = GPUGAUGE_OK;
    CHECK_TEXT(line_of(scene, "GPU load")->numbers[0], "0");
}

TEST(an_optional_metric_has_no_row_where_it_is_unsupported)
{
    struct scene *scene = create_scene(1920, 1080);
    struct gpugauge_catalog *catalog = test_defer(destroy_catalog, gpugauge_catalog_create());
    test_write("set.ini", "[set mine]\noptional = gpu_load_pct\n");
    REQUIRE(gpugauge_catalog_load(catalog, "set.ini") == 0);
    scene->content.set = gpugauge_catalog_find_set(catalog, "mine");
    size_t count = compose(scene)->count;
    scene->values[LOAD].status = GPUGAUGE_PERMISSION;
    CHECK_EQUAL(compose(scene)->count, count);
    scene->values[LOAD].status = GPUGAUGE_UNSUPPORTED;
    CHECK_EQUAL(compose(scene)->count, count - 1);
}

TEST(unknown_frame_figures_are_dashes)
{
    struct scene *scene = create_scene(1920, 1080);
    scene->content.gpu_time_reason = "no timestamps";
    const struct gg_panel_lines *lines = compose(scene);
    CHECK_TEXT(lines->items[0].numbers[0], GG_PANEL_NO_NUMBER);
    CHECK_TEXT(lines->items[0].numbers[1], GG_PANEL_NO_NUMBER);
    for (size_t i = 0; i < 3; i++)
        CHECK_TEXT(lines->items[1].numbers[i], GG_PANEL_NO_NUMBER);
    CHECK_TEXT(line_of(scene, "GPU time")->text, "no timestamps");
}

TEST(metrics_missing_for_one_reason_share_a_row)
{
    struct scene *scene = create_scene(1920, 1080);
    size_t before = compose(scene)->count;
    for (size_t i = LOAD; i <= POWER; i++)
        scene->values[i].status = GPUGAUGE_UNSUPPORTED;
    scene->values[VRAM].status = GPUGAUGE_PERMISSION;
    CHECK_EQUAL(compose(scene)->count, before - 2);
    CHECK_EQUAL(line_of(scene, "GPU load")->others, 2);
    CHECK_TEXT(line_of(scene, "VRAM")->text, "no permission");
}

TEST(values_show_with_their_units_meters_and_words)
{
    struct scene *scene = create_scene(1920, 1080);
    scene->values[LOAD].number = 250;
    scene->values[POWER].number = 42.26;
    CHECK_TEXT(line_of(scene, "GPU load")->numbers[0], "250");
    CHECK_EQUAL(line_of(scene, "GPU load")->percent, 100);
    CHECK_TEXT(line_of(scene, "GPU power")->numbers[0], "42.3");
    CHECK_TEXT(line_of(scene, "GPU temp")->unit, "\u00b0C");
    CHECK_TEXT(line_of(scene, "Throttling")->text, "power+thermal");
    CHECK_TEXT(line_of(scene, "Some GPU")->text, "Vulkan");
}

TEST(a_frozen_game_keeps_no_old_figures)
{
    struct scene *frozen = create_scene(1280, 720), *unplayed = create_scene(1280, 720);
    const struct gg_panel_page *empty = paint(unplayed);
    play(frozen, 200, 10);
    CHECK(memcmp(paint(frozen)->pixels, empty->pixels, size_of(empty)) != 0);
    frozen->now_ns += 7 * GG_SECOND;
    CHECK(memcmp(paint(frozen)->pixels, empty->pixels, size_of(empty)) == 0);
}

static struct gg_panel_layout layout_in(struct scene *scene, uint32_t width, uint32_t height)
{
    scene->content.surface_width = width;
    scene->content.surface_height = height;
    return paint(scene)->layout;
}

TEST(an_overdue_frame_takes_the_figures_off_the_panel_at_once)
{
    struct scene *scene = create_scene(1920, 1080);
    play(scene, 50, 10);
    paint(scene);
    const uint32_t version = scene->panel->version;
    paint(scene);
    CHECK_EQUAL(scene->panel->version, version);
    scene->content.frame_overdue = true;
    paint(scene);
    CHECK(scene->panel->version != version);
}

TEST(the_panel_scales_with_the_window_and_the_style)
{
    struct scene *scene = create_scene(0, 0);
    struct gg_panel_layout full = layout_in(scene, 1920, 1080);
    CHECK_NEAR(layout_in(scene, 3840, 2160).width, 2 * full.width, 2);
    CHECK_NEAR(layout_in(scene, 3840, 2160).height, 2 * full.height, 16);
    CHECK_EQUAL(layout_in(scene, 5120, 1080).width, full.width);
    CHECK(layout_in(scene, 1280, 720).width > full.width * 3 / 4);

    struct gg_panel_style style = gg_panel_default_style;
    style.scale = 2;
    style.anchor = GG_ANCHOR_BOTTOM;
    gg_painter_set_style(scene->painter, &style);
    struct gg_panel_layout large = layout_in(scene, 1920, 1080);
    CHECK_NEAR(large.width, 2 * full.width, 2);
    CHECK(large.align_x == 1 && large.align_y == 2);
    style.visible = false;
    gg_painter_set_style(scene->painter, &style);
    CHECK_EQUAL(layout_in(scene, 1920, 1080).width, 0);
}

TEST(the_panel_fits_any_window_or_hides)
{
    static const uint32_t sides[] = {0, 1, 30, 64, 150, 200, 320, 500, 4320, 65535};
    struct scene *scene = create_scene(0, 0);
    play(scene, 200, 10);
    for (size_t i = 0; i < GG_COUNT(sides) * GG_COUNT(sides); i++) {
        uint32_t width = sides[i / GG_COUNT(sides)], height = sides[i % GG_COUNT(sides)];
        struct gg_panel_layout layout = layout_in(scene, width, height);
        CHECK(layout.width + 2 * layout.margin <= width && layout.width <= GG_PANEL_MAX_WIDTH);
        CHECK(layout.height + 2 * layout.margin <= height && layout.height <= GG_PANEL_MAX_HEIGHT);
        CHECK_THAT((layout.width > 0) == (width >= 150 && height >= 64), "%ux%u", width, height);
    }
}

TEST(a_low_window_counts_the_metrics_that_it_leaves_out)
{
    struct gg_panel_lines *lines = compose(create_scene(0, 0));
    for (int i = 0; i < 3; i++)
        gg_panel_lines_shorten(lines);
    CHECK_EQUAL(lines->items[lines->count - 2].kind, GG_PANEL_LINE_LEFT_OUT);
    CHECK_EQUAL(lines->items[lines->count - 2].others, 3);
    while (lines->count > 1)
        gg_panel_lines_shorten(lines);
    CHECK_EQUAL(lines->items[0].kind, GG_PANEL_LINE_HEADLINE);
}

TEST(the_display_row_needs_a_source_and_its_absence_is_explained_only_on_request)
{
    struct scene *scene = create_scene(1920, 1080);
    const size_t count = compose(scene)->count;
    scene->content.display_reason = NULL;
    CHECK_EQUAL(compose(scene)->count, count + 1);
    CHECK_EQUAL(compose(scene)->items[3].kind, GG_PANEL_LINE_DISPLAY);
    for (size_t i = 0; i < 4; i++)
        CHECK_TEXT(compose(scene)->items[3].numbers[i], GG_PANEL_NO_NUMBER);

    scene->content.display_reason = "no feedback";
    struct gg_panel_lines *lines = test_allocate(sizeof *lines);
    const struct gg_panel_style chosen = {
        .visible = true, .rows = GG_ROW_DISPLAY, .rows_chosen = true};
    gg_panel_lines_compose(lines, &chosen, &scene->content, &gg_unknown_hud_stats);
    CHECK_EQUAL(lines->count, 1);
    CHECK_TEXT(lines->items[0].text, "Display: no feedback");

    scene->values[LOAD] =
        (struct gpugauge_value){.status = GPUGAUGE_UNSUPPORTED, .reason = "no feedback"};
    CHECK_TEXT(compose(scene)->items[count - 1].text, "Display: no feedback");
}

/* The bounds of the pixels that differ between two panels of one size. */
static struct area changed_area(const struct gg_panel_page *one, const struct gg_panel_page *other)
{
    struct image *changes = image_create(one->layout.width, one->layout.height);
    for (size_t i = 0; i < size_of(one); i += 4)
        changes->rgb[i / 4 * 3] = memcmp(one->pixels + i, other->pixels + i, 4) ? 255 : 0;
    return image_bounds(changes, 0, 0);
}

TEST(a_spikes_label_follows_it_whole_across_the_graph_at_any_size_and_frame_rate)
{
    static const struct {
        uint32_t height;
        double frame_ms;
    } cases[] = {{240, 20}, {720, 0.25}, {2160, 10}};
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct scene *labelled = create_scene(4000, cases[i].height);
        struct scene *plain = create_scene(4000, cases[i].height);
        const int half_second = (int)(500 / cases[i].frame_ms);
        play(labelled, 12 * half_second, cases[i].frame_ms);
        play(plain, 12 * half_second, cases[i].frame_ms);
        stutter(labelled, 100, GG_CAUSE_PREEMPTED);
        play(plain, 1, 100);
        const struct area first = changed_area(paint(labelled), paint(plain));
        const uint32_t panel_width = paint(plain)->layout.width;
        CHECK(first.width > panel_width / 5 && first.x + first.width > panel_width * 9 / 10);
        struct area area = first;
        for (int step = 0; step < 11; step++) {
            play(labelled, half_second, cases[i].frame_ms);
            play(plain, half_second, cases[i].frame_ms);
            const unsigned earlier_x = area.x;
            area = changed_area(paint(labelled), paint(plain));
            /* A spike has the label's colour, so a few columns of one may not differ. */
            CHECK_NEAR(area.width, first.width, 4);
            CHECK(area.x < earlier_x || area.x < panel_width / 10);
        }
        play(labelled, 2 * half_second, cases[i].frame_ms);
        play(plain, 2 * half_second, cases[i].frame_ms);
        CHECK_EQUAL(changed_area(paint(labelled), paint(plain)).width, 0);
    }
}

static size_t count_new_bands(struct scene *scene)
{
    uint32_t before = scene->panel->version;
    const struct gg_panel_page *page = paint(scene);
    size_t count = 0;
    for (size_t i = 0; i < GG_PANEL_BANDS; i++)
        count += page->band_versions[i] > before;
    return count;
}

TEST(only_changed_bands_are_published)
{
    struct scene *scene = create_scene(1920, 1080);
    play(scene, 200, 10);
    paint(scene);
    CHECK_EQUAL(count_new_bands(scene), 0);
    CHECK_EQUAL(scene->panel->version, 1);
    scene->values[TEMP].number = 71;
    CHECK_NEAR(count_new_bands(scene), 1.5, 0.5);
    play(scene, 3, 10);
    CHECK_NEAR(count_new_bands(scene), 3, 2);

    scene->content.graphs_only = true;
    scene->values[TEMP].number = 72;
    CHECK_EQUAL(count_new_bands(scene), 0);
    play(scene, 3, 10);
    CHECK_NEAR(count_new_bands(scene), 3, 2);
}

static void change_at_random(struct scene *scene)
{
    static const char *const notices[] = {NULL, "Saved", "\xff\xfe not UTF-8 \xe6\x97\xa5\n",
                                          "A notice that is much too long for a single line of it"};
    struct gpugauge_value *value = &scene->values[test_random() % GG_COUNT(names)];
    value->number = (double)(test_random() % 2000) / 10 - 20;
    value->method = (uint16_t)(test_random() % 4);
    value->status = test_random() % 8 ? GPUGAUGE_OK : (uint16_t)(test_random() % 11);
    if (test_random() % 20 == 0)
        scene->content.notice = notices[test_random() % GG_COUNT(notices)];
    if (test_random() % 40 == 0)
        scene->content.surface_height = (uint32_t)(test_random() % 1200);
    if (test_random() % 30 == 0)
        stutter(scene, (double)(40 + test_random() % 300), 1 + test_random() % GG_CAUSE_UNKNOWN);
    play(scene, (int)(test_random() % 8), (double)(1 + test_random() % 30));
}

/* A game copies only the bands that are newer than its picture, and misses some versions. */
TEST(bands_add_up_to_a_picture_painted_whole)
{
    struct scene *scene = create_scene(1280, 720);
    struct gg_panel_style style = gg_panel_default_style;
    style.scale = 1.5;
    style.graph_count = 1;
    strcpy(style.graphs[0], "gpu_power_w");
    gg_painter_set_style(scene->painter, &style);
    uint8_t *copy = test_allocate(sizeof scene->panel->pages[0].pixels);
    uint32_t copied = 0;
    for (int round = 0; round < 300; round++) {
        for (uint64_t paints = 1 + test_random() % 8; paints > 0; paints--) {
            change_at_random(scene);
            scene->content.graphs_only = test_random() % 2;
            paint(scene);
        }
        scene->content.graphs_only = false;
        const struct gg_panel_page *page = paint(scene);
        size_t band = (size_t)page->layout.width * 4 * GG_PANEL_BAND_ROWS, size = size_of(page);
        for (size_t i = 0; i * band < size; i++)
            if (page->band_versions[i] > copied)
                memcpy(copy + i * band, page->pixels + i * band, GG_MIN(band, size - i * band));
        copied = scene->panel->version;

        /* Setting a style forces a full redraw. */
        gg_painter_set_style(scene->painter, &style);
        REQUIRE(memcmp(copy, paint(scene)->pixels, size) == 0);
    }
}

TEST(pixels_are_premultiplied_and_translucent_with_round_corners)
{
    struct scene *scene = create_scene(1920, 1080);
    play(scene, 500, 10);
    const struct gg_panel_page *page = paint(scene);
    size_t too_bright = 0;
    for (size_t i = 0; i < size_of(page); i++)
        too_bright += page->pixels[i] > page->pixels[i | 3];
    CHECK_EQUAL(too_bright, 0);
    CHECK_EQUAL(page->pixels[3], 0);
    uint8_t alpha = page->pixels[page->layout.width / 2 * 4 + 3];
    CHECK_NEAR(alpha, 255 * gg_panel_default_style.opacity, 1);
}

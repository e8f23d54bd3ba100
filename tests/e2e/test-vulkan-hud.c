/* The HUD's pixels on the screen, from a panel whose every pixel the test chose. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <vulkan/vulkan_core.h>

enum {
    SKY = 0x336699,
    ORANGE = 0xe08020,
    GREEN = 0x20c060,
};

#define OPAQUE(colour) ((uint32_t)(colour) << 8 | 0xff)

struct run {
    struct stand_in *monitor;
    struct process *game;
};

static struct stand_in *set_up(void)
{
    display_start_sized(400, 200);
    display_validate_vulkan();
    return stand_in_start();
}

static struct run start(struct stand_in *monitor, const char *options)
{
    struct process *game = process_start(
        "exec vk-game --frames 0 --frame-ms 5 --size 200x100 --colour %06x %s", SKY, options);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    return (struct run){monitor, game};
}

static void finish(struct run run)
{
    CHECK_EQUAL(run.monitor->shared->status.hud_problem, GG_HUD_FINE);
    process_signal(run.game, SIGTERM);
    CHECK_EXIT(process_wait(run.game), 0);
    CHECK_VALID(run.game);
    display_wait_for_pixel(10, 10, 0x000000);
}

static void show_plain(struct run run, struct gg_panel_layout layout, uint32_t colour)
{
    stand_in_show(run.monitor, layout, (uint32_t[]){OPAQUE(colour)}, 1);
}

static void check_area(const struct image *screen, struct area expected)
{
    struct area found = image_bounds(image_crop(screen, (struct area){0, 0, 200, 100}), SKY, 1);
    CHECK_THAT(memcmp(&found, &expected, sizeof found) == 0, "the panel is %ux%u at %u,%u",
               found.width, found.height, found.x, found.y);
}

static void check_colours(struct stand_in *monitor, const char *options)
{
    const uint32_t stripes[] = {OPAQUE(ORANGE), 0x00000000, 0x000000c0, OPAQUE(0x080808)};
    struct run run = start(monitor, options);
    stand_in_show(monitor, (struct gg_panel_layout){80, 41, 0, 0, 10, 0}, stripes, 4);
    struct image *screen = display_wait_for_pixel(10, 50, ORANGE);
    check_area(screen, (struct area){10, 10, 80, 41});
    CHECK_EQUAL(image_count(screen, ORANGE, 1), 20 * 41);
    CHECK_EQUAL(image_count(screen, 0x080808, 1), 20 * 41);
    CHECK(colour_near(image_pixel(screen, 40, 20), SKY, 1));
    /* A quarter of the sky. A plain blend in linear light would give 0x173450. */
    CHECK_THAT(colour_near(image_pixel(screen, 60, 20), 0x0d1926, 8), "%06x shines through",
               image_pixel(screen, 60, 20));
    finish(run);
}

TEST(colours_are_the_same_in_every_format_and_usage)
{
    struct stand_in *monitor = set_up();
    check_colours(monitor, "--format unorm");
    check_colours(monitor, "--format srgb --reuse");
    check_colours(monitor, "--transfer-only --submit2");
    disguise_validated_gpu("");
    check_colours(monitor, "--transfer-only --usage2");
}

TEST(a_compute_queue_draws_the_same_colours)
{
    struct stand_in *monitor = set_up();
    disguise_validated_gpu("queues");
    check_colours(monitor, "--present-on 1,1");
    check_colours(monitor, "--present-on 1,1 --format srgb --recreate 3");

    /* The screen shows the low 24 bits of each pixel: 1023, 514 and 128 in ten bits each. */
    disguise_validated_gpu("queues ten-bits");
    struct run run = start(monitor, "--present-on 1,1 --format 10-bit");
    show_plain(run, (struct gg_panel_layout){300, 21, 0, 0, 0, 0}, 0xff8020);
    const uint32_t packed = (1023u << 20 | 514 << 10 | 128) & 0xffffff;
    check_area(display_wait_for_pixel(199, 20, packed), (struct area){0, 0, 200, 21});
    finish(run);
}

TEST(it_stays_when_the_presenting_queue_changes)
{
    struct stand_in *monitor = set_up();
    disguise_validated_gpu("queues");
    struct run run = start(monitor, "--present-on 0,1");
    const uint32_t colours[] = {ORANGE, GREEN};
    for (size_t i = 0; i < GG_COUNT(colours); i++) {
        show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, colours[i]);
        stand_in_wait_for_frames(monitor, 12);
        for (int look = 0; look < 20; look++) {
            stand_in_wait_for_frames(monitor, 1);
            CHECK_EQUAL(image_count(display_screenshot(), colours[i], 1), 50 * 20);
        }
    }
    finish(run);
}

/* The screen shows the image's numbers. Those for PQ follow from ITU-R BT.2408 (203 nits are 58%)
 * and BT.2087 (red is 0.6274, 0.0691, 0.0164 of BT.2020's primaries). */
TEST(hdr_and_wide_swapchains_get_their_own_encoding)
{
    const struct {
        VkColorSpaceKHR space;
        uint32_t nits, white, red;
    } cases[] = {
        {VK_COLOR_SPACE_HDR10_ST2084_EXT, 203, 0x949494, 0x885338},
        {VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, 60, 0xbfbfbf, 0xbf0000},
        {VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT, 203, 0xffffff, 0xea3323},
    };
    struct stand_in *monitor = set_up();
    disguise_gpu("any-colour-space");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct run run = start(monitor, test_format("--colour-space %d", cases[i].space));
        stand_in_show(monitor, (struct gg_panel_layout){60, 20, 0, 0, 0, cases[i].nits},
                      (uint32_t[]){OPAQUE(0xffffff), OPAQUE(0xff0000), 0}, 3);
        struct image *screen = display_wait_for_pixel(10, 10, cases[i].white);
        CHECK_THAT(colour_near(image_pixel(screen, 30, 10), cases[i].red, 1), "red is %06x",
                   image_pixel(screen, 30, 10));
        CHECK(colour_near(image_pixel(screen, 50, 10), SKY, 1));
        finish(run);
    }
}

TEST(it_follows_the_picture_the_layout_and_hiding)
{
    struct run run = start(set_up(), "");
    show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, ORANGE);
    check_area(display_wait_for_pixel(49, 19, ORANGE), (struct area){0, 0, 50, 20});
    show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, GREEN);
    check_area(display_wait_for_pixel(49, 19, GREEN), (struct area){0, 0, 50, 20});
    show_plain(run, (struct gg_panel_layout){60, 33, 2, 2, 5, 0}, ORANGE);
    check_area(display_wait_for_pixel(194, 94, ORANGE), (struct area){135, 62, 60, 33});
    show_plain(run, (struct gg_panel_layout){0}, 0);
    check_area(display_wait_for_pixel(194, 94, SKY), (struct area){0});

    /* Larger than the window, it is cut off and not squeezed. */
    stand_in_show(run.monitor, (struct gg_panel_layout){300, 300, 1, 1, 5, 0},
                  (uint32_t[]){OPAQUE(ORANGE), OPAQUE(GREEN)}, 2);
    CHECK_EQUAL(image_count(display_wait_for_pixel(199, 99, GREEN), ORANGE, 1), 150 * 100);
    finish(run);
}

TEST(each_swapchain_of_a_present_gets_it)
{
    struct run run = start(set_up(), "--swapchains 2");
    show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, ORANGE);
    display_wait_for_pixel(49, 19, ORANGE);
    CHECK_EQUAL(image_count(display_wait_for_pixel(249, 19, ORANGE), ORANGE, 1), 2 * 50 * 20);
    finish(run);
}

TEST(it_survives_resizing_down_to_one_pixel)
{
    struct run run = start(set_up(), "--resize 90x9,1x1,3x200,1x1,200x100,1x1 --recreate 30");
    show_plain(run, (struct gg_panel_layout){50, 20, 2, 2, 8, 0}, ORANGE);
    stand_in_wait_for_frames(run.monitor, 32);
    CHECK_EQUAL(image_count(display_wait_for_pixel(0, 0, ORANGE), ORANGE, 1), 1);
    finish(run);
}

TEST(rubbish_in_the_panel_harms_nothing)
{
    struct run run = start(set_up(), "");
    struct gg_panel *panel = &run.monitor->shared->panel;
    for (int round = 0; round < 60; round++) {
        const uint32_t version = (uint32_t)test_random();
        uint32_t words[6];
        for (size_t i = 0; i < GG_COUNT(words); i++)
            words[i] = (uint32_t)test_random() >> (i < 2 && round % 4 ? 22 : test_random() % 32);
        memcpy(&panel->pages[version & 1].layout, words, sizeof words);
        panel->version = version;
        stand_in_wait_for_frames(run.monitor, 1);
    }
    show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, ORANGE);
    check_area(display_wait_for_pixel(49, 19, ORANGE), (struct area){0, 0, 50, 20});
    finish(run);
}

TEST(it_goes_away_when_the_monitor_dies)
{
    struct run run = start(set_up(), "");
    show_plain(run, (struct gg_panel_layout){50, 20, 0, 0, 0, 0}, ORANGE);
    display_wait_for_pixel(49, 19, ORANGE);
    stand_in_hang_up(run.monitor);
    display_wait_for_pixel(49, 19, SKY);
    finish(run);
}

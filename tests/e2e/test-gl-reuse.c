/* The HUD over OpenGL games that draw on top of an earlier frame. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

enum {
    SKY = 0x336699,
    SHADE = 0x000000c0,
    SHADED_SKY = 0x0d1926,
    PARTIAL_REDRAW = 0xffffff,
    MARK_Y = 99, /* of the pixel in which the game tells how it redrew */
};

static struct stand_in *set_up(void)
{
    display_start_sized(200, 100);
    return stand_in_start();
}

static const struct image *screen_after_frames(struct stand_in *monitor)
{
    stand_in_wait_for_frames(monitor, 8);
    return image_crop(display_screenshot(), (struct area){0, 0, 200, MARK_Y});
}

/* The panel is translucent, so each blend over its own picture would make it darker. */
static void check_panel(struct stand_in *monitor, const struct image *bare,
                        struct gg_panel_layout layout, unsigned x, unsigned y, const char *options)
{
    stand_in_show(monitor, layout, (uint32_t[]){SHADE}, 1);
    const struct image *screen = screen_after_frames(monitor);
    const size_t changed = image_differences(bare, screen, 0);
    CHECK_THAT(changed == (size_t)layout.width * layout.height,
               "%s: a panel of %ux%u changed %zu pixels", options, layout.width, layout.height,
               changed);
    CHECK_THAT(colour_near(image_pixel(screen, x, y), layout.width ? SHADED_SKY : SKY, 2),
               "%s: %u,%u is %06x", options, x, y, image_pixel(screen, x, y));
}

static void check_true_age(const char *options)
{
    CHECK_THAT(image_pixel(display_screenshot(), 0, MARK_Y) == PARTIAL_REDRAW,
               "%s: it redraws everything without a HUD", options);
}

static void check_game(struct stand_in *monitor, const char *driver, const char *options)
{
    static const struct gg_panel_layout corner = {81, 40, 0, 0, 10, 0};
    struct process *game =
        process_start("exec env LD_PRELOAD='%s %s' %s frames=0 frame_ms=5",
                      test_build_path("lib/gpugauge/libgpugauge-gl.so"), driver, options);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    const struct image *bare = screen_after_frames(monitor);
    CHECK_EQUAL(image_count(bare, SKY, 0), 200 * MARK_Y - 20 * 7);
    check_true_age(options);
    check_panel(monitor, bare, corner, 10, 10, options);
    check_panel(monitor, bare, (struct gg_panel_layout){32, 16, 0, 0, 10, 0}, 10, 10, options);
    check_panel(monitor, bare, (struct gg_panel_layout){32, 16, 2, 0, 0, 0}, 199, 0, options);
    check_panel(monitor, bare, (struct gg_panel_layout){0}, 199, 0, options);
    check_true_age(options);

    check_panel(monitor, bare, corner, 10, 10, options);
    monitor->shared->control.state = GG_LINK_CLOSED;
    display_wait_for_pixel(10, 10, SKY);
    display_wait_for_pixel(0, MARK_Y, PARTIAL_REDRAW);
    const struct image *last = image_crop(display_screenshot(), (struct area){0, 0, 200, MARK_Y});
    CHECK_EQUAL(image_differences(bare, last, 0), 0);
    process_signal(game, SIGTERM);
    CHECK_EXIT(process_wait(game), 0);
    display_wait_for_pixel(100, 50, 0x000000);
}

static void check_on_tiler(struct stand_in *monitor, const char *options)
{
    check_game(monitor, test_build_path("tests/games/gl-tiler.so"),
               test_format("gl-game-linked %s", options));
}

TEST(glx_buffer_age_leaves_no_trace)
{
    check_on_tiler(set_up(), "partial=age");
}

TEST(egl_buffer_age_with_damage_leaves_no_trace)
{
    check_on_tiler(set_up(), "partial=age egl=1 swap=extended");
}

TEST(a_damage_region_is_never_drawn_outside_of)
{
    check_on_tiler(set_up(), "partial=region egl=1 swap=extended");
}

TEST(mesas_own_buffer_age_leaves_no_trace)
{
    struct stand_in *monitor = set_up();
    if (strstr(process_run("gl-game egl=1 partial=age frames=1")->err, "no buffer age"))
        test_skip("this Mesa's llvmpipe lacks EGL_EXT_buffer_age");
    check_game(monitor, "", "gl-game egl=1 partial=age profile=es swap=extended");
}

TEST(a_preserved_buffer_gets_its_pixels_back)
{
    struct stand_in *monitor = set_up();
    check_game(monitor, "", "gl-game egl=1 partial=preserved");
    check_game(monitor, "", "gl-game egl=1 partial=preserved profile=core srgb=1");
    check_game(monitor, "", "gl-game egl=1 partial=preserved profile=es");
    check_game(monitor, "", "gl-game egl=1 partial=preserved profile=es srgb=1");
    check_game(monitor, "",
               "MESA_GLES_VERSION_OVERRIDE=2.0 gl-game egl=1 partial=preserved profile=es");
}

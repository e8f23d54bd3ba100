/* The HUD's pixels in OpenGL programs, which fail by themselves if their state or error changes. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <unistd.h>

enum {
    SKY = 0x336699,
    ORANGE = 0xe08020,
    GREEN = 0x20c060,
    SHADED_SKY = 0x0d1926,
};

#define OPAQUE(colour) ((uint32_t)(colour) << 8 | 0xff)
#define OLD_DESKTOP "MESA_GL_VERSION_OVERRIDE=2.1 MESA_EXTENSION_MAX_YEAR=2004"
#define OLD_ES "MESA_GLES_VERSION_OVERRIDE=2.0"

static const struct gg_panel_layout corner = {81, 40, 0, 0, 10, 0};

struct run {
    struct stand_in *monitor;
    struct process *game;
};

static struct stand_in *set_up(void)
{
    display_start_sized(800, 200);
    return stand_in_start();
}

static struct run start(struct stand_in *monitor, const char *variables, const char *options)
{
    struct process *game =
        process_start("exec env LD_PRELOAD='%s' %s gl-game frames=0 frame_ms=5 %s",
                      test_build_path("lib/gpugauge/libgpugauge-gl.so"), variables, options);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    return (struct run){monitor, game};
}

static void finish(struct run run, enum gg_hud_problem problem)
{
    stand_in_wait_for_frames(run.monitor, 4);
    CHECK_EQUAL(run.monitor->shared->status.hud_problem, problem);
    process_signal(run.game, SIGTERM);
    CHECK_EXIT(process_wait(run.game), 0);
    display_wait_for_pixel(0, 0, 0x000000);
}

static void show_plain(struct run run, struct gg_panel_layout layout, uint32_t colour)
{
    stand_in_show(run.monitor, layout, (uint32_t[]){OPAQUE(colour)}, 1);
}

static void check_stripes(struct stand_in *monitor, const char *variables, const char *options)
{
    const uint32_t stripes[] = {OPAQUE(ORANGE), 0x000000c0, OPAQUE(GREEN)};
    struct run run = start(monitor, variables, options);
    stand_in_show(monitor, corner, stripes, GG_COUNT(stripes));
    const struct image *screen = display_wait_for_pixel(10, 49, ORANGE);
    const struct area found =
        image_bounds(image_crop(screen, (struct area){0, 0, 200, 100}), SKY, 1);
    CHECK_THAT(memcmp(&found, &(struct area){10, 10, 81, 40}, sizeof found) == 0,
               "%s %s: the panel is %ux%u at %u,%u", variables, options, found.width, found.height,
               found.x, found.y);
    CHECK_EQUAL(image_count(screen, ORANGE, 1), 27 * 40);
    CHECK_EQUAL(image_count(screen, SHADED_SKY, 2), 27 * 40);
    CHECK_EQUAL(image_count(screen, GREEN, 1), 27 * 40);
    show_plain(run, corner, GREEN);
    display_wait_for_pixel(10, 49, GREEN);
    finish(run, GG_HUD_FINE);
}

TEST(every_profile_gets_the_same_pixels_and_keeps_its_state)
{
    struct stand_in *monitor = set_up();
    check_stripes(monitor, "", "odd_state=1");
    check_stripes(monitor, "", "odd_state=1 profile=core");
    check_stripes(monitor, "mesa_glthread=true", "odd_state=1");
    check_stripes(monitor, "", "odd_state=1 egl=1 profile=core srgb=1");
    check_stripes(monitor, "", "odd_state=1 egl=1 profile=es");
    check_stripes(monitor, "", "odd_state=1 egl=1 profile=es srgb=1 swap=extended");
}

TEST(so_do_old_versions)
{
    struct stand_in *monitor = set_up();
    check_stripes(monitor, OLD_DESKTOP, "odd_state=1");
    check_stripes(monitor, "MESA_GL_VERSION_OVERRIDE=3.0", "odd_state=1");
    check_stripes(monitor, "MESA_GL_VERSION_OVERRIDE=3.1", "odd_state=1");
    check_stripes(monitor, "MESA_GL_VERSION_OVERRIDE=3.3FC", "odd_state=1 profile=core");
    check_stripes(monitor, OLD_ES, "odd_state=1 egl=1 profile=es");
    check_stripes(monitor, OLD_ES " MESA_EXTENSION_MAX_YEAR=2007", "odd_state=1 egl=1 profile=es");
}

static const char *frames_flagged_for_setup(const struct stand_in *monitor)
{
    const char *list = "";
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        if (event->type == GG_EVENT_PRESENT && event->present.flags & GG_PRESENT_HUD_SETUP)
            list = test_format("%s %u", list, event->frame);
    }
    return list;
}

TEST(a_hidden_hud_is_compiled_in_the_first_swap_and_changes_no_pixel)
{
    static const char *const modes[] = {"", "profile=core", "egl=1 profile=es"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct run run = start(monitor, "", test_format("no_compile=1 triangles=1 %s", modes[i]));
        stand_in_wait_for_frames(monitor, 3);
        show_plain(run, corner, ORANGE);
        display_wait_for_pixel(10, 10, ORANGE);
        show_plain(run, (struct gg_panel_layout){64, 32, 0, 0, 10, 0}, GREEN);
        display_wait_for_pixel(10, 10, GREEN);
        finish(run, GG_HUD_FINE);
        CHECK_TEXT(frames_flagged_for_setup(monitor), "");
    }
    /* With a new context in each frame, every picture has had a warm-up draw. */
    struct run run = start(monitor, "", "renew=1");
    CHECK_EQUAL(image_count(display_wait_for_pixel(199, 99, SKY), SKY, 0), 200 * 100);
    finish(run, GG_HUD_FINE);
}

TEST(a_frame_that_pays_for_a_new_contexts_hud_is_flagged)
{
    struct run run = start(set_up(), "", "frames=14 renew=5");
    stand_in_wait_for_exit(run.monitor);
    CHECK_TEXT(frames_flagged_for_setup(run.monitor), " 6 11");
}

TEST(a_context_without_shaders_says_so)
{
    struct run run = start(set_up(), "MESA_GL_VERSION_OVERRIDE=1.4", "");
    show_plain(run, corner, ORANGE);
    finish(run, GG_HUD_OLD_API);
}

TEST(state_that_drawing_would_spoil_keeps_the_hud_off)
{
    static const char *const kinds[] = {"query", "list", "deleted-program triangles=1"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(kinds); i++) {
        struct run run = start(monitor, "", test_format("across=%s", kinds[i]));
        show_plain(run, corner, ORANGE);
        finish(run, GG_HUD_GAME_STATE);
    }
}

TEST(names_that_a_game_makes_up_stay_its_own)
{
    struct run run = start(set_up(), "", "own_names=40");
    show_plain(run, corner, ORANGE);
    stand_in_wait_for_frames(run.monitor, 45);
    show_plain(run, corner, GREEN);
    display_wait_for_pixel(10, 10, GREEN);
    finish(run, GG_HUD_FINE);
}

TEST(each_thread_and_each_new_context_gets_the_hud)
{
    static const char *const modes[] = {"profile=core", "egl=1 profile=es"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct run run =
            start(monitor, "", test_format("threads=3 renew=5 triangles=1 %s", modes[i]));
        show_plain(run, corner, ORANGE);
        stand_in_wait_for_frames(monitor, 60);
        show_plain(run, corner, GREEN);
        for (unsigned window = 0; window < 3; window++)
            display_wait_for_pixel(200 * window + 10, 10, GREEN);
        finish(run, GG_HUD_FINE);
    }
}

TEST(the_panel_follows_the_window_and_can_change_size_and_hide)
{
    struct run run = start(set_up(), "", "grow=20");
    show_plain(run, (struct gg_panel_layout){30, 20, 2, 2, 5, 0}, ORANGE);
    const struct image *screen = display_wait_for_pixel(194, 194, ORANGE);
    CHECK_EQUAL(image_count(screen, ORANGE, 1), 30 * 20);
    show_plain(run, (struct gg_panel_layout){900, 900, 0, 0, 0, 0}, GREEN);
    CHECK_EQUAL(image_count(display_wait_for_pixel(199, 199, GREEN), GREEN, 1), 200 * 200);
    show_plain(run, (struct gg_panel_layout){0}, GREEN);
    CHECK_EQUAL(image_count(display_wait_for_pixel(199, 199, SKY), SKY, 1), 200 * 200);
    finish(run, GG_HUD_FINE);
}

TEST(it_follows_a_resize_that_the_game_ignores)
{
    struct run run = start(set_up(), "", "grow=20 keep_viewport=1");
    show_plain(run, (struct gg_panel_layout){30, 20, 2, 0, 5, 0}, ORANGE);
    display_wait_for_pixel(0, 199, SKY);
    CHECK_EQUAL(image_count(display_wait_for_pixel(194, 5, ORANGE), ORANGE, 1), 30 * 20);
    finish(run, GG_HUD_FINE);
}

TEST(the_game_goes_on_without_the_hud_when_the_monitor_dies)
{
    struct run run = start(set_up(), "", "odd_state=1");
    show_plain(run, corner, ORANGE);
    display_wait_for_pixel(10, 10, ORANGE);
    stand_in_hang_up(run.monitor);
    display_wait_for_pixel(10, 10, SKY);
    process_signal(run.game, SIGTERM);
    CHECK_EXIT(process_wait(run.game), 0);
}

TEST(no_query_stays_active_after_the_monitor_has_finished)
{
    struct run run = start(set_up(), "", "no_query=1");
    run.monitor->shared->control.features |= GG_FEATURE_STATISTICS;
    show_plain(run, corner, ORANGE);
    stand_in_wait_for_frames(run.monitor, 3);
    display_wait_for_pixel(10, 10, ORANGE);
    test_write("pause", "");
    wait_for_text(run.game->out_path, "paused with a query active");
    run.monitor->shared->control.state = GG_LINK_CLOSED;
    REQUIRE(unlink("pause") == 0);
    display_wait_for_pixel(10, 10, SKY);
    process_signal(run.game, SIGTERM);
    CHECK_EXIT(process_wait(run.game), 0);
}

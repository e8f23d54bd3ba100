/* The overrides in OpenGL, by the pixels of gl-cells, which fails if its state or error changes. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

enum {
    SKY = 0x336699,
    ORANGE = 0xe08020,
    GREEN = 0x20c060,
    MAGENTA = 0xff00ff,
    CELL_SIZE = 32,
    /* More than the frames for which a new target is spared. */
    SETTLING_FRAMES = 6,
};

#define OLD_DESKTOP "MESA_GL_VERSION_OVERRIDE=2.1 MESA_EXTENSION_MAX_YEAR=2004"
#define OLD_ES "MESA_GLES_VERSION_OVERRIDE=2.0 MESA_EXTENSION_MAX_YEAR=2007"

/* What each override shows in each cell, as in describe(). */
typedef const char *pictures[GG_OVERRIDES];

struct run {
    struct stand_in *monitor;
    struct process *game;
    size_t cell_count;
};

static struct stand_in *set_up(void)
{
    display_start_sized(16 * CELL_SIZE, 2 * CELL_SIZE);
    return stand_in_start();
}

static struct run start(struct stand_in *monitor, const char *variables, const char *profile,
                        const char *cells)
{
    struct process *game =
        process_start("exec env LD_PRELOAD='%s' %s gl-cells %s %s",
                      test_build_path("lib/gpugauge/libgpugauge-gl.so"), variables, profile, cells);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_OVERRIDES | GG_FEATURE_HUD);
    return (struct run){monitor, game, strlen(cells)};
}

static void finish(struct run run)
{
    process_signal(run.game, SIGTERM);
    CHECK_EXIT(process_wait(run.game), 0);
    display_wait_for_pixel(0, 0, 0x000000);
}

/* A character for each cell: o, g or m if it is filled with orange, green or magenta, # for orange
 * lines, . for one orange pixel, and - if it is empty. */
static const char *describe(const struct image *screen, size_t cell_count)
{
    char *text = test_allocate(cell_count + 1);
    for (unsigned i = 0; i < cell_count; i++) {
        const struct image *cell =
            image_crop(screen, (struct area){i * CELL_SIZE, 0, CELL_SIZE, CELL_SIZE});
        const size_t drawn = (size_t)CELL_SIZE * CELL_SIZE - image_count(cell, SKY, 1);
        const bool is_filled = drawn > 400 && drawn <= (size_t)24 * 24;
        if (image_count(cell, ORANGE, 1) == drawn)
            text[i] = "-.#o?"[is_filled ? 3 : drawn < 2 ? drawn : drawn < 200 ? 2 : 4];
        else if (is_filled && image_count(cell, GREEN, 1) == drawn)
            text[i] = 'g';
        else
            text[i] = is_filled && image_count(cell, MAGENTA, 1) == drawn ? 'm' : '?';
    }
    return text;
}

static const struct image *switch_to(struct run run, enum gg_override override)
{
    run.monitor->shared->control.override = override;
    for (int i = 0; i < SETTLING_FRAMES; i++) {
        if (process_has_ended(run.game))
            REQUIRE(CHECK_EXIT(process_wait(run.game), 0));
        stand_in_wait_for_frames(run.monitor, 1);
    }
    return display_screenshot();
}

static uint64_t count_of(struct run run, enum gg_override override, enum gg_draw_outcome outcome)
{
    return run.monitor->shared->status.override_draws[override][outcome];
}

/* Goes through all overrides, and back to `none`. */
static void check_pictures(struct run run, const pictures expected)
{
    const struct image *before = switch_to(run, GG_OVERRIDE_NONE);
    CHECK_TEXT(describe(before, run.cell_count), expected[GG_OVERRIDE_NONE]);
    for (enum gg_override override = 1; override < GG_OVERRIDES; override++)
        CHECK_TEXT(describe(switch_to(run, override), run.cell_count), expected[override]);
    CHECK_EQUAL(image_differences(switch_to(run, GG_OVERRIDE_NONE), before, 0), 0);
}

static void check_game(struct stand_in *monitor, const char *variables, const char *profile,
                       const char *cells, const pictures expected)
{
    const struct run run = start(monitor, variables, profile, cells);
    check_pictures(run, expected);
    finish(run);
}

TEST(each_override_changes_each_kind_of_draw_in_the_core_profile)
{
    static const pictures expected = {"oooooooo", "--------", "-.------",
                                      "mmmmmmmm", "gggggggg", "###o####"};
    struct stand_in *monitor = set_up();
    const struct run run = start(monitor, "", "core", "pspquorP");
    check_pictures(run, expected);
    for (enum gg_override override = 1; override < GG_OVERRIDES; override++) {
        CHECK(count_of(run, override, GG_DRAW_OVERRIDDEN) >= 8);
        CHECK_EQUAL(count_of(run, override, GG_DRAW_MISSED), 0);
        CHECK_EQUAL(count_of(run, override, GG_DRAW_SPARED), 0);
    }
    CHECK(count_of(run, GG_OVERRIDE_NONE, GG_DRAW_UNAFFECTED) >= 8);
    finish(run);
    check_game(monitor, "mesa_glthread=true", "core", "pspquorP", expected);
}

TEST(so_it_does_in_opengl_es_but_for_the_shaders_of_pipelines)
{
    check_game(set_up(), "", "es", "pspquorP",
               (pictures){"oooooooo", "--------", "-.------", "mmmmmmmo", "gggggggg", "###o####"});
}

TEST(so_it_does_with_fixed_function_and_display_lists)
{
    check_game(set_up(), "", "compatibility", "ipalsP",
               (pictures){"oooooo", "------", "----.-", "mmmmmm", "gggggg", "######"});
}

TEST(old_versions_miss_what_they_have_no_means_for)
{
    struct stand_in *monitor = set_up();
    check_game(monitor, OLD_DESKTOP, "compatibility", "pial",
               (pictures){"oooo", "---o", "----", "mmmm", "oooo", "####"});
    const struct run run = start(monitor, OLD_ES, "es", "pp");
    check_pictures(run, (pictures){"oo", "--", "--", "mm", "oo", "##"});
    CHECK(count_of(run, GG_OVERRIDE_SMALL_TEXTURES, GG_DRAW_MISSED) > 0);
    finish(run);
}

TEST(stores_feedback_and_textures_that_are_rendered_once_are_spared)
{
    struct stand_in *monitor = set_up();
    for (int es = 0; es < 2; es++) {
        const struct run run = start(monitor, "", es ? "es" : "core", "wfbp");
        check_pictures(run, (pictures){"oooo", "ooo-", "ooo-", "ooom", "ooog", "ooo#"});
        CHECK_EQUAL(count_of(run, GG_OVERRIDE_NO_DRAWS, GG_DRAW_SPARED),
                    3 * count_of(run, GG_OVERRIDE_NO_DRAWS, GG_DRAW_OVERRIDDEN));
        finish(run);
    }
}

TEST(state_that_could_not_be_restored_makes_a_draw_missed)
{
    const struct run run = start(set_up(), "", "compatibility", "Ld");
    check_pictures(run, (pictures){"oo", "--", "o-", "mo", "gg", "##"});
    CHECK(count_of(run, GG_OVERRIDE_SCISSOR, GG_DRAW_MISSED) > 0);
    CHECK(count_of(run, GG_OVERRIDE_FLAT_SHADER, GG_DRAW_MISSED) > 0);
    finish(run);
}

TEST(a_primitive_whose_end_goes_unseen_is_left_alone)
{
    check_game(set_up(), "", "compatibility", "pe", (pictures){"oo", "-o", "-o", "mo", "go", "#o"});
}

TEST(a_display_list_that_is_begun_unseen_records_no_override)
{
    check_game(set_up(), "", "compatibility", "pn", (pictures){"oo", "-o", "-o", "mo", "go", "#o"});
}

TEST(a_twin_that_does_not_compile_is_missed_and_stays_out_of_the_debug_callback)
{
    const struct run run = start(set_up(), "", "compatibility", "pR");
    check_pictures(run, (pictures){"oo", "--", "--", "mo", "gg", "##"});
    CHECK(count_of(run, GG_OVERRIDE_FLAT_SHADER, GG_DRAW_MISSED) > 0);
    finish(run);
}

TEST(without_our_state_hooks_the_game_is_unharmed_and_all_draws_count_as_missed)
{
    const struct run run = start(set_up(), GG_NO_OVERRIDES_VARIABLE "=1", "compatibility", "pslwi");
    check_pictures(run, (pictures){"ooooo", "--oo-", "-.oo-", "oooom", "ggoog", "##oo#"});
    for (enum gg_override override = 0; override < GG_OVERRIDES; override++) {
        CHECK(count_of(run, override, GG_DRAW_MISSED) > 0);
        CHECK_EQUAL(count_of(run, override, GG_DRAW_OVERRIDDEN), 0);
    }
    finish(run);
}

TEST(the_hud_is_never_overridden_and_the_monitors_end_ends_the_override)
{
    const struct run run = start(set_up(), "", "core", "pp");
    stand_in_show(run.monitor, (struct gg_panel_layout){20, 10, 1, 0, 0, 0},
                  (uint32_t[]){GREEN << 8 | 0xff}, 1);
    for (enum gg_override override = 1; override < GG_OVERRIDES; override++)
        CHECK_EQUAL(
            image_count(image_crop(switch_to(run, override),
                                   (struct area){2 * CELL_SIZE, 0, 14 * CELL_SIZE, CELL_SIZE}),
                        GREEN, 1),
            20 * 10);
    stand_in_hang_up(run.monitor);
    display_wait_for_pixel(20, 20, ORANGE);
    finish(run);
}

static void check_flat_under_run(const char *options)
{
    struct process *run =
        process_start("exec gpugauge run --no-hud %s -- gl-cells core pu", options);
    CHECK_TEXT(describe(display_wait_for_pixel(52, 20, MAGENTA), 2), "mm");
    CHECK_EXIT(process_run("gpugauge ctl override none"), 0);
    CHECK_TEXT(describe(display_wait_for_pixel(52, 20, ORANGE), 2), "oo");
    finish((struct run){.game = run});
}

TEST(run_keeps_the_sources_only_if_a_flag_or_a_profile_may_ask_for_an_override)
{
    display_start_sized(16 * CELL_SIZE, 2 * CELL_SIZE);
    test_write("config/gpugauge/profiles/other.ini", "[hud]\nscale = 2\n");
    CHECK_CONTAINS(process_run("gpugauge run -- env")->out, GG_NO_OVERRIDES_VARIABLE "=1");
    test_setenv(GG_NO_OVERRIDES_VARIABLE, "1"); /* as inside another run */
    check_flat_under_run("--override flat-shader");
    test_write("config/gpugauge/profiles/gl-cells.ini", "[override]\nname = flat-shader\n");
    check_flat_under_run("");
}

TEST(zink_is_overridden_too)
{
    display_start_sized(16 * CELL_SIZE, 2 * CELL_SIZE);
    test_setenv("LIBGL_ALWAYS_SOFTWARE", "1");
    test_setenv("GALLIUM_DRIVER", "zink");
    test_setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink");
    if (process_run("gl-game frames=2")->status != 0)
        test_skip("this Mesa cannot run Zink on lavapipe");
    check_flat_under_run("--override flat-shader --log run.csv");
    CHECK_CONTAINS(test_read("run.csv.json"), "zink");
}

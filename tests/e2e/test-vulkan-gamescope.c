/* The HUD below gamescope's WSI layer, which passes every swapchain down as sRGB and mailbox. The
 * test game asks for just that, and the test's X server plays gamescope's first one. */
#include "monitor/modules/hud/encoding.h"
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <stdlib.h>
#include <xcb/xcb.h>

#define WANTS_HDR "GAMESCOPE_COLOR_APP_WANTS_HDR_FEEDBACK"
#define IN_GAMESCOPE GG_GAMESCOPE_VARIABLE "=gamescope-test"
#define GAME "vk-game --frames 0 --frame-ms 5 --size 64x48"

/* White as the screen shows it: 60 nits are 46% of PQ, and 75% of scRGB's 80 nits. */
enum {
    NITS = 60,
    SRGB_WHITE = 0xffffff,
    PQ_WHITE = 0x757575,
    SCRGB_WHITE = 0xbfbfbf,
};

struct run {
    struct stand_in *monitor;
    struct process *game;
    struct gg_hud_encoding encoding;
    uint32_t awaited;
};

static struct stand_in *set_up(void)
{
    display_start_sized(200, 100);
    disguise_gpu("ten-bits");
    return stand_in_start();
}

static struct run start(struct stand_in *monitor, const char *variables, const char *options)
{
    struct run run = {.monitor = monitor,
                      .game = process_start("exec env %s " GAME " %s", variables, options)};
    stand_in_accept(monitor);
    stand_in_show(monitor, (struct gg_panel_layout){.width = 20, .height = 20, .white_nits = NITS},
                  &(uint32_t){0xffffffff}, 1);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    return run;
}

static bool shows_awaited(const struct image *screen, void *context)
{
    struct run *run = context;
    gg_hud_encoding_update(&run->encoding, run->game->pid, &run->monitor->shared->panel);
    return colour_near(image_pixel(screen, 10, 10), run->awaited, 1);
}

static void wait_for_white(struct run *run, uint32_t white)
{
    run->awaited = white;
    display_wait_until(shows_awaited, run, test_format("white as %06x", white));
}

static void finish(struct run *run)
{
    gg_hud_encoding_finish(&run->encoding);
    process_signal(run->game, SIGTERM);
    CHECK_EXIT(process_wait(run->game), 0);
    display_wait_for_pixel(10, 10, 0x000000);
}

static void disconnect(void *connection)
{
    xcb_disconnect(connection);
}

static void set_property(const char *name, uint32_t value)
{
    xcb_connection_t *x = test_defer(disconnect, xcb_connect(NULL, NULL));
    xcb_intern_atom_reply_t *atom = test_defer(
        free,
        xcb_intern_atom_reply(x, xcb_intern_atom(x, false, (uint16_t)strlen(name), name), NULL));
    REQUIRE(atom != NULL);
    const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(x)).data->root;
    REQUIRE(!xcb_request_check(x, xcb_change_property_checked(x, XCB_PROP_MODE_REPLACE, root,
                                                              atom->atom, XCB_ATOM_CARDINAL, 32, 1,
                                                              &value)));
}

TEST(only_a_swapchain_that_gamescope_may_have_rewritten_is_taken_for_hdr)
{
    const struct {
        const char *variables, *options;
        uint32_t white;
    } cases[] = {
        {IN_GAMESCOPE, "--format 10-bit --mailbox", PQ_WHITE},
        {IN_GAMESCOPE, "--format 10-bit", SRGB_WHITE},
        {IN_GAMESCOPE, "--mailbox", SRGB_WHITE},
        {"-u " GG_GAMESCOPE_VARIABLE, "--format 10-bit --mailbox", SRGB_WHITE},
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct run run = start(monitor, cases[i].variables, cases[i].options);
        wait_for_white(&run, cases[i].white);
        finish(&run);
    }
}

TEST(the_hud_follows_what_gamescope_reports)
{
    struct stand_in *monitor = set_up();
    set_property("GAMESCOPE_XWAYLAND_SERVER_ID", 0);
    set_property(WANTS_HDR, 0);
    struct run run = start(monitor, IN_GAMESCOPE, "--format 10-bit --mailbox");
    wait_for_white(&run, SRGB_WHITE);
    set_property(WANTS_HDR, 1);
    wait_for_white(&run, PQ_WHITE);
    set_property(WANTS_HDR, 0);
    wait_for_white(&run, SRGB_WHITE);
    finish(&run);
}

TEST(gamescopes_first_server_is_found_through_the_games_ancestors)
{
    display_start_sized(200, 100);
    set_property(WANTS_HDR, 0);
    process_start("exec env " IN_GAMESCOPE " sh -c \"env -u DISPLAY sh -c "
                  "'echo \\$\\$ started >pid; exec sleep 100'; true\"");
    wait_for_text("pid", "started");
    const int32_t pid = (int32_t)strtol(test_read("pid"), NULL, 10);
    /* Another of gamescope's servers never has the property set, whatever the game does. */
    for (uint32_t server = 0; server < 2; server++) {
        set_property("GAMESCOPE_XWAYLAND_SERVER_ID", server);
        struct gg_hud_encoding encoding = {0};
        struct gg_panel *panel = test_allocate(sizeof *panel);
        gg_hud_encoding_update(&encoding, pid, panel);
        CHECK_EQUAL(encoding.gamescope != NULL, server == 0);
        gg_hud_encoding_finish(&encoding);
    }
}

TEST(a_forced_encoding_overrules_the_swapchains)
{
    const struct {
        enum gg_encoding_hint forced;
        uint32_t white;
    } cases[] = {{GG_HINT_FORCE_SRGB, SRGB_WHITE},
                 {GG_HINT_FORCE_SCRGB, SCRGB_WHITE},
                 {GG_HINT_FORCE_HDR10, PQ_WHITE}};
    struct run run = start(set_up(), IN_GAMESCOPE, "--format 10-bit --mailbox");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        run.encoding.forced = cases[i].forced;
        wait_for_white(&run, cases[i].white);
    }
    finish(&run);
}

static bool shows_text_in_pq(const struct image *screen, void *context)
{
    (void)context;
    return image_count(screen, PQ_WHITE, 2) > 20;
}

TEST(a_profile_forces_the_encoding)
{
    display_start_sized(640, 480);
    disguise_gpu("ten-bits");
    test_write("forced.ini", test_format("[hud]\nencoding = hdr10\nwhite_nits = %d\n"
                                         "[colors]\ntext = #ffffff\n",
                                         NITS));
    process_start("exec gpugauge run --profile ./forced.ini -- " GAME
                  " --size 640x480 --colour 000040 --format 10-bit");
    struct image *screen = display_wait_until(shows_text_in_pq, NULL, "white text in PQ");
    CHECK_EQUAL(image_count(screen, SRGB_WHITE, 40), 0);
}

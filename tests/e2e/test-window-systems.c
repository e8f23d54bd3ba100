/* OpenGL's screen times, against what the same Weston or Xvfb told the game itself. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"
#include "tests/support/table.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SWAPS = 400,
    /* Both sides convert Weston's clock, at different moments. A refresh takes 16 ms or more. */
    CLOCK_TOLERANCE_NS = 2000000,
};

struct swap {
    bool promised;
    unsigned sent;
    double time, truth; /* NaN if unknown */
};

struct played {
    struct swap swaps[MAX_SWAPS];
    unsigned presents, promised, shown, dropped, last_known;
};

static struct process *start(struct stand_in *monitor, const char *command)
{
    struct process *game = process_start(
        "exec env LD_PRELOAD='%s' %s", test_build_path("lib/gpugauge/libgpugauge-gl.so"), command);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_DISPLAY);
    return game;
}

static struct played *play(struct stand_in *monitor, const char *command)
{
    struct process *game = start(monitor, command);
    stand_in_wait_for_exit(monitor);
    CHECK_EXIT(process_wait(game), 0);
    struct played *played = memset(test_allocate(sizeof *played), 0, sizeof *played);
    for (size_t i = 0; i < MAX_SWAPS; i++)
        played->swaps[i].time = played->swaps[i].truth = NAN;
    for (char *line = game->out; *line; line++) {
        const unsigned long number = strtoul(line, &line, 10);
        const double truth = strtod(line, &line);
        if (number < MAX_SWAPS)
            played->swaps[number].truth = truth;
    }
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        REQUIRE(event->frame < MAX_SWAPS);
        struct swap *swap = &played->swaps[event->frame];
        if (event->type == GG_EVENT_PRESENT) {
            swap->promised = event->present.promised_fields & GG_FIELD_BIT(GG_SCREEN_TIME);
            played->promised += swap->promised;
            played->presents++;
        } else if (event->type == GG_EVENT_FIELD && event->value.field == GG_SCREEN_TIME) {
            swap->sent++;
            swap->time = event->value.number;
            played->shown += swap->time > 0;
            played->dropped += swap->time == GG_NEVER_SHOWN;
            played->last_known = isnan(swap->time) ? played->last_known : event->frame;
        }
    }
    return played;
}

/* Every promise is kept once, and every number is the true one. */
static struct played *play_truly(struct stand_in *monitor, const char *command)
{
    struct played *played = play(monitor, command);
    const double tolerance_ns = strstr(command, "wayland-game") ? CLOCK_TOLERANCE_NS : 0;
    for (size_t i = 0; i < MAX_SWAPS; i++) {
        const struct swap *swap = &played->swaps[i];
        CHECK_THAT(swap->sent == swap->promised, "%s: %u times for swap %zu", command, swap->sent,
                   i);
        CHECK_THAT(isnan(swap->time) || fabs(swap->time - swap->truth) <= tolerance_ns,
                   "%s: swap %zu has %.0f, not %.0f", command, i, swap->time, swap->truth);
    }
    return played;
}

static void check_known(const struct played *played, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        CHECK_THAT(!isnan(played->swaps[i].time), "swap %zu has no screen time", i);
}

static struct stand_in *on_wayland(void)
{
    display_start_wayland();
    /* Freed memory must not go on working. */
    test_setenv("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0");
    return stand_in_start();
}

static struct stand_in *on_x11(void)
{
    display_start_sized(100, 100);
    return stand_in_start();
}

TEST(wayland_times_are_the_compositors)
{
    struct stand_in *monitor = on_wayland();
    static const char *const commands[] = {"wayland-game 20 0", "wayland-game 20 0 platform",
                                           "wayland-game 20 0 reader",
                                           "mesa_glthread=true wayland-game 20 0"};
    for (size_t i = 0; i < GG_COUNT(commands); i++) {
        const struct played *played = play_truly(monitor, commands[i]);
        check_known(played, 5, 17);
        CHECK(played->shown >= 10);
        CHECK_EQUAL(monitor->shared->status.display_source, GG_DISPLAY_WAYLAND);
    }
}

TEST(wayland_names_the_frames_that_it_discards)
{
    const struct played *played = play_truly(on_wayland(), "wayland-game 200 1000");
    check_known(played, 5, 100);
    CHECK(played->shown > 0 && played->dropped > 0);
}

TEST(a_hidden_wayland_window_shows_nothing)
{
    const struct played *played = play_truly(on_wayland(), "wayland-game 100 1000 hidden");
    CHECK(played->promised > 0);
    CHECK_EQUAL(played->shown, 0);
}

TEST(a_frame_that_the_games_own_commit_discards_is_no_drop)
{
    const struct played *played = play_truly(on_wayland(), "wayland-game 20 40000 commits");
    unsigned discarded = 0;
    for (size_t i = 5; i < 17; i++)
        discarded += played->swaps[i].truth == 0;
    CHECK(played->promised > 0 && discarded > 0);
    CHECK_EQUAL(played->dropped, 0);
}

TEST(each_new_wayland_window_gets_times)
{
    const struct played *played = play_truly(on_wayland(), "wayland-game 60 0 recreate");
    for (size_t first = 0; first < 60; first += 20)
        check_known(played, first + 5, first + 17);
}

TEST(nothing_is_asked_about_a_destroyed_wayland_surface)
{
    struct stand_in *monitor = on_wayland();
    check_known(play_truly(monitor, "wayland-game 10 0 outlive"), 5, 7);
    check_known(play_truly(monitor, "wayland-game 10 0 disconnect"), 5, 7);
    check_known(play_truly(monitor, "wayland-game 10 0 terminate"), 5, 7);
}

TEST(x11_times_are_the_servers)
{
    struct stand_in *monitor = on_x11();
    static const char *const words[] = {"", "glxwindow", "egl", "egl platform"};
    for (size_t i = 0; i < GG_COUNT(words); i++) {
        const struct played *played =
            play_truly(monitor, test_format("present-game 20 0 %s", words[i]));
        check_known(played, 5, 17);
        CHECK(played->shown > 0);
        CHECK_EQUAL(monitor->shared->status.display_source, GG_DISPLAY_X11);
    }
}

TEST(x11_names_the_frames_that_it_skips)
{
    const struct played *played = play_truly(on_x11(), "present-game 300 1000");
    CHECK(played->shown > 0 && played->dropped > 0);
}

TEST(x11_times_follow_a_new_count_surface_or_connection)
{
    struct stand_in *monitor = on_x11();
    check_known(play_truly(monitor, "present-game 100 0 restart"), 90, 97);
    check_known(play_truly(monitor, "present-game 45 0 egl recreate"), 36, 42);
    check_known(play_truly(monitor, "present-game 15 0 reopen"), 20, 27);
}

TEST(x11_promises_nothing_without_events_that_match)
{
    struct stand_in *monitor = on_x11();
    static const char *const commands[] = {"present-game 300 1 software",
                                           "present-game 300 1 pbuffer", "present-game 20 0 late",
                                           "present-game 30 0 stale"};
    for (size_t i = 0; i < GG_COUNT(commands); i++) {
        const struct played *played = play_truly(monitor, commands[i]);
        CHECK_THAT(played->presents >= 20 && !played->promised, "%s: %u promises in %u presents",
                   commands[i], played->promised, played->presents);
        CHECK_EQUAL(monitor->shared->status.display_source, GG_DISPLAY_NONE);
    }
}

TEST(x11_times_end_at_a_swap_that_is_no_frame)
{
    const struct played *played = play_truly(on_x11(), "present-game 45 0 glxwindow released");
    check_known(played, 5, 27);
    CHECK(played->last_known < 30);
}

TEST(x11_times_do_not_shift_at_a_swap_past_the_hook_or_a_failed_one)
{
    struct stand_in *monitor = on_x11();
    check_known(play_truly(monitor, "present-game 60 0 unseen"), 5, 25);
    check_known(play_truly(monitor, "present-game 60 0 egl fails"), 5, 25);
}

TEST(x11_promises_end_when_presents_outrun_the_swaps)
{
    const struct played *played = play_truly(on_x11(), "present-game 50 0 twice");
    check_known(played, 5, 27);
    CHECK(played->promised < 40);
}

/* Xinerama switches Present off. */
TEST(a_game_runs_on_an_x_server_without_present)
{
    display_start_with("+xinerama -screen 0 100x100x24 -screen 1 100x100x24");
    const struct played *played = play_truly(stand_in_start(), "present-game 10 1 absent");
    CHECK_EQUAL(played->presents, 10);
    CHECK_EQUAL(played->promised, 0);
}

/* What the hook sent shows in libwayland's trace, beside the game's own requests. */
static unsigned count_presentation_objects(const char *launcher)
{
    const struct process *run =
        process_run("%s env WAYLAND_DEBUG=client wayland-game 10 0 2>&1 | "
                    "grep -cE '[.]bind[(].*wp_presentation|[.]feedback[(]|[.]get_registry[(]'",
                    launcher);
    return (unsigned)strtoul(run->out, NULL, 10);
}

TEST(no_display_times_makes_no_wayland_object)
{
    display_start_wayland();
    const unsigned own = count_presentation_objects("");
    CHECK(own > 10);
    CHECK_EQUAL(count_presentation_objects("gpugauge run --no-display-times --"), own);
    CHECK(count_presentation_objects("gpugauge run --") > own);
}

/* A selection is a resource, and takes one of the connection's ids. */
static unsigned count_first_swaps_ids(const char *launcher)
{
    const struct process *run = process_run("%s present-game 10 0 ids", launcher);
    CHECK_EXIT(run, 0);
    return (unsigned)strtoul(run->out, NULL, 10);
}

TEST(no_display_times_selects_no_x_event)
{
    display_start_sized(100, 100);
    const unsigned own = count_first_swaps_ids("");
    CHECK_EQUAL(count_first_swaps_ids("gpugauge run --no-display-times --"), own);
    CHECK_EQUAL(count_first_swaps_ids("gpugauge run --"), own + 1);
}

/* Mesa lets a user rename the driver. */
TEST(zink_promises_nothing)
{
    const struct played *played =
        play_truly(on_wayland(), "force_gl_renderer=zink wayland-game 10 0");
    CHECK_EQUAL(played->presents, 10);
    CHECK_EQUAL(played->promised, 0);
}

TEST(a_game_outlives_its_monitor_on_both_window_systems)
{
    static const char *const commands[] = {"present-game 60 0", "wayland-game 60 0"};
    struct stand_in *monitor = on_x11();
    for (size_t i = 0; i < GG_COUNT(commands); i++) {
        if (i == 1)
            display_start_wayland();
        struct process *game = start(monitor, commands[i]);
        stand_in_wait_for_frames(monitor, 10);
        monitor->shared->control.state = GG_LINK_CLOSED;
        CHECK_EXIT(process_wait(game), 0);
        CHECK_CONTAINS(game->out, "\n55 ");
    }
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The known values of a column, sorted. */
static size_t read_column(const struct table *log, const char *column, double **values)
{
    size_t count = 0;
    *values = test_allocate((log->rows + 1) * sizeof **values);
    for (size_t row = 0; row < log->rows; row++) {
        (*values)[count] = table_number(log, row, column);
        if (!isnan((*values)[count]))
            count++;
    }
    CHECK_THAT(count > log->rows / 3, "%zu of %zu rows have %s", count, log->rows, column);
    REQUIRE(count > 0);
    qsort(*values, count, sizeof **values, compare_numbers);
    return count;
}

static double median_of(const struct table *log, const char *column)
{
    double *values;
    const size_t count = read_column(log, column, &values);
    return values[count / 2];
}

static double mean_of(const struct table *log, const char *column)
{
    double *values, sum = 0;
    const size_t count = read_column(log, column, &values);
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

/* With vsync the game's frame time is the refresh, which in headless Weston is not 60 Hz. */
static void check_log_at_once_and_twice_the_refresh_rate(const char *game)
{
    CHECK_EXIT(process_run("gpugauge run --log vsync.csv -- %s 60 0", game), 0);
    const struct table *vsync = table_read("vsync.csv");
    const double refresh_ms = median_of(vsync, "frame_ms");
    CHECK_NEAR(median_of(vsync, "displayed_ms"), refresh_ms, 2);
    CHECK(mean_of(vsync, "dropped") < 0.1);

    CHECK_EXIT(process_run("gpugauge run --log twice.csv -- %s 120 %.0f", game, refresh_ms * 500),
               0);
    const struct table *twice = table_read("twice.csv");
    CHECK_NEAR(median_of(twice, "displayed_ms"), refresh_ms, 2);
    CHECK_NEAR(mean_of(twice, "dropped"), 0.5, 0.1);
    CHECK(median_of(twice, "display_latency_ms") < 3 * refresh_ms);
}

TIMED_TEST(the_log_has_westons_refresh_and_drops)
{
    display_start_wayland();
    check_log_at_once_and_twice_the_refresh_rate("wayland-game");
}

TIMED_TEST(the_log_has_xvfbs_refresh_and_drops)
{
    display_start_sized(100, 100);
    check_log_at_once_and_twice_the_refresh_rate("present-game");
}

TIMED_TEST(westons_own_demo_gets_display_times)
{
    require_program("weston-simple-egl");
    test_setenv("LSAN_OPTIONS", "detect_leaks=0"); /* the driver leaks */
    display_start_wayland();
    CHECK_EXIT(process_run("gpugauge run --log demo.csv -- "
                           "timeout --preserve-status -s INT 3 weston-simple-egl"),
               0);
    const struct table *log = table_read("demo.csv");
    CHECK_NEAR(median_of(log, "displayed_ms"), median_of(log, "frame_ms"), 2);
    CHECK(median_of(log, "display_latency_ms") > 0);
}

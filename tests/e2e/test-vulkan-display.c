/* Screen times in Vulkan, against the scripted display of tests/layers/. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"
#include "tests/support/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REFRESH_MS 16.666667
#define GAME "vk-game --size 64x48 --surface-info"
/* Newer versions have one vkcube for all window systems. */
#define WAYLAND_CUBE                                                                               \
    "$(command -v vkcube-wayland || echo vkcube --wsi wayland) --width 64 --height 64"
#define EVERY_SOURCE "ext-timing google-timing wait-1 wait-2"
#define OUR_THREAD "gpugauge's thread waits"

enum {
    MAX_FRAMES = 400,
    /* The display's queue, whose images are not shown yet when a swapchain ends. */
    QUEUED = 4,
};

struct run {
    const char *out;
    uint32_t source;
    size_t frames, promised, known, dropped;
    double truth_ns[MAX_FRAMES];
    double sent_ns[MAX_FRAMES]; /* NaN if unknown */
};

static void read_truth(const char *out, double truth_ns[MAX_FRAMES])
{
    for (const char *line = out; (line = strstr(line, "present ")); line++) {
        char *rest;
        const unsigned long frame = strtoul(line + strlen("present "), &rest, 10);
        if (frame < MAX_FRAMES && strncmp(rest, " is shown at ", strlen(" is shown at ")) == 0)
            truth_ns[frame] = (double)strtoull(rest + strlen(" is shown at "), NULL, 10);
    }
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Also checks that each promise is kept exactly once. */
static struct run *play_command(const char *words, const char *command, uint32_t features,
                                bool cleans_up)
{
    if (!getenv("DISGUISE") && !getenv("WAYLAND_DISPLAY"))
        display_start_sized(640, 480);
    disguise_gpu(test_format("display %s", words));
    struct stand_in *monitor = stand_in_start();
    struct process *game = process_start("exec %s", command);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, features);
    stand_in_wait_for_exit(monitor);
    process_wait(game);
    CHECK_THAT(game->status == 0, "%s: %s: %s", words, command, game->err);

    struct run *run = test_allocate(sizeof *run);
    run->out = game->out;
    run->source = monitor->shared->status.display_source;
    read_truth(game->out, run->truth_ns);
    int owed[MAX_FRAMES] = {0};
    for (const struct gg_event *event = monitor->events;
         event < monitor->events + monitor->event_count; event++) {
        REQUIRE(event->frame < MAX_FRAMES);
        if (event->type == GG_EVENT_PRESENT) {
            owed[event->frame] += !!(event->present.promised_fields & GG_FIELD_BIT(GG_SCREEN_TIME));
            run->promised += (size_t)owed[event->frame];
            run->sent_ns[run->frames++] = NAN;
        } else if (event->type == GG_EVENT_FIELD && event->value.field == GG_SCREEN_TIME) {
            owed[event->frame]--;
            run->sent_ns[event->frame] = event->value.number;
            run->known += event->value.number >= 0;
            run->dropped += event->value.number == GG_NEVER_SHOWN;
        }
    }
    for (size_t i = 0; cleans_up && i < run->frames; i++)
        CHECK_THAT(!owed[i], "%s: frame %zu owes %d screen times", words, i, owed[i]);
    return run;
}

static struct run *play(const char *words, const char *options)
{
    return play_command(words, test_format(GAME " --frames 40 %s", options), GG_FEATURE_DISPLAY,
                        true);
}

static void check_exact(const struct run *run, enum gg_display_source source, size_t known)
{
    CHECK_EQUAL(run->source, source);
    CHECK_THAT(run->known >= known, "only %zu times are known", run->known);
    for (size_t i = 0; i < run->frames; i++) {
        CHECK_THAT(isnan(run->sent_ns[i]) || run->sent_ns[i] == run->truth_ns[i],
                   "frame %zu was shown at %.0f, not %.0f", i, run->truth_ns[i], run->sent_ns[i]);
    }
    CHECK(!strstr(run->out, OUR_THREAD));
}

/* A wait returns after the image is shown, and mostly soon after. */
static void check_waited(const struct run *run, size_t prompt, bool by_our_thread)
{
    CHECK_EQUAL(run->source, GG_DISPLAY_PRESENT_WAIT);
    CHECK_EQUAL(strstr(run->out, OUR_THREAD) != NULL, by_our_thread);
    size_t count = 0;
    for (size_t i = 0; i < run->frames; i++) {
        CHECK(!(run->sent_ns[i] < run->truth_ns[i]));
        count += run->sent_ns[i] - run->truth_ns[i] < 8e6;
    }
    CHECK_THAT(count >= prompt, "only %zu waits returned promptly", count);
}

TEST(the_best_timing_extension_gives_exact_times_and_drops)
{
    const struct run *run = play("drops ext-timing google-timing wait-1 wait-2", "");
    check_exact(run, GG_DISPLAY_PRESENT_TIMING, 40 - QUEUED);
    CHECK(run->dropped >= 5);
    run = play("drops google-timing wait-1 wait-2", "--api 1.2");
    check_exact(run, GG_DISPLAY_GOOGLE_TIMING, 40 - QUEUED);
    CHECK(run->dropped >= 5);
}

TEST(a_game_that_uses_a_timing_extension_gets_all_its_results)
{
    const struct run *run = play("drops ext-timing google-timing wait-2", "--uses timing");
    check_exact(run, GG_DISPLAY_PRESENT_TIMING, 40);
    CHECK_CONTAINS(run->out, "\n40 results");
    /* Six images are dropped, of which this extension says nothing. */
    run = play("drops ext-timing google-timing wait-1", "--uses google");
    check_exact(run, GG_DISPLAY_GOOGLE_TIMING, 40);
    CHECK_CONTAINS(run->out, "\n34 results");
}

TEST(results_that_the_driver_forgot_are_not_taken_for_drops)
{
    const struct run *run = play("google-timing", "--uses rare-google --frames 60");
    check_exact(run, GG_DISPLAY_GOOGLE_TIMING, 15);
    CHECK(run->known < 60);
}

TEST(present_timing_uses_the_ids_of_a_game_that_has_them)
{
    const struct run *run = play("ext-timing wait-2", "--uses wait-2");
    check_exact(run, GG_DISPLAY_PRESENT_TIMING, 40);
    CHECK_CONTAINS(run->out, "\n40 results");
}

TEST(a_full_result_queue_fails_no_present_and_timing_resumes)
{
    const struct run *run = play("ext-timing withholds no-vsync", "--frames 340");
    /* Results exist from present 301 on, and are read within four presents. */
    CHECK(run->promised >= 256 + 36 && run->promised <= 256 + 39);
    check_exact(run, GG_DISPLAY_PRESENT_TIMING, 30);
    CHECK(run->sent_ns[339] > 0);
}

TEST(a_driver_that_ignores_the_queues_size_costs_the_game_one_swapchain)
{
    const struct run *run = play("ext-timing withholds tiny-queue", "");
    CHECK_EQUAL(run->frames, 40);
    CHECK_EQUAL(run->promised, 5);
}

TEST(a_source_that_is_refused_or_cannot_be_right_promises_nothing)
{
    const char *const cases[][2] = {
        {"", ""},
        {"ext-timing refuse-flags", ""},
        {"ext-timing untimed-surface", ""},
        {"ext-timing google-timing wait-1 refuse-additions", "--transfer-only"},
        {"ext-timing wait-1", "--swapchains 2"},
        {"wait-1 wait-2", "--mailbox"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        const struct run *run = play(cases[i][0], test_format("--frames 6 %s", cases[i][1]));
        CHECK_THAT(run->frames == 6 && !run->promised, "%s", cases[i][0]);
    }
    test_setenv("MESA_VK_WSI_PRESENT_MODE", "immediate");
    CHECK_EQUAL(play("wait-1", "--frames 6")->promised, 0);
}

TEST(nothing_is_added_unless_the_monitor_wants_screen_times)
{
    const struct run *run = play_command(EVERY_SOURCE " plain-device plain-instance",
                                         "vk-game --size 64x48 --frames 6", 0, true);
    CHECK(run->frames == 6 && !run->promised);
    run = play_command(EVERY_SOURCE " plain-device", GAME " --frames 6", 0, true);
    CHECK(run->frames == 6 && !run->promised);
    run = play_command(EVERY_SOURCE, GAME " --frames 30 --uses late-ids", 0, true);
    CHECK(run->frames == 30 && !run->promised && !strstr(run->out, OUR_THREAD));
}

TEST(no_wayland_feedback_is_asked_for_unless_the_monitor_wants_screen_times)
{
    require_program("vkcube");
    display_start_wayland();
    const char *const cube = "env WAYLAND_DEBUG=1 " WAYLAND_CUBE " --c 10 2>wayland.txt";
    CHECK(play_command("no-vsync", cube, GG_FEATURE_DISPLAY, true)->promised > 0);
    const size_t with_ours = count_in(test_read("wayland.txt"), ".get_registry(");
    CHECK_EQUAL(play_command("no-vsync", cube, 0, true)->promised, 0);
    CHECK(count_in(test_read("wayland.txt"), ".get_registry(") < with_ours);
}

TEST(a_driver_other_than_mesa_gets_no_extension_flag_or_thread)
{
    CHECK_EQUAL(play(EVERY_SOURCE " closed-driver plain-device", "--frames 6")->promised, 0);
    check_waited(play(EVERY_SOURCE " closed-driver", "--uses late-ids"), 0, false);
    check_waited(play(EVERY_SOURCE " closed-driver", "--uses wait-2"), 1, false);
    test_setenv(GG_GAMESCOPE_VARIABLE, "gamescope-0");
    check_exact(play(EVERY_SOURCE " closed-driver", ""), GG_DISPLAY_GOOGLE_TIMING, 40 - QUEUED);
}

TEST(a_missing_time_is_no_drop_on_a_driver_other_than_mesa)
{
    const struct run *run = play("ext-timing drops closed-driver", "--uses timing");
    check_exact(run, GG_DISPLAY_PRESENT_TIMING, 34);
    CHECK_EQUAL(run->dropped, 0);
}

TEST(on_wayland_the_compositors_feedback_comes_before_present_wait)
{
    require_program("vkcube");
    display_start_wayland();
    const struct run *run =
        play_command("wait-1 wait-2", WAYLAND_CUBE " --c 10", GG_FEATURE_DISPLAY, true);
    CHECK_EQUAL(run->source, GG_DISPLAY_WAYLAND);
    CHECK(!strstr(run->out, OUR_THREAD));
}

TEST(no_thread_of_ours_waits_in_gamescope)
{
    test_setenv(GG_GAMESCOPE_VARIABLE, "gamescope-0");
    const struct run *run = play("wait-1 wait-2", "--frames 6");
    CHECK(!run->promised && !strstr(run->out, OUR_THREAD));
}

TEST(mesa_is_not_asked_to_time_an_x11_window)
{
    check_waited(play(EVERY_SOURCE " mesa-26.2", "--frames 20"), 0, true);
    check_waited(play("google-timing wait-1 mesa-26.2", "--frames 20"), 0, true);
    check_exact(play("ext-timing mesa-26.2", "--uses timing"), GG_DISPLAY_PRESENT_TIMING, 40);
    test_setenv(GG_GAMESCOPE_VARIABLE, "gamescope-0");
    check_exact(play("ext-timing mesa-26.2", ""), GG_DISPLAY_PRESENT_TIMING, 40 - QUEUED);
}

/* Debian 12's validation layer is older than present timing and version 2 of present wait. */
TEST(a_layer_that_wraps_handles_gets_no_call_that_it_does_not_know)
{
    display_start_sized(640, 480);
    display_validate_vulkan();
    disguise_gpu("display ext-timing wait-1 wait-2");
    test_setenv("VK_LAYER_PATH", test_format("/usr/share/vulkan/explicit_layer.d:%s",
                                             test_build_path("tests/layers")));
    test_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:VK_LAYER_GPUGAUGE_disguise");
    CHECK_EXIT(process_run("gpugauge run --log run.csv -- " GAME " --frames 10"), 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 10);
}

TEST(swapchains_can_be_replaced_while_their_images_are_awaited)
{
    const char *const options = "--recreate 5 --reopen 15";
    check_exact(play("drops ext-timing", options), GG_DISPLAY_PRESENT_TIMING, 15);
    check_exact(play("drops google-timing", options), GG_DISPLAY_GOOGLE_TIMING, 15);
    check_waited(play("wait-1", options), 1, true);
    check_waited(play("wait-2", options), 1, true);
}

TEST(a_wait_that_never_ends_holds_up_neither_the_game_nor_its_exit)
{
    const struct run *run = play("wait-1 withholds", "--recreate 3 --fork 8");
    CHECK(run->promised == 40 && run->known == 0);
    run = play_command("wait-2 withholds", GAME " --frames 20 --no-cleanup", GG_FEATURE_DISPLAY,
                       false);
    CHECK_CONTAINS(run->out, OUR_THREAD);
}

TIMED_TEST(a_fast_game_does_not_pay_for_a_read_in_each_present)
{
    const char *const sources[] = {"ext-timing no-vsync", "google-timing no-vsync"};
    for (size_t i = 0; i < GG_COUNT(sources); i++) {
        const struct run *run = play(sources[i], "--frames 200");
        CHECK_EQUAL(run->known, 200);
        const size_t reads = count_in(run->out, "the display is read");
        CHECK_THAT(reads <= 100, "%s: %zu reads", sources[i], reads);
    }
}

TIMED_TEST(our_thread_waits_for_a_game_that_does_not)
{
    check_waited(play("wait-1", ""), 25, true);
    check_waited(play("ext-timing untimed-surface wait-2", ""), 25, true);
    check_waited(play("google-timing untimed-surface wait-1", ""), 25, true);
}

TIMED_TEST(a_games_own_wait_is_timed_without_a_thread)
{
    const char *const versions[] = {"wait-1", "wait-2"};
    for (size_t i = 0; i < GG_COUNT(versions); i++) {
        const struct run *run = play("wait-1 wait-2", test_format("--uses %s", versions[i]));
        check_waited(run, 25, false);
        CHECK_CONTAINS(run->out, "\n40 results");
    }
}

TIMED_TEST(a_wait_that_did_not_block_gives_no_time)
{
    const struct run *run = play("wait-1", "--uses old-waits");
    check_waited(run, 12, true);
    for (size_t i = 0; i < 10; i++)
        CHECK(isnan(run->sent_ns[i]));
}

TEST(a_game_that_may_give_present_ids_gets_none_from_us)
{
    const struct run *run = play("wait-1 wait-2 ext-timing", "--uses late-ids");
    CHECK_EQUAL(run->promised, 30);
    check_waited(run, 1, true);
}

/* For the sanitized build: lavapipe's LLVM leaks in a game that exits by itself. */
#define DRIVER_LEAKS "env LSAN_OPTIONS=detect_leaks=0 "

TEST(the_log_of_vkcube_has_the_displays_own_steps)
{
    require_program("vkcube");
    display_start_sized(640, 480);
    disguise_gpu("display google-timing drops");
    const struct process *run =
        process_run("gpugauge run --log run.csv -- " DRIVER_LEAKS "vkcube --c 40");
    CHECK_EXIT(run, 0);
    double truth_ns[MAX_FRAMES] = {0};
    read_truth(run->out, truth_ns);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 40);
    json_t *description = test_json(test_read("run.csv.json"));
    CHECK_TEXT(json_string_value(json_object_get(description, "display_source")),
               "VK_GOOGLE_display_timing");
    for (size_t row = 2; row < 40 - QUEUED - 1; row++) {
        CHECK_EQUAL(table_number(log, row, "dropped"), row % 7 == 3);
        if (row % 7 == 3) {
            CHECK_TEXT(table_text(log, row, "displayed_ms"), "");
            continue;
        }
        const size_t next = row + 1 + (row % 7 == 2), previous = row - 1 - (row % 7 == 4);
        const double displayed_ms = table_number(log, row, "displayed_ms");
        CHECK_NEAR(displayed_ms, (truth_ns[next] - truth_ns[row]) / 1e6, 0.01);
        CHECK_NEAR(remainder(displayed_ms, REFRESH_MS), 0, 0.01);
        /* A frame that began earlier, for the time that it was shown, has more latency. */
        CHECK_NEAR(table_number(log, row, "animation_error_ms"),
                   table_number(log, previous, "display_latency_ms") -
                       table_number(log, row, "display_latency_ms"),
                   0.02);
    }
}

TIMED_TEST(a_swap_under_zink_gets_the_time_of_its_vulkan_present)
{
    display_start_sized(640, 480);
    disguise_gpu("display google-timing drops");
    const struct process *run =
        process_run("LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink "
                    "gpugauge run --log run.csv -- gl-game frames=60 frame_ms=25");
    CHECK_EXIT(run, 0);
    json_t *description = test_json(test_read("run.csv.json"));
    if (!strstr(run->out, "is shown at"))
        test_skip("this Zink does not present through Vulkan");
    CHECK_TEXT(json_string_value(json_object_get(description, "api")), "OpenGL");
    CHECK_TEXT(json_string_value(json_object_get(description, "display_source")),
               "VK_GOOGLE_display_timing");
    const struct table *log = table_read("run.csv");
    size_t latencies = 0;
    for (size_t row = 0; row < log->rows; row++) {
        if (*table_text(log, row, "dropped"))
            CHECK_EQUAL(table_number(log, row, "dropped"), row % 7 == 3);
        latencies += *table_text(log, row, "display_latency_ms") != '\0';
    }
    CHECK_THAT(latencies >= 30, "only %zu frames have a latency", latencies);
}

static const struct table *log_vkcube_on_weston(const char *options)
{
    require_program("vkcube");
    display_start_wayland();
    CHECK_EXIT(
        process_run("gpugauge run --log run.csv -- " DRIVER_LEAKS WAYLAND_CUBE " %s", options), 0);
    json_t *description = test_json(test_read("run.csv.json"));
    CHECK_TEXT(json_string_value(json_object_get(description, "display_source")),
               "wp_presentation");
    return table_read("run.csv");
}

static double sum_of(const struct table *log, const char *column, size_t *count)
{
    double sum = 0;
    *count = 0;
    for (size_t row = 0; row < log->rows; row++) {
        if (*table_text(log, row, column)) {
            sum += table_number(log, row, column);
            ++*count;
        }
    }
    return sum;
}

TIMED_TEST(weston_shows_each_frame_in_fifo_mode)
{
    const struct table *log = log_vkcube_on_weston("--c 60");
    size_t count, frames;
    CHECK(sum_of(log, "dropped", &count) <= 3 && count >= 50);
    const double displayed_ms = sum_of(log, "displayed_ms", &count);
    const double frame_ms = sum_of(log, "frame_ms", &frames) / (double)frames;
    REQUIRE(count >= 45);
    CHECK_NEAR(displayed_ms / (double)count, frame_ms, 0.25 * frame_ms);
}

TIMED_TEST(weston_drops_the_frames_that_come_too_fast)
{
    /* A fast machine draws 150 frames in each of Weston's refreshes. */
    const struct table *log = log_vkcube_on_weston("--c 4000 --present_mode 1");
    size_t known, shown;
    const double dropped = sum_of(log, "dropped", &known);
    CHECK_THAT(known >= 200 && dropped > 0.5 * (double)known, "%g of %zu", dropped, known);
    const double displayed_ms = sum_of(log, "displayed_ms", &shown);
    CHECK_THAT(shown >= 3 && displayed_ms / (double)shown > 15, "%zu were shown", shown);
}

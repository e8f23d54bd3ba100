/* Games that do too much, under a monitor that draws the HUD and logs. */
#include "tests/stress/stress.h"
#include "tests/support/display.h"

#include <stdlib.h>

static struct process *play(const char *command, bool may_drop)
{
    rig_isolate();
    display_start();
    struct process *monitor = rig_monitor("--log run.csv");
    struct process *game = stress_start_game(command);
    stress_watch(game, monitor, "run.csv");
    rig_stop(monitor);
    const unsigned presents = stress_presents(game);
    const size_t rows = stress_check_log("run.csv", presents);
    CHECK(may_drop || rows == presents);
    stress_note(
        "%u presents, %zu rows, %.0f with GPU times", presents, rows,
        test_json_number(stress_described("run.csv", "columns/gpu_busy_ms/rows_with_value")));
    return game;
}

TEST(four_threads_make_submit_and_destroy)
{
    const unsigned rounds = stress_size(1000, 250000);
    const struct process *game =
        play(test_format("vk-game --size 64x64 --frame-ms 10 --threads 4:%u", rounds), true);
    CHECK_CONTAINS(game->out, test_format("\n%u thread rounds", 4 * rounds));
}

TEST(the_swapchain_is_made_anew_in_every_frame)
{
    const unsigned count = stress_size(30, 1000);
    play(test_format("vk-game --size 320x240 --frame-ms 4 --frames %u --recreate %u", count + 1,
                     count),
         false);
}

TEST(a_game_forks_and_runs_children)
{
    const unsigned count = stress_size(20, 1000);
    play(test_format("vk-game --size 64x64 --frames %u --fork %u --exec %u", count + 1, count,
                     count),
         false);
}

TEST(a_game_draws_as_fast_as_it_can)
{
    play(test_format("vk-game --size 16x16 --frames %u", stress_size(500, 100000)), true);
}

TEST(a_flood_of_frames_is_logged_or_counted)
{
    const unsigned frames = stress_size(40000, 1000000);
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    stress_watch(process_start("exec scripted-game %u 10", frames), monitor, "run.csv");
    rig_stop(monitor);
    stress_note("%u presents, %zu rows", frames, stress_check_log("run.csv", frames));
}

TEST(each_child_of_a_launcher_gets_its_log)
{
    const unsigned half = stress_size(5, 500);
    rig_isolate();
    struct process *monitor = rig_monitor("--auto-log --out logs --no-summary");
    struct usage halfway = {0};
    for (unsigned i = 0; i < 2 * half; i++) {
        REQUIRE(CHECK_EXIT(process_run("scripted-game 3 100"), 0));
        if ((i + 1) % half == 0) {
            rig_wait_for(NULL, "games", "[]");
        }
        if (i + 1 == half)
            halfway = stress_usage(monitor);
    }
    stress_check_flat(monitor, halfway);
    rig_stop(monitor);
    CHECK_TEXT(process_run("grep -l '\"frames\": 3,' logs/*.json | wc -l")->out,
               test_format("%u\n", 2 * half));
}

TEST(many_vulkan_games_share_one_monitor)
{
    const unsigned count = stress_size(3, 16), frames = stress_size(20, 300);
    rig_isolate();
    display_start();
    struct process *monitor = rig_monitor("--auto-log --out logs");
    struct process *games[16];
    for (unsigned i = 0; i < count; i++)
        games[i] = stress_start_game(
            test_format("vk-game --size 128x128 --frame-ms 16 --frames %u", frames));
    for (unsigned i = 0; i < count; i++)
        CHECK_EXIT(process_wait(games[i]), 0);
    rig_stop(monitor);
    char *logs = process_run("ls logs/*.csv")->out;
    unsigned found = 0;
    for (const char *log; *(log = strsep(&logs, "\n")); found++)
        CHECK_EQUAL(stress_check_log(log, frames), frames);
    CHECK_EQUAL(found, count);
}

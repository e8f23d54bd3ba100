/* Vulkan programs under `gpugauge run`, from the layer to the log and the screen. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/table.h"

static size_t row_of_most(const struct table *log, const char *column)
{
    size_t most = 1;
    for (size_t row = 1; row < log->rows; row++) {
        if (!*table_text(log, most, column) ||
            table_number(log, row, column) > table_number(log, most, column))
            most = row;
    }
    return most;
}

TIMED_TEST(a_cpu_stall_and_a_heavy_gpu_frame_land_in_their_own_cells)
{
    const char *modes[] = {"", "--submit2 --reuse"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        CHECK_EXIT(process_run("gpugauge run --no-hud --log %zu.csv -- vk-game --size 64x64 "
                               "--frames 30 --cpu-stall 10:300 --gpu-heavy 20 %s",
                               i, modes[i]),
                   0);
        const struct table *log = table_read(test_format("%zu.csv", i));
        REQUIRE(log->rows == 30);
        CHECK_EQUAL(row_of_most(log, "cpu_busy_ms"), 10);
        CHECK(table_number(log, 10, "cpu_busy_ms") >= 300);
        CHECK_TEXT(table_text(log, 10, "limit"), "cpu");
        CHECK_EQUAL(row_of_most(log, "gpu_busy_ms"), 20);
        CHECK(table_number(log, 20, "gpu_busy_ms") > 10);
        CHECK(table_number(log, 20, "gpu_busy_ms") <= table_number(log, 20, "gpu_span_ms"));
    }
}

TIMED_TEST(a_game_that_sleeps_is_waiting)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --no-hud --log run.csv -- vk-game --size 64x64 "
                           "--frames 30 --frame-ms 30"),
               0);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 30);
    size_t waiting = 0;
    for (size_t row = 10; row < log->rows; row++)
        waiting += strcmp(table_text(log, row, "limit"), "wait") == 0 &&
                   table_number(log, row, "cpu_busy_ms") < 15;
    CHECK(waiting >= 18);
}

TEST(two_windows_in_one_present_are_one_frame_and_a_failed_present_is_none)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --log two.csv -- vk-game --size 64x64 --frames 20 "
                           "--swapchains 2 --recreate 5"),
               0);
    CHECK_EQUAL(table_read("two.csv")->rows, 20);
    disguise_gpu("queues present-errors");
    CHECK_EXIT(process_run("gpugauge run --log failed.csv -- vk-game --size 64x64 --frames 20"), 0);
    CHECK_EQUAL(table_read("failed.csv")->rows, 19);
}

TEST(a_window_that_is_made_again_keeps_all_its_frames)
{
    display_start();
    const struct process *run = process_run(
        "gpugauge run --no-hud --log run.csv -- vk-game --size 64x64 --frames 100 --reopen 2");
    CHECK_EXIT(run, 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 100);
    CHECK(!strstr(run->err, "several windows"));
}

static bool shows_text(const struct image *screen, void *corner)
{
    return image_count(image_crop(screen, *(struct area *)corner), 0xffffff, 40) > 100;
}

/* Neither program has anything white in the top left corner of its window. */
static const struct table *watch(const char *program, struct area corner)
{
    require_program(program);
    display_start();
    struct process *run = process_start("exec gpugauge run --log run.csv -- %s", program);
    display_wait_until(shows_text, &corner, "the HUD's text");
    wait_for_text("run.csv", "\n200,");
    process_signal(run, SIGTERM);
    process_wait(run);
    const struct table *log = table_read("run.csv");
    for (size_t row = 1; row < 10; row++)
        CHECK(table_number(log, row, "gpu_busy_ms") > 0 && table_number(log, row, "frame_ms") > 0);
    return log;
}

TEST(vkcube_runs_under_the_hud)
{
    watch("vkcube", (struct area){100, 100, 200, 80});
}

TEST(direct3d_12_runs_under_the_hud)
{
    const struct table *log = watch("vkd3d-gears", (struct area){0, 0, 150, 80});
    /* The first frames have none, until the monitor has found the game's threads. */
    size_t timed = 0;
    for (size_t row = 0; row < log->rows; row++)
        timed += table_number(log, row, "cpu_busy_ms") > 0;
    CHECK(timed > log->rows / 2);
}

TEST(another_installation_does_not_take_the_layers_place)
{
    display_start();
    CHECK_EXIT(
        process_run("mkdir old && cp -r '%s' old/", test_build_path("share/gpugauge/vulkan")), 0);
    CHECK_EXIT(process_run("XDG_DATA_DIRS=$PWD/old:/usr/share gpugauge run --no-hud --log run.csv "
                           "-- vk-game --size 64x64 --frames 5"),
               0);
    CHECK_EQUAL(table_read("run.csv")->rows, 5);
}

/* Queries in the game's commands, from the metric set to the log. vk-scene's work is known. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"

#include <stdlib.h>

struct run {
    struct process *process;
    const struct table *log;
};

/* More frames than a queue's first timestamp slots serve, so that those are used again. */
static struct run play(const char *flags, const char *game)
{
    struct process *process =
        process_run("rm -f run.csv* && gpugauge run --no-hud --log run.csv %s -- %s", flags, game);
    CHECK_THAT(process->status == 0, "%s: %s", game, process->err);
    CHECK_VALID(process);
    return (struct run){process, table_read("run.csv")};
}

/* Frame 0 also holds the game's loading. */
static void check_column(struct run run, const char *column, const char *expected)
{
    REQUIRE(run.log->rows > 3);
    for (size_t row = 1; row < run.log->rows; row++) {
        const char *cell = table_text(run.log, row, column);
        if (!CHECK_THAT(strcmp(cell, expected) == 0, "%s is '%s' in frame %zu, not '%s'", column,
                        cell, row, expected))
            break;
    }
}

TEST(a_known_scene_gives_exact_counts)
{
    const char *games[] = {"vk-scene 50", "vk-scene 50 dynamic", "vk-scene 50 reuse",
                           "vk-scene 50 secondary"};
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        struct run run = play("--set statistics", games[i]);
        check_column(run, "vertices", "12");
        check_column(run, "primitives", "4");
        check_column(run, "vertex_invocations", "12");
        check_column(run, "fragment_invocations", "16384");
        check_column(run, "overdraw", "4");
        check_column(run, "compute_invocations", "4096");
    }
}

TEST(statistics_step_aside_and_say_why)
{
    const struct {
        const char *word, *reason;
    } cases[] = {
        {"shared", "twice at once"},
        {"own-query", "runs such queries itself"},
        {"twice", "twice at once"},
    };
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct run run = play("--set statistics", test_format("vk-scene 5 %s", cases[i].word));
        check_column(run, "vertices", "");
        CHECK(table_number(run.log, 2, "gpu_busy_ms") > 0);
        CHECK_CONTAINS(run.process->err, cases[i].reason);
        CHECK_CONTAINS(test_read("run.csv.json"), cases[i].reason);
    }
    disguise_gpu("no-statistics");
    CHECK_CONTAINS(play("--set statistics", "vk-scene 5").process->err, "has no such queries");
}

TEST(hostile_games_stay_valid_under_every_hook)
{
    const char *modes[] = {
        "--frames 40 --queries --reuse --timeline --throwaway 2 --fork 2",
        "--frames 20 --submit2 --swapchains 2 --resize 30x20,1x1 --recreate 9 --gpu-load 1",
        "--frame-ms 1 --threads 4:100",
    };
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct run run = play("--set statistics --capture-frame 6",
                              test_format("vk-game --size 64x64 %s", modes[i]));
        CHECK_EQUAL(run.log->rows, strtol(run.process->out, NULL, 10));
        CHECK_CONTAINS(run.process->err, "saved a capture");
    }
}

TEST(no_query_is_made_unless_a_metric_needs_it)
{
    display_start();
    disguise_gpu("census no-statistics counters");
    const char *out = play("", "vk-scene 5").process->out;
    CHECK(!strstr(out, "locked"));
    disguise_gpu("census");
    /* vk-scene records in each frame, which a hook would pass on. */
    CHECK(!strstr(play("", "vk-scene 5").process->out, "frame 3 calls"));
    CHECK_CONTAINS(play("--metrics overdraw", "vk-scene 5").process->out, "frame 3 calls");
}

/* Of the four queries of a frame, one is the second of its command buffer. */
TEST(driver_counters_are_summed_and_ratios_weighted)
{
    const char *games[] = {"vk-scene 50", "vk-scene 50 reuse"};
    display_start();
    disguise_gpu("counters");
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        struct run run = play("--set radv-shaders --metrics frame_vram_read_mib", games[i]);
        check_column(run, "clocks_pinned", "");
        check_column(run, "waves", "28");
        check_column(run, "valu_busy_pct", "14");
        check_column(run, "l2_hit_pct", "80");
        check_column(run, "frame_vram_written_max_mib", "2");
        check_column(run, "frame_vram_read_mib", "");
        check_column(run, "l0_hit_pct", "");
        CHECK_TEXT(run.process->out, "locked\n50 presents\nreleased\n");
        CHECK_CONTAINS(run.process->err, "pins the GPU's clocks");
        CHECK_CONTAINS(test_read("run.csv.json"), "pins the GPU's clocks");
        CHECK_CONTAINS(test_read("run.csv.json"), "together with the other chosen metrics");
    }
    check_column(play("--set radv-reads", "vk-scene 5"), "frame_vram_read_mib", "4");
}

TEST(driver_counters_step_aside_and_say_why)
{
    const struct {
        const char *disguise, *game, *reason;
    } cases[] = {
        {"", "vk-scene 5", "has no such queries"},
        {"counters-busy", "vk-scene 5", "another program is profiling"},
        {"counters", "vk-scene 5 secondary", "secondary command buffers"},
        {"counters", "vk-scene 5 twice", "twice at once"},
    };
    display_start();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        disguise_gpu(cases[i].disguise);
        struct run run = play("--metrics waves", cases[i].game);
        check_column(run, "waves", "");
        CHECK_CONTAINS(run.process->err, cases[i].reason);
    }
}

/* The second run overwrites the first one's counts, which must not then count twice. */
TEST(a_buffer_that_is_submitted_again_while_pending_gives_no_counts)
{
    display_start();
    disguise_gpu("counters");
    struct run run = play("--metrics waves,vertices", "vk-scene 50 overlap");
    check_column(run, "waves", "");
    check_column(run, "vertices", "24");
    CHECK_CONTAINS(test_read("run.csv.json"), "again before its counters could be read");
}

/* The lock is held only around the capture. */
TEST(a_pass_in_a_capture_is_the_sum_of_its_queries)
{
    display_start();
    disguise_gpu("counters");
    struct run run = play("--capture-counters --capture-frame 20 --out out", "vk-scene 40");
    CHECK_TEXT(run.process->out, "locked\nreleased\n40 presents\n");
    json_t *capture = test_json(process_run("cat out/*.capture.json")->out);
    json_t *pass = test_json_at(capture, "tree/0/children/0/children/1/children/0");
    CHECK_EQUAL(json_number_value(test_json_at(pass, "children/1/counters/waves")), 7);
    CHECK_EQUAL(json_number_value(test_json_at(pass, "counters/waves")), 3 * 7);
    CHECK_TEXT(table_text(run.log, 0, "flags"), "none");
    CHECK_CONTAINS(table_text(run.log, 19, "flags"), "capture");
    CHECK_TEXT(table_text(run.log, 38, "flags"), "none");
}

/* Such a buffer is recorded with a capture's timestamps, and lives as long as the game. */
TEST(a_buffer_that_is_kept_ready_for_a_capture_does_not_pin_the_clocks)
{
    display_start();
    disguise_gpu("counters");
    struct run run =
        play("--capture-counters --capture-frame 20 --out out", "vk-scene 40 reuse false-start");
    CHECK_TEXT(run.process->out, "locked\nreleased\n40 presents\n");
    CHECK_TEXT(table_text(run.log, 10, "flags"), "none");
    CHECK_TEXT(table_text(run.log, 38, "flags"), "none");
}

TEST(the_clocks_are_set_free_when_the_monitor_dies)
{
    display_start();
    disguise_gpu("counters");
    struct process *run = process_start("exec gpugauge run --log run.csv --metrics waves -- "
                                        "vk-game --frames 0 --frame-ms 5 --size 64x64");
    wait_for_text("run.csv", "\n9,");
    CHECK(!strstr(test_read(run->out_path), "released"));
    process_signal(run, SIGKILL);
    wait_for_text(run->out_path, "locked\nreleased\n");
}

/* This game has no passes, so the lock is idle when the monitor goes. */
TEST(the_clocks_are_set_free_when_the_monitor_is_stopped)
{
    display_start();
    disguise_gpu("counters");
    struct process *monitor = rig_monitor("--log run.csv --metrics waves");
    struct process *game = process_start("set -a; eval \"$(gpugauge monitor --environment)\"; "
                                         "exec vk-game --frames 0 --frame-ms 50 --transfer-only");
    wait_for_text("run.csv", "\n3,");
    rig_stop(monitor);
    wait_for_text(game->out_path, "locked\nreleased\n");
}

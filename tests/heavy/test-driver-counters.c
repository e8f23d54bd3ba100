/* VK_KHR_performance_query on the real RADV and ANV: what taking its lock does to the machine, and
 * the counters of each draw in a capture. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/drivers.h"
#include "tests/support/table.h"
#include "tests/support/wine.h"

#include <math.h>

#define RUN "gpugauge run --no-hud --log run.csv --out out "
#define ON_RADV RUN DRIVERS_ROOT " "
#define D3D_GAME "wine truth-d3d11.exe sleep --ms 5 --frames 60"
#define PIN "pstate set: auto -> profile_peak"

#define SCENE "tree/0/children/0/children/"
#define SKY SCENE "0/children/0/"
#define SHADOWS SCENE "1/children/0/"
#define PHYSICS "tree/0/children/1/children/0/"

static void start_validating(void)
{
    display_start();
    display_validate_vulkan();
}

/* The layer marks each command buffer that exists when the lock is released, and rejects it ever
 * after. test-vulkan-queries checks that rule with our own layer. */
static void start_validating_with_relock(void)
{
    start_validating();
    test_setenv("VK_LAYER_MESSAGE_ID_FILTER", "VUID-vkQueueSubmit-pCommandBuffers-03220");
}

static struct process *play(const char *command)
{
    struct process *run = process_run("rm -rf run.csv* out && %s", command);
    CHECK_THAT(run->status == 0, "%s: %s", command, run->err);
    return run;
}

static struct process *play_valid(const char *command)
{
    struct process *run = play(command);
    CHECK_VALID(run);
    return run;
}

/* How many frames after the first have this text in a column. */
static size_t count_cells(const char *column, const char *text)
{
    const struct table *log = table_read("run.csv");
    size_t count = 0;
    for (size_t row = 1; row < log->rows; row++)
        count += strcmp(table_text(log, row, column), text) == 0;
    return count;
}

static json_t *read_capture(void)
{
    return test_json(process_run("cat out/*.capture.json")->out);
}

static double number_at(json_t *root, const char *path)
{
    const json_t *number = test_json_at(root, path);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static const char *notes_of(json_t *capture)
{
    const char *notes = "";
    size_t index;
    json_t *note;
    json_array_foreach (json_object_get(capture, "notes"), index, note)
        notes = test_format("%s%s\n", notes, json_string_value(note));
    return notes;
}

TEST(a_level_that_the_user_set_is_never_changed)
{
    const char *levels[] = {"manual", "high", "low", "profile_peak", "profile_standard"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(levels); i++) {
        drivers_use("vangogh");
        drivers_set_level(levels[i]);
        CHECK_CONTAINS(play(ON_RADV "--set radv-shaders -- vk-scene 10")->err, "would reset");
        CHECK_EQUAL(count_cells("waves", ""), 9);
        CHECK_EQUAL(drivers_count_in_log("pstate"), 0);
        CHECK_TEXT(drivers_level(), levels[i]);
    }
}

TEST(nothing_is_counted_where_the_level_cannot_be_read)
{
    display_start();
    drivers_use("navi21");
    drivers_set_level("");
    CHECK_CONTAINS(play(ON_RADV "--metrics waves -- vk-scene 10")->err, "cannot read");
    CHECK_EQUAL(drivers_count_in_log("pstate"), 0);
}

TEST(whether_the_clocks_are_pinned_is_measured)
{
    const struct {
        const char *pstate, *level, *pinned;
        size_t pins;
    } cases[] = {
        {"peak", "auto", "yes", 1},
        {"none", "auto", "none", 0},
        {"none", "high", "yes", 0},
        {"none", "manual", "", 0},
    };
    display_start();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        drivers_use("navi21");
        drivers_set_level(cases[i].level);
        test_setenv("RADV_PROFILE_PSTATE", cases[i].pstate);
        process_run("rm -f run.csv*");
        struct process *run = process_start("exec " ON_RADV "--set radv-shaders -- vk-scene 0");
        wait_for_text("run.csv", "\n300,");
        const struct table *log = table_parse(process_run("head -n 301 run.csv")->out);
        process_signal(run, SIGTERM);
        process_wait(run);
        CHECK_TEXT(table_text(log, 299, "clocks_pinned"), cases[i].pinned);
        /* A loaded machine may cost single frames their counts. */
        size_t counted = 0;
        for (size_t row = 0; row < log->rows; row++)
            counted += table_number(log, row, "waves") == 4 * drivers_planted("waves");
        CHECK_THAT(counted > log->rows / 2, "case %zu has %zu counted frames: %s", i, counted,
                   process_run("grep -A4 waves.: run.csv.json")->out);
        CHECK_EQUAL(drivers_count_in_log(PIN), cases[i].pins);
        CHECK_TEXT(drivers_level(), cases[i].level);
    }
}

/* vkcube and vkmark record for simultaneous use, with one draw in a frame. */
TEST(vkcube_gets_exact_counts_and_stays_valid)
{
    start_validating();
    drivers_use("navi21");
    play_valid(ON_RADV "--set radv-shaders --metrics frame_vram_written_mib -- vkcube --c 100");
    CHECK_EQUAL(count_cells("waves", "1009"), 99);
    /* 32768 writes, half of them of 64 bytes, make 1.5 MiB. RADV says 2. */
    CHECK_EQUAL(count_cells("frame_vram_written_mib", ""), 99);
    CHECK_EQUAL(count_cells("frame_vram_written_max_mib", "2"), 99);
    CHECK_NEAR(table_number(table_read("run.csv"), 9, "frame_vram_written_min_mib"), 1.3333, 0.001);
    CHECK_CONTAINS(test_read("run.csv.json"), "as 96");
    CHECK_EQUAL(drivers_count_in_log(PIN), 1);
    CHECK_TEXT(drivers_level(), "auto");
}

TEST(results_are_read_only_after_a_fence)
{
    start_validating();
    drivers_use("navi21");
    play_valid(ON_RADV "--set radv-shaders -- vk-scene 40 reuse");
    CHECK_TEXT(table_text(table_read("run.csv"), 5, "waves"), "4036");
    CHECK_EQUAL(count_cells("waves", "4036"), 39);
    /* The layer takes the reset between the two runs for one inside the command buffer. */
    test_setenv("VK_LAYER_MESSAGE_ID_FILTER",
                "VUID-vkCmdBeginQuery-None-02863,VUID-vkCmdResetQueryPool-firstQuery-02862");
    struct process *twice = play_valid(ON_RADV "--set radv-shaders -- vk-scene 10 twice");
    CHECK_CONTAINS(twice->err, "twice at once");
    CHECK_EQUAL(count_cells("waves", ""), 9);
}

TEST(vkmark_is_pinned_once_for_all_its_scenes)
{
    display_start();
    require_program("vkmark");
    drivers_use("navi21");
    play(ON_RADV "--set radv-shaders -- vkmark --winsys xcb -s 64x64 -b cube:duration=0.3 "
                 "-b texture:duration=0.3 -b cube:duration=0.3");
    CHECK_EQUAL(drivers_count_in_log(PIN), 1);
    CHECK(count_cells("waves", "1009") > table_read("run.csv")->rows / 2);
    CHECK_TEXT(drivers_level(), "auto");
}

TEST(an_idle_second_device_does_not_take_the_counters)
{
    start_validating();
    drivers_use("navi21");
    play_valid(ON_RADV "--set radv-shaders -- vk-scene 10 idle-device");
    CHECK_EQUAL(count_cells("waves", "4036"), 9);
    CHECK_TEXT(drivers_level(), "auto");
}

TEST(each_draw_of_a_capture_gets_radvs_counters)
{
    start_validating_with_relock();
    drivers_use("navi21");
    play_valid(ON_RADV "--capture-counters --capture-frame 20 -- vk-scene 60");
    json_t *capture = read_capture();
    CHECK_EQUAL(number_at(capture, SHADOWS "counters/waves"), 2 * 1009);
    CHECK_EQUAL(number_at(capture, SHADOWS "children/1/counters/waves"), 1009);
    CHECK_NEAR(number_at(capture, SHADOWS "children/1/counters/l2_hit_pct"), 70, 1e-6);
    CHECK_NEAR(number_at(capture, SHADOWS "children/1/gpu_ms"), 0.25, 1e-3);
    CHECK_EQUAL(number_at(capture, PHYSICS "counters/waves"), 1009);
    /* The clocks are pinned only around the capture, and those frames are flagged. */
    const struct table *log = table_read("run.csv");
    CHECK_TEXT(table_text(log, 10, "flags"), "none");
    CHECK_CONTAINS(table_text(log, 18, "flags"), "capture");
    CHECK_TEXT(table_text(log, 50, "flags"), "none");
}

/* vkcube never resets its buffers, so only their substitutes may hold the lock. */
TEST(each_capture_of_vkcube_pins_the_clocks_and_sets_them_free)
{
    start_validating_with_relock();
    drivers_use("navi21");
    struct process *run = process_start("exec " ON_RADV "--capture-counters -- vkcube");
    wait_for_text("run.csv", "\n9,");
    for (size_t captures = 1; captures <= 2; captures++) {
        CHECK_EXIT(process_run("rm -rf out/* && gpugauge ctl capture && "
                               "timeout 60 sh -c 'until [ -e out/*.capture.json ] && "
                               "grep -qx auto \"$DRIVER_RIG_LEVEL\"; do sleep 0.05; done'"),
                   0);
        CHECK_EQUAL(number_at(read_capture(), "tree/0/children/0/children/0/counters/waves"), 1009);
        CHECK_EQUAL(drivers_count_in_log(PIN), captures);
    }
    process_signal(run, SIGTERM);
    CHECK_VALID(process_wait(run));
}

TEST(each_draw_of_a_capture_gets_anvs_counters)
{
    const char *chips[] = {"tgl", "a380", "a770", "mtl"};
    start_validating_with_relock();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        anv_use(chips[i]);
        anv_require_mesa_25();
        play_valid(RUN "--capture-counters --capture-frame 8 -- vk-scene 12");
        json_t *capture = read_capture();
        CHECK_NEAR(number_at(capture, SKY "counters/eu_active_pct"), PLANTED_DRAW_ACTIVE_PCT, 0.5);
        CHECK_NEAR(number_at(capture, SHADOWS "children/0/counters/eu_stall_pct"),
                   PLANTED_DRAW_STALL_PCT, 0.5);
        CHECK_NEAR(number_at(capture, PHYSICS "counters/eu_occupancy_pct"),
                   PLANTED_DISPATCH_OCCUPANCY_PCT, 0.5);
        CHECK_EQUAL(number_at(capture, PHYSICS "counters/cs_threads"), 64 * PLANTED_CS_THREADS);
        if (strcmp(chips[i], "a380") != 0) {
            CHECK_EQUAL(number_at(capture, SKY "children/0/counters/ps_threads"),
                        6 * PLANTED_PS_THREADS);
            CHECK_EQUAL(number_at(capture, SHADOWS "children/1/counters/ps_threads"),
                        3 * PLANTED_PS_THREADS);
            CHECK_EQUAL(number_at(capture, SHADOWS "counters/ps_threads"), 6 * PLANTED_PS_THREADS);
        }
    }
}

TEST(a_capture_of_vkcube_on_anv_is_reported_with_its_counters)
{
    start_validating();
    anv_use("tgl");
    anv_require_mesa_25();
    play_valid(RUN "--capture-counters --capture-frame 8 -- vkcube --c 20");
    const char *report = process_run("gpugauge report out/*.capture.json")->out;
    CHECK_CONTAINS(report, test_format("rasterized_pixels %d,", 36 * PLANTED_RASTERIZED_PIXELS));
    CHECK_CONTAINS(report, test_format("mem_read_bytes %d,", 36 * PLANTED_BYTES_READ));
    CHECK_CONTAINS(report, "times are longer than usual");
    play_valid(RUN "--capture-frame 8 -- vkcube --c 20");
    CHECK_CONTAINS(notes_of(read_capture()), "--capture-counters adds");
}

TEST(anvs_shifted_counters_before_tiger_lake_are_not_shown)
{
    display_start();
    anv_use("skl");
    anv_require_mesa_25();
    play(RUN "--capture-counters --capture-frame 8 -- vk-scene 12");
    json_t *capture = read_capture();
    const double threads = number_at(capture, SKY "counters/ps_threads");
    CHECK(isnan(threads) || threads == 6 * PLANTED_PS_THREADS);
    CHECK(!isnan(threads) || test_json_at(capture, SKY "counters_reason"));
}

TEST(our_stream_lets_go_for_a_capture_and_comes_back)
{
    start_validating_with_relock();
    const int gpu = anv_use("tgl");
    anv_require_mesa_25();
    struct process *run =
        process_start("exec " RUN "--set intel-render --capture-counters -- vk-scene 0");
    fake_gpu_wait_for(gpu, 5, "read stream");
    CHECK_EXIT(process_run("gpugauge ctl capture"), 0);
    wait_for_text(run->err_path, "saved a capture");
    CHECK_EQUAL(number_at(read_capture(), SKY "counters/vs_threads"), 6 * PLANTED_VS_THREADS);
    fake_gpu_wait_for(gpu, 5, "read stream");
    process_signal(run, SIGTERM);
    process_wait(run);
    CHECK_VALID(run);
}

TEST(a_direct3d_game_on_dxvk_gets_counters)
{
    display_start();
    drivers_use("navi21");
    wine_install("truth-d3d11.exe", WINE_DXVK);
    wine_boot();
    /* A frame is the game's draw and DXVK's blit. */
    play(ON_RADV "--set radv-shaders -- " D3D_GAME);
    CHECK(count_cells("waves", "2018") > 50);
    CHECK_EQUAL(count_cells("waves", "2018") + count_cells("waves", ""), 59);
    CHECK_EQUAL(drivers_count_in_log(PIN), 1);
    play(ON_RADV "--capture-counters --capture-frame 20 -- " D3D_GAME);
    CHECK_CONTAINS(process_run("gpugauge report out/*.capture.json")->out, "waves 1009");
    CHECK(!strstr(table_text(table_read("run.csv"), 58, "flags"), "capture"));

    anv_use("tgl");
    anv_require_mesa_25();
    play(RUN "--capture-counters --capture-frame 20 -- " D3D_GAME);
    CHECK_CONTAINS(process_run("gpugauge report out/*.capture.json")->out,
                   test_format("vs_threads %d,", 3 * PLANTED_VS_THREADS));
    CHECK(!strstr(table_text(table_read("run.csv"), 58, "flags"), "capture"));
}

/* ANV's lock then reports success, and a query would lose the device. */
TEST(a_game_survives_a_capture_while_another_program_has_the_unit)
{
    start_validating();
    const int gpu = anv_use("tgl");
    anv_require_mesa_25();
    process_start("exec gpugauge sample --set intel-render");
    fake_gpu_wait_for(gpu, 5, "read stream");
    play_valid(RUN "--capture-counters --capture-frame 8 -- vk-scene 12");
    json_t *capture = read_capture();
    CHECK_CONTAINS(notes_of(capture), "another program is profiling");
    CHECK(number_at(capture, SKY "gpu_ms") > 0);
}

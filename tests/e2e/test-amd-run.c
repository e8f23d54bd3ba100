/* vkcube on lavapipe, posing as a fake Radeon. */
#include "tests/support/amd.h"
#include "tests/support/display.h"
#include "tests/support/screen-words.h"

#include <gpugauge.h>
#include <math.h>
#include <stdlib.h>

static void start_machine(void)
{
    require_program("vkcube");
    display_start();
    fake_kernel_start();
}

static int plug(const char *address, uint16_t device_id, const char *settings)
{
    return fake_gpu_plug("amdgpu", address, 0x1002, device_id, settings);
}

static struct process *start_run(int gpu, const char *options)
{
    fake_gpu_render_vulkan(gpu);
    return process_start("exec gpugauge run --log run.csv %s -- sh -c 'echo $$ >game.pid; "
                         "exec vkcube --width 640 --height 640'",
                         options);
}

static struct table *end_run(struct process *run)
{
    process_signal_member(run, "game.pid", SIGKILL);
    process_wait(run);
    return table_read("run.csv");
}

/* When a source had surely taken in a change: at its second reading after it. */
static double seen_by_ns(uint64_t changed_ns, const char *reading)
{
    char *rest = fake_kernel_log();
    int readings = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (strtoull(line, NULL, 10) > changed_ns && strstr(line, reading) && ++readings == 2)
            return (double)strtoull(line, NULL, 10);
    }
    test_abort(__FILE__, __LINE__, "no %s after the change", reading);
}

static void check_step(const struct table *log, const char *metric, double old, double new,
                       uint64_t changed_ns, const char *reading)
{
    json_t *description = test_json(test_read("run.csv.json"));
    double start_ns = test_json_number(json_object_get(description, "start_ns"));
    double seen_ns = seen_by_ns(changed_ns, reading);
    size_t before = 0;
    size_t after = 0;
    for (size_t row = 1; row < log->rows; row++) {
        double length_ns = 1e6 * table_number(log, row, "frame_ms");
        double end_ns = start_ns + 1e9 * table_number(log, row, "time_s");
        double value = table_number(log, row, metric);
        if (isnan(value))
            continue;
        /* A held value may be read just after its frame ends. */
        if (end_ns + length_ns / 4 + 1000 < (double)changed_ns)
            before += CHECK_EQUAL(value, old);
        if (end_ns - length_ns > seen_ns)
            after += CHECK_EQUAL(value, new);
    }
    CHECK_THAT(before > 0 && after > 0, "%s: %zu frames before, %zu after", metric, before, after);
}

TEST(planted_values_land_in_their_frames)
{
    start_machine();
    int gpu = plug("0000:03:00.0", AMD_NAVI21, "power_w=111 0x2004:14=100");
    struct process *run =
        start_run(gpu, "--no-hud --metrics gpu_power_w,texture_busy_pct,shader_busy_pct");
    wait_for_text("run.csv", ",111,100,0\n");
    fake_gpu_wait_for(gpu, 5, "read gpu_metrics");
    uint64_t changed_ns = gpugauge_now_ns() + 200 * GG_MILLISECOND;
    fake_gpu_set_at(gpu, changed_ns, "power_w=222 0x2004:14=0 0x2004:22=100");
    wait_for_text("run.csv", ",222,0,100\n");
    fake_gpu_wait_for(gpu, 10, "read gpu_metrics");
    struct table *log = end_run(run);
    check_step(log, "gpu_power_w", 111, 222, changed_ns, "read gpu_metrics");
    check_step(log, "shader_busy_pct", 0, 100, changed_ns, "register 0x2004");
    json_t *columns = json_object_get(test_json(test_read("run.csv.json")), "columns");
    CHECK_TEXT(json_string_value(test_json_at(columns, "shader_busy_pct/method")), "sampled");
    CHECK_TEXT(json_string_value(test_json_at(columns, "gpu_power_w/method")), "held");
}

/* The driver locks the game's buffers to write its fdinfo. */
TEST(the_default_set_leaves_the_games_fdinfo_alone)
{
    start_machine();
    int gpu = plug("0000:03:00.0", AMD_NAVI21, "power_w=111");
    struct process *run = start_run(gpu, "--no-hud");
    wait_for_text("run.csv", ",111,");
    end_run(run);
    CHECK(!strstr(test_read("run.csv"), "game_vram_mib"));
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "fdinfo"), 0);
}

TEST(planted_values_can_be_read_off_the_hud)
{
    require_program("tesseract");
    start_machine();
    int gpu = plug("0000:03:00.0", AMD_NAVI21, "clock_mhz=2345 power_w=187 vram_used_mib=900");
    struct process *run =
        start_run(gpu, "--scale 1.5 --metrics gpu_clock_mhz,gpu_power_w,throttle_reasons");
    screen_wait_for_words((const char *[]){"2345", "187", "none", NULL});
    fake_gpu_set(gpu, "clock_mhz=1864 throttlers=%.0f", ldexp(1, 35));
    screen_wait_for_words((const char *[]){"1864", "thermal", NULL});
    end_run(run);
}

/* `other_settings` decide whether the other GPU sleeps, or is about to. */
static void check_laptop(bool renders_on_card, const char *other_settings)
{
    start_machine();
    int gpus[] = {plug("0000:65:00.0", 0x15bf, "apu=1 family=148 lacks=gpu_metrics"),
                  plug("0000:03:00.0", 0x7480, "family=145")};
    int rendering = gpus[renders_on_card];
    int other = gpus[!renders_on_card];
    fake_gpu_set(rendering, "load_pct=93 game_vram_mib=512 0x2004:22=100");
    fake_gpu_set(other, "load_pct=7 %s", other_settings);
    struct process *run =
        start_run(rendering, "--set sensors --metrics game_vram_mib,shader_busy_pct");
    wait_for_text("run.csv", ",512,100\n");
    struct table *log = end_run(run);
    size_t measured = 0;
    for (size_t row = 0; row < log->rows; row++) {
        if (*table_text(log, row, "gpu_load_pct"))
            measured += CHECK_EQUAL(table_number(log, row, "gpu_load_pct"), 93);
    }
    CHECK(measured > 0);
    CHECK_THAT(fake_gpu_waking_accesses(other, 0) == 0, "%.3000s", fake_kernel_log());
}

TEST(a_game_on_the_apu_leaves_the_card_asleep)
{
    check_laptop(false, "unused=1");
}

TEST(a_game_on_the_apu_does_not_keep_the_card_awake)
{
    check_laptop(false, "unused=0");
}

TEST(a_game_on_the_card_is_not_given_the_apus_figures)
{
    check_laptop(true, "unused=0");
}

TEST(the_gpu_may_sleep_once_frames_stop)
{
    start_machine();
    int gpu = plug("0000:03:00.0", AMD_NAVI21, "load_pct=11 0x2004:22=100");
    struct process *run = start_run(gpu, "--no-hud --metrics gpu_load_pct,shader_busy_pct");
    wait_for_text("run.csv", ",11,100\n");
    process_signal_member(run, "game.pid", SIGSTOP);
    fake_gpu_set(gpu, "unused=1 autosuspend_s=1.5");
    struct process *watch = process_run("until grep -q suspended /sys/class/drm/card0/device/power/"
                                        "runtime_status; do sleep 0.1; done");
    CHECK_EXIT(watch, 0);
    uint64_t asleep_ns = gpugauge_now_ns();
    test_sleep_ms(600);
    CHECK_EQUAL(fake_gpu_waking_accesses(gpu, asleep_ns), 0);
    fake_gpu_set(gpu, "unused=0 load_pct=12");
    process_signal_member(run, "game.pid", SIGCONT);
    wait_for_text("run.csv", ",12,100\n");
    end_run(run);
}

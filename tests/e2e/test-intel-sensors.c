/* Intel's sensors without OA: real sysfs trees, and the fake kernel's files and perf events. */
#include "tests/support/intel.h"

#include <math.h>

#define NONE NAN

TEST(real_trees_give_their_values)
{
    static const char *const metrics[] = {"gpu_clock_mhz",     "gpu_clock_requested_mhz",
                                          "gpu_clock_max_mhz", "gpu_temp_c",
                                          "mem_temp_c",        "gpu_power_limit_w",
                                          "gpu_voltage_mv",    "fan_rpm",
                                          "gpu_awake_pct",     "gpu_load_pct"};
    static const struct {
        const char *tree;
        double values[GG_COUNT(metrics)];
        const char *throttling;
    } trees[] = {
        {"a380-i915", {600, 600, 2450, 55, NONE, 55, 603, 0, NONE, NONE}, "none"},
        {"a380-xe", {NONE, 300, 2450, 56, 54, 55, 605, 945, NONE, NONE}, "none"},
        {"b580", {NONE, 400, 2850, 54, 56, 190, NONE, 1116, NONE, NONE}, "none"},
        {"cometlake", {300, 300, 1150, NONE, NONE, NONE, NONE, NONE, NONE, NONE}, ""},
        {"tigerlake", {NONE, 1100, 1300, NONE, NONE, NONE, NONE, NONE, NONE, NONE}, "none"},
    };
    char *list = "throttle_reasons,eu_active_pct";
    for (size_t i = 0; i < GG_COUNT(metrics); i++)
        list = test_format("%s,%s", list, metrics[i]);
    for (size_t tree = 0; tree < GG_COUNT(trees); tree++) {
        struct process *sample =
            process_run("gpugauge sample --count 2 --metrics %s --root '%s'", list,
                        test_data_path(test_format("sysfs/intel-%s", trees[tree].tree)));
        CHECK_EXIT(sample, 0);
        struct table *table = table_parse(sample->out);
        for (size_t i = 0; i < GG_COUNT(metrics); i++) {
            double actual = table_number(table, 1, metrics[i]), expected = trees[tree].values[i];
            CHECK_THAT(actual == expected || (isnan(actual) && isnan(expected)), "%s: %s is %g",
                       trees[tree].tree, metrics[i], actual);
        }
        CHECK_TEXT(table_text(table, 1, "throttle_reasons"), trees[tree].throttling);
        CHECK_CONTAINS(sample->err, "hardware counters need the device itself");
        if (isnan(trees[tree].values[0]))
            CHECK_CONTAINS(sample->err, "sleep state (RC6)");
    }
}

static void check_files(const char *driver, uint16_t device_id)
{
    int gpu =
        intel_start(driver, device_id, "paranoid=1 clock_mhz=1150 idle=0.25 throttle=pl2,vr_tdc");
    struct table *table = intel_sample(
        "--interval 500ms --metrics gpu_clock_mhz,media_clock_mhz,throttle_reasons,gpu_awake_pct");
    CHECK_EQUAL(table_number(table, 0, "gpu_clock_mhz"), 1150);
    CHECK_EQUAL(table_number(table, 0, "media_clock_mhz"), 1150);
    CHECK_TEXT(table_text(table, 0, "throttle_reasons"), "power+current");
    CHECK_NEAR(table_number(table, 0, "gpu_awake_pct"), 75, 10);
    fake_gpu_set(gpu, "throttle=prochot");
    CHECK_TEXT(table_text(intel_sample("--metrics throttle_reasons"), 0, "throttle_reasons"),
               "thermal");
    fake_gpu_set(gpu, "throttle=unheard_of");
    CHECK_TEXT(table_text(intel_sample("--metrics throttle_reasons"), 0, "throttle_reasons"),
               "other");
}

TEST(i915_gives_clocks_sleep_and_throttling)
{
    check_files("i915", 0x7d55);
}

TEST(xe_gives_clocks_sleep_and_throttling)
{
    check_files("xe", INTEL_B580);
}

/* As in a game that is held to 60 fps, and is done with each frame after a fifth of its time. */
TEST(a_core_that_sleeps_between_frames_has_a_clock)
{
    int gpu = intel_start("xe", INTEL_B580, "paranoid=1 clock_mhz=1150 awake=0.2");
    struct table *table = table_parse(
        process_run("gpugauge sample --count 100 --interval 20ms --metrics gpu_clock_mhz")->out);
    size_t full = 0;
    for (size_t row = 0; row < table->rows; row++)
        full += table_number(table, row, "gpu_clock_mhz") == 1150;
    CHECK_THAT(full >= 80, "%zu rows have the clock", full);

    struct process *sample = process_start("exec gpugauge sample --metrics gpu_clock_mhz");
    wait_for_text(sample->out_path, ",1150\n");
    fake_gpu_set(gpu, "awake=0 clock_mhz=900");
    wait_for_text(sample->err_path, "sleep state (RC6)");
    fake_gpu_set(gpu, "awake=0.2");
    wait_for_text(sample->out_path, ",900\n");
}

static void check_engines(const char *driver, const char *address, uint16_t device_id)
{
    fake_kernel_start();
    int gpu = fake_gpu_plug(driver, address, 0x8086, device_id, "paranoid=0 busy=0.6");
    CHECK_TEXT(intel_probe("render_load_pct", "fix"), "sudo sysctl kernel.perf_event_paranoid=0");
    test_write(fake_kernel_path("/proc/sys/kernel/perf_event_paranoid"), "0\n");
    struct table *table =
        intel_sample("--interval 500ms --metrics render_load_pct,copy_load_pct,video_load_pct,"
                     "video_enhance_pct,gpu_load_pct");
    CHECK_NEAR(table_number(table, 0, "gpu_load_pct"), 60, 8);
    CHECK_NEAR(table_number(table, 0, "render_load_pct"), 60, 8);
    CHECK_NEAR(table_number(table, 0, "copy_load_pct"), 30, 4);
    CHECK_NEAR(table_number(table, 0, "video_load_pct"), 20, 3);
    CHECK_NEAR(table_number(table, 0, "video_enhance_pct"), 15, 2);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "oa-stream"), 0);
}

TEST(built_in_i915_gives_engine_load)
{
    check_engines("i915", "0000:00:02.0", INTEL_TIGER_LAKE);
}

TEST(discrete_i915_gives_engine_load)
{
    check_engines("i915", "0000:03:00.0", 0x56a5);
}

TEST(xe_gives_engine_load)
{
    check_engines("xe", "0000:03:00.0", INTEL_B580);
}

TEST(a_sleeping_gpu_is_left_asleep)
{
    int gpu = intel_start("xe", INTEL_B580, "capable=1 unused=1");
    struct process *sample =
        process_run("gpugauge sample --count 3 --set intel-engines --metrics eu_active_pct");
    CHECK_CONTAINS(sample->err, "asleep");
    CHECK_EXIT(process_run("gpugauge probe"), 0);
    CHECK_THAT(fake_gpu_waking_accesses(gpu, 0) == 0, "%.2000s", fake_kernel_log());
}

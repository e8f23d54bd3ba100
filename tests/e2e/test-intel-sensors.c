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

TEST(missing_engine_events_point_to_the_firmware)
{
    intel_start("xe", INTEL_B580, "capable=1 old_guc=1");
    CHECK_CONTAINS(intel_probe("render_load_pct", "reason"), "GuC firmware");
    CHECK_CONTAINS(intel_probe("render_load_pct", "fix"), "linux-firmware");
}

/* With `other` in the row, the awake share `held` is unknown, and `free` is still measured. */
static void check_forcewake(const char *other, const char *held, const char *free)
{
    struct process *sample = process_run(
        "gpugauge sample --count 4 --interval 300ms --metrics %s,%s,%s", held, free, other);
    struct table *table = table_parse(sample->out);
    for (size_t row = 1; row < table->rows; row++)
        CHECK_TEXT(table_text(table, row, held), "");
    CHECK_CONTAINS(sample->err, test_format("no %s: gpugauge itself keeps the core awake", held));
    CHECK(table_number(table, 3, free) < 99);
}

TEST(awake_shares_are_unknown_under_our_own_forcewake_on_xe)
{
    intel_start("xe", INTEL_B580, "capable=1");
    check_forcewake("eu_active_pct", "gpu_awake_pct", "media_awake_pct");
    check_forcewake("render_load_pct", "gpu_awake_pct", "media_awake_pct");
    check_forcewake("video_load_pct", "media_awake_pct", "gpu_awake_pct");
}

TEST(awake_shares_are_unknown_under_our_own_forcewake_on_i915)
{
    intel_start("i915", 0x7d55, "capable=1");
    check_forcewake("eu_active_pct", "gpu_awake_pct", "media_awake_pct");
    struct table *table = intel_sample("--interval 500ms --metrics render_load_pct,gpu_awake_pct");
    CHECK(table_number(table, 0, "gpu_awake_pct") < 99);
}

TEST(another_programs_forcewake_is_measured)
{
    int gpu = intel_start("xe", INTEL_B580, "");
    process_start("exec gpugauge sample --metrics eu_active_pct");
    fake_gpu_wait_for(gpu, 2, "read stream");
    CHECK_EQUAL(table_number(intel_sample("--metrics gpu_awake_pct"), 0, "gpu_awake_pct"), 100);
}

static void check_fan(const char *driver, uint16_t device_id)
{
    int gpu = intel_start(driver, device_id, "fan_rpm=3000");
    test_sleep_ms(100); /* turns that the first read would take for the present speed */
    fake_gpu_set(gpu, "fan_rpm=1000");
    struct process *sample =
        process_start("exec gpugauge sample --interval 20ms --metrics fan_pct,fan_rpm,gpu_temp_c");
    fake_gpu_wait_for(gpu, 2, "read fan");
    fake_gpu_wait_for(gpu, 20, "temp1_input");
    process_signal(sample, SIGTERM);
    struct table *table = table_parse(process_wait(sample)->out);
    for (size_t row = 0; row < table->rows; row++) {
        double rpm = table_number(table, row, "fan_rpm");
        CHECK_THAT(isnan(rpm) || fabs(rpm - 1000) <= 35, "a row has %g rpm", rpm);
        CHECK_TEXT(table_text(table, row, "fan_pct"), "");
    }
    CHECK_NEAR(table_number(table, table->rows - 1, "fan_rpm"), 1000, 35);
}

TEST(a_fan_is_counted_for_long_enough_on_i915)
{
    check_fan("i915", 0x56a5);
}

TEST(a_fan_is_counted_for_long_enough_on_xe)
{
    check_fan("xe", INTEL_B580);
}

TEST(a_fan_that_stands_still_reads_zero)
{
    intel_start("xe", INTEL_B580, "fan_rpm=0");
    CHECK_EQUAL(table_number(intel_sample("--metrics fan_rpm"), 0, "fan_rpm"), 0);
}

TEST(xe_gives_its_memory_to_anyone_unless_the_kernel_is_old)
{
    int gpu = intel_start("xe", INTEL_B580, "paranoid=1");
    struct table *table =
        intel_sample("--metrics vram_total_mib,gtt_total_mib,gtt_used_mib,vram_used_mib");
    CHECK_EQUAL(table_number(table, 0, "vram_total_mib"), 8192);
    CHECK_EQUAL(table_number(table, 0, "vram_used_mib"), 1500);
    CHECK_EQUAL(table_number(table, 0, "gtt_total_mib"), 16384);
    CHECK_EQUAL(table_number(table, 0, "gtt_used_mib"), 300);

    struct process *sample = process_start("exec gpugauge sample --metrics vram_used_mib");
    wait_for_text(sample->out_path, ",1500\n");
    fake_gpu_set(gpu, "vram_used_mib=2100");
    wait_for_text(sample->out_path, ",2100\n");

    fake_gpu_set(gpu, "old_regions=1");
    CHECK_TEXT(intel_probe("vram_used_mib", "status"), "permission");
    CHECK_TEXT(intel_probe("gtt_used_mib", "status"), "permission");
    CHECK_TEXT(intel_probe("vram_total_mib", "status"), "ok");
}

TEST(i915_gives_the_use_of_its_memory_only_with_the_capability)
{
    int gpu = intel_start("i915", 0x56a5, "");
    struct table *table = intel_sample("--metrics vram_used_mib,gtt_total_mib,vram_total_mib");
    CHECK_EQUAL(table_number(table, 0, "vram_total_mib"), 8192);
    CHECK_TEXT(table_text(table, 0, "vram_used_mib"), "");
    CHECK_TEXT(table_text(table, 0, "gtt_total_mib"), "");
    CHECK_CONTAINS(intel_probe("vram_used_mib", "reason"), "only with CAP_PERFMON");
    fake_gpu_set(gpu, "capable=1");
    CHECK_EQUAL(table_number(intel_sample("--metrics vram_used_mib"), 0, "vram_used_mib"), 1500);
    fake_gpu_set(gpu, "fail:node=13");
    CHECK_CONTAINS(intel_probe("vram_used_mib", "fix"), "usermod -aG render");
}

TEST(built_in_graphics_have_no_video_memory)
{
    intel_start("i915", INTEL_TIGER_LAKE, "capable=1");
    CHECK_CONTAINS(intel_probe("vram_used_mib", "reason"), "have no video memory");
    CHECK_CONTAINS(intel_probe("vram_total_mib", "reason"), "have no video memory");
}

/* A late read skews a row, so this waits for one with the planted values. */
static void check_power(void)
{
    test_write("round.ini", "[metric package]\nformula = floor(package_power_w + 0.5)\n"
                            "[metric gpu]\nformula = floor(gpu_power_w + 0.5)\n");
    struct process *sample = process_start(
        "exec gpugauge sample --interval 300ms --metric-file round.ini --metrics package,gpu");
    wait_for_text(sample->out_path, ",20,8\n");
}

TEST(built_in_graphics_have_power_where_perf_events_are_allowed)
{
    intel_start("xe", 0x64a0, "");
    /* An older card: without udev's hwdb, libpci leaks at the second GPU that pci.ids lacks. */
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, 0x56a0, "");
    CHECK_TEXT(intel_probe("gpu_power_w", "fix"), "sudo sysctl kernel.perf_event_paranoid=0");
    test_write(fake_kernel_path("/proc/sys/kernel/perf_event_paranoid"), "0\n");
    check_power();
    struct process *card =
        process_run("gpugauge sample --gpu 03:00.0 --count 3 --metrics package_power_w");
    CHECK_TEXT(table_text(table_parse(card->out), 2, "package_power_w"), "");
}

TEST(a_readable_powercap_gives_power)
{
    intel_start("i915", INTEL_TIGER_LAKE, "powercap_readable=1");
    check_power();
}

/* The counter rests, and is moved by hand: by 3 J to just short of its end, and by 4 J past it. */
TEST(a_wrap_of_powercap_is_counted_and_a_restart_is_not)
{
    int gpu = intel_start("i915", INTEL_TIGER_LAKE, "powercap_readable=1 power_w=0 wrap_j=5");
    struct process *sample = process_start("exec gpugauge sample --metrics gpu_energy_j");
    static const int short_of_wrap_j[] = {2, -2, 100};
    for (size_t i = 0; i < GG_COUNT(short_of_wrap_j); i++) {
        fake_gpu_wait_for(gpu, 8, "read uncore");
        fake_gpu_set(gpu, "wrap_j=%d", short_of_wrap_j[i]);
    }
    wait_for_text(sample->err_path, "the energy counter jumped");
    process_signal(sample, SIGTERM);
    struct table *table = table_parse(process_wait(sample)->out);
    double sum_j = 0;
    for (size_t row = 0; row < table->rows; row++)
        sum_j += fmax(table_number(table, row, "gpu_energy_j"), 0);
    /* The first step may share a row with the time before the counter had moved. */
    CHECK_THAT(sum_j > 3.99 && sum_j < 7.01, "the rows add up to %g J", sum_j);
}

TEST(an_energy_counter_that_never_moves_is_no_zero)
{
    intel_start("i915", INTEL_TIGER_LAKE, "capable=1 power_w=0");
    struct table *table = intel_sample("--metrics gpu_power_w,package_power_w");
    CHECK_TEXT(table_text(table, 0, "gpu_power_w"), "");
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

TEST(memory_and_energy_replay_without_the_gpu)
{
    intel_start("xe", 0x64a0, "capable=1");
    struct process *live =
        process_run("gpugauge sample --count 4 --interval 300ms --record gpu.rec "
                    "--metrics gtt_used_mib,package_power_w,render_load_pct");
    test_setenv("LD_PRELOAD", NULL);
    struct table *replay = table_parse(process_run("gpugauge sample --replay gpu.rec")->out);
    CHECK_EXIT(live, 0);
    CHECK_EQUAL(table_number(replay, 2, "gtt_used_mib"), 300);
    CHECK_NEAR(table_number(replay, 2, "package_power_w"), 20, 10);
    CHECK_NEAR(table_number(replay, 2, "render_load_pct"), 50, 20);
}

TEST(an_arcs_recording_of_version_1_keeps_its_fan_and_counters)
{
    CHECK_TEXT(process_run("gpugauge sample --replay '%s'",
                           test_source_path("tests/released/version-1/arc.rec"))
                   ->out,
               "time_s,gpu_load_pct,vram_used_mib,fan_rpm,eu_active_pct\n"
               "0.025,49.9996,,5625,40\n0.05,50.0005,,5000,40\n0.075,50,,5000,40\n");
}

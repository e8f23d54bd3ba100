/* OA streams from the fake i915 and xe. */
#include "tests/support/intel.h"

#include <gpugauge.h>
#include <math.h>
#include <stdlib.h>

#define PLANTED                                                                                    \
    "busy=0.75 eu_active=0.4 eu_stall=0.25 eu_occupancy=0.6 clock_mhz=1200 pixels_hz=4e8"

/* Runs a test's body on each driver. */
#define ON_BOTH_DRIVERS(name)                                                                      \
    static void name(const char *driver);                                                          \
    TEST(name##_on_i915)                                                                           \
    {                                                                                              \
        name("i915");                                                                              \
    }                                                                                              \
    TEST(name##_on_xe)                                                                             \
    {                                                                                              \
        name("xe");                                                                                \
    }                                                                                              \
    static void name(const char *driver)

static int start(const char *driver, const char *settings)
{
    uint16_t device_id = strcmp(driver, "xe") == 0 ? INTEL_B580 : INTEL_TIGER_LAKE;
    return intel_start(driver, device_id, test_format(PLANTED " %s", settings));
}

/* A row that lies wholly in the stream ends in ",75". */
static struct process *start_sampling(void)
{
    test_write("round.ini", "[metric busy]\nformula = floor(gpu_busy_pct + 0.5)\n");
    return process_start(
        "exec gpugauge sample --interval 50ms --metric-file round.ini --metrics busy");
}

static struct table *stop_sampling(struct process *sample)
{
    process_signal(sample, SIGTERM);
    return table_parse(process_wait(sample)->out);
}

static void check_no_config_is_left(int gpu)
{
    CHECK(fake_gpu_accesses(gpu, 0, "added=") > 0);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "added="), fake_gpu_accesses(gpu, 0, "removed="));
}

TEST(every_generation_gives_the_planted_values)
{
    static const struct {
        const char *driver;
        uint16_t device_id;
    } gpus[] = {
        {"i915", 0x1616}, {"i915", 0x1926}, {"i915", 0x8a52}, {"i915", 0x9a49},
        {"i915", 0x56a5}, {"i915", 0x7d55}, {"xe", 0x9a49},   {"xe", 0x56a0},
        {"xe", 0x7d55},   {"xe", 0x64a0},   {"xe", 0xe20b},   {"xe", 0xb080},
    };
    test_setenv("GPUGAUGE_ICE_LAKE_OA", "1");
    for (size_t i = 0; i < GG_COUNT(gpus); i++) {
        test_setenv("LD_PRELOAD", NULL);
        process_run("rm -rf kernel");
        int gpu = intel_start(gpus[i].driver, gpus[i].device_id, PLANTED " context_switches=1");
        struct table *table =
            intel_sample("--metrics gpu_clock_mean_mhz,eu_active_pct,eu_stall_pct,"
                         "eu_occupancy_pct,gpu_load_pct,gpu_busy_pct,written_pixels");
        static const double expected[] = {1200, 40, 25, 60, 75, 75, 4e7};
        for (size_t column = 1; column < table->columns; column++) {
            const char *metric = table->cells[column];
            double actual = table_number(table, 0, metric);
            double slack = column == GG_COUNT(expected) ? 0.05 : 1e-4;
            CHECK_THAT(fabs(actual / expected[column - 1] - 1) < slack, "%s %04x: %s is %g",
                       gpus[i].driver, gpus[i].device_id, metric, actual);
        }
        check_no_config_is_left(gpu);
    }
}

TEST(haswell_gives_counts_but_no_shares)
{
    intel_start("i915", 0x0412, PLANTED);
    struct table *table = intel_sample("--metrics eu_active_pct,ps_threads,written_pixels");
    CHECK_NEAR(table_number(table, 0, "written_pixels"), 4e7, 2e6);
    CHECK_NEAR(table_number(table, 0, "ps_threads") / table_number(table, 0, "written_pixels"),
               31e6 / 4e8, 1e-4);
    CHECK_TEXT(table_text(table, 0, "eu_active_pct"), "");
}

ON_BOTH_DRIVERS(the_fix_for_no_permission_is_named_and_works)
{
    int gpu = start(driver, "paranoid=1");
    const char *sysctl =
        strcmp(driver, "xe") == 0 ? "observation_paranoid" : "perf_stream_paranoid";
    const char *fix = test_format("sudo sysctl dev.%s.%s=0", driver, sysctl);
    CHECK_TEXT(intel_probe("eu_active_pct", "fix"), fix);
    CHECK_CONTAINS(process_run("gpugauge probe")->out, fix);
    CHECK_CONTAINS(process_run("gpugauge sample --count 1 --set intel-render")->err, fix);

    test_write(fake_kernel_path(test_format("/proc/sys/dev/%s/%s", driver, sysctl)), "0\n");
    CHECK_TEXT(intel_probe("eu_active_pct", "method"), "counted");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "verified"), "not validated on hardware");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "note"), "whole GPU");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "added="), 0);
    CHECK_NEAR(table_number(intel_sample("--metrics eu_active_pct"), 0, "eu_active_pct"), 40, 0.01);
}

ON_BOTH_DRIVERS(what_stands_in_the_way_is_told)
{
    int gpu = start(driver, "no_oa=1");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "reason"), "offers no OA unit");
    fake_gpu_set(gpu, "no_oa=0 fail:node=13");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "fix"), "usermod -aG render");
}

TEST(an_unknown_gpu_is_not_programmed)
{
    int gpu = intel_start("xe", 0xd740, "");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "reason"), "device d740 is not among them");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "call ioctl 0x4b"), 0); /* xe's observation request */
}

/* A GPU that sleeps at the start is read whatever its opening then finds. */
static void check_late_refusal(uint16_t device_id, const char *driver, const char *reason)
{
    int gpu = intel_start(driver, device_id, "unused=1");
    struct process *sample = process_start("exec gpugauge sample --metrics gpu_busy_pct");
    wait_for_text(sample->err_path, "asleep");
    fake_gpu_set(gpu, "unused=0");
    wait_for_text(sample->err_path, reason);
    stop_sampling(sample);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "oa-stream"), 0);
}

TEST(an_unknown_gpu_that_wakes_late_is_not_programmed)
{
    check_late_refusal(0xd740, "xe", "not among them");
}

TEST(an_ice_lake_that_wakes_late_is_not_programmed)
{
    check_late_refusal(0x8a52, "i915", "can hang");
}

TEST(ice_lake_is_not_put_at_risk_unasked)
{
    int gpu = intel_start("i915", 0x8a52, "");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "reason"), "can hang");
    CHECK_CONTAINS(intel_probe("eu_active_pct", "fix"), "GPUGAUGE_ICE_LAKE_OA=1");
    CHECK_EXIT(process_run("gpugauge sample --count 3"), 0);
    CHECK_EXIT(process_run("gpugauge sample --count 3 --set intel-render"), 0);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "oa-stream"), 0);
}

TEST(ice_lake_is_not_slowed_by_an_old_kernel)
{
    test_setenv("GPUGAUGE_ICE_LAKE_OA", "1");
    int gpu = intel_start("i915", 0x8a52, "perf_revision=3");
    CHECK_CONTAINS(process_run("gpugauge sample --count 5 --metrics eu_active_pct")->err,
                   "switch off half");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "oa-stream"), 0);
}

ON_BOTH_DRIVERS(a_busy_unit_is_taken_once_it_is_free)
{
    int gpu = start(driver, "");
    struct process *first = start_sampling();
    wait_for_text(first->out_path, ",75\n");
    struct process *second = start_sampling();
    wait_for_text(second->err_path, "another profiler holds");
    CHECK_CONTAINS(test_read(second->err_path), "another gpugauge");
    process_signal(first, SIGKILL);
    wait_for_text(second->out_path, ",75\n");
    process_signal(second, SIGKILL);
    process_wait(second);
    check_no_config_is_left(gpu);
}

/* As after a capture, when the game's driver is about to close its own stream. */
TIMED_TEST(a_unit_that_is_just_being_given_up_is_taken_soon)
{
    int gpu = start("xe", "");
    struct process *first = start_sampling();
    wait_for_text(first->out_path, ",75\n");
    start_sampling();
    fake_gpu_wait_for(gpu, 3, "no-stream");
    uint64_t times_ns[3] = {0};
    size_t count = 0;
    char *log = fake_kernel_log();
    for (char *line; count < GG_COUNT(times_ns) && (line = strsep(&log, "\n"));) {
        if (strstr(line, "no-stream"))
            times_ns[count++] = strtoull(line, NULL, 10);
    }
    CHECK(times_ns[2] - times_ns[0] < GG_SECOND);
}

/* Each row is the true value or empty, and some after the first full one are empty. */
static void check_gap(struct process *sample)
{
    struct table *table = stop_sampling(sample);
    size_t full = 0, empty_after_full = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double busy = table_number(table, row, "busy");
        CHECK_THAT(isnan(busy) || busy == 75 || busy == 50, "a row has %g", busy);
        full += isnan(busy) ? 0 : 1;
        empty_after_full += full && isnan(busy);
    }
    CHECK(empty_after_full > 0);
}

ON_BOTH_DRIVERS(lost_reports_are_a_gap)
{
    int gpu = start(driver, "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    uint64_t from_ns = gpugauge_now_ns() + 100 * GG_MILLISECOND;
    fake_gpu_set_at(gpu, from_ns + 3 * GG_MILLISECOND, "lose_reports=0");
    fake_gpu_set_at(gpu, from_ns + GG_MILLISECOND, "busy=0.5");
    fake_gpu_set_at(gpu, from_ns, "lose_reports=1");
    wait_for_text(sample->out_path, ",50\n");
    wait_for_text(sample->err_path, "lost some OA reports");
    check_gap(sample);
}

ON_BOTH_DRIVERS(an_overflow_is_a_gap)
{
    int gpu = start(driver, "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    fake_gpu_set(gpu, "overflow=1 busy=0.5");
    wait_for_text(sample->out_path, ",50\n");
    wait_for_text(sample->err_path, "buffer overflowed");
    check_gap(sample);
}

ON_BOTH_DRIVERS(a_broken_stream_is_opened_again)
{
    int gpu = start(driver, "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    fake_gpu_set(gpu, "fail:stream=14 busy=0.5");
    wait_for_text(sample->err_path, "failed to read the OA stream");
    fake_gpu_set(gpu, "fail:stream=0");
    wait_for_text(sample->out_path, ",50\n");
    check_gap(sample);
}

static void check_restart(const char *driver, const char *settings, const char *reason)
{
    int gpu = start(driver, "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    fake_gpu_set(gpu, "%s busy=0.5", settings);
    wait_for_text(sample->err_path, reason);
    wait_for_text(sample->out_path, ",50\n");
    check_gap(sample);
    check_no_config_is_left(gpu);
}

ON_BOTH_DRIVERS(counting_resumes_after_a_reset)
{
    check_restart(driver, "resets=1", "sends no reports");
}

ON_BOTH_DRIVERS(counting_resumes_after_a_system_suspend)
{
    check_restart(driver, "resets=1 clock_back_s=100", "starting the stream again");
}

TEST(status_bits_do_not_hold_back_the_reports_of_xe)
{
    start("xe", "counters_wrap=1");
    CHECK_NEAR(table_number(intel_sample("--metrics gpu_busy_pct"), 0, "gpu_busy_pct"), 75, 0.01);
}

TEST(a_stream_that_keeps_failing_is_started_ever_less_often)
{
    int gpu = start("i915", "lose_reports=1");
    process_run("gpugauge sample --count 11 --interval 500ms --metrics gpu_busy_pct");
    /* At 0, 1 and 3 seconds, and on a slow machine at 7. */
    CHECK(fake_gpu_accesses(gpu, 0, "oa-stream") >= 2);
    CHECK(fake_gpu_accesses(gpu, 0, "oa-stream") <= 4);
}

TEST(the_pipeline_set_has_intels_counters)
{
    start("xe", "");
    struct process *sample = process_start("exec gpugauge sample --set pipeline");
    wait_for_text(sample->out_path, ",40,25,60,");
    struct table *table = stop_sampling(sample);
    CHECK_NEAR(table_number(table, table->rows - 1, "pipeline_busy_pct"), 75, 0.01);
}

ON_BOTH_DRIVERS(counters_that_never_move_are_no_zeros)
{
    int gpu = start(driver, "dead=eu");
    struct process *sample =
        process_start("exec gpugauge sample --metrics eu_active_pct,gpu_busy_pct");
    wait_for_text(sample->err_path, "has not moved although the GPU has been busy");
    struct table *table = stop_sampling(sample);
    for (size_t row = 0; row < table->rows; row++)
        CHECK_TEXT(table_text(table, row, "eu_active_pct"), "");

    fake_gpu_set(gpu, "dead=all");
    table = intel_sample("--metrics eu_active_pct,gpu_busy_pct,gpu_clock_mean_mhz");
    CHECK_TEXT(table_text(table, 0, "eu_active_pct"), "");
    CHECK_TEXT(table_text(table, 0, "gpu_busy_pct"), "");
}

TEST(a_counter_that_has_moved_may_be_zero)
{
    int gpu = start("i915", "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    fake_gpu_set(gpu, "busy=0");
    wait_for_text(sample->out_path, ",0\n");
    CHECK(stop_sampling(sample)->rows >= 2);
}

TEST(reports_that_cannot_be_dated_are_not_used)
{
    start("i915", "skew_s=3");
    struct process *sample = start_sampling();
    wait_for_text(sample->err_path, "do not match the GPU's clock");
    struct table *table = stop_sampling(sample);
    for (size_t row = 0; row < table->rows; row++)
        CHECK_TEXT(table_text(table, row, "busy"), "");
}

TEST(a_faulty_config_is_named)
{
    start("i915", "");
    static const char *const cases[][2] = {
        {"config = mine\n[config mine]\nmux = 0x1234=1\n",
         "does not allow a register that config mine writes"},
        {"config = mine\n[config mine]\nmux = 0x9840:1\n", "'0x9840:1' is not ADDRESS=VALUE"},
        {"\n", "OA counters need a config"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        const char *sections = strchr(cases[i][0], '\n');
        test_write("mine.ini", test_format("[metric mine]\n%.*s\nformula = oa.a1%s",
                                           (int)(sections - cases[i][0]), cases[i][0], sections));
        struct process *sample =
            process_start("exec gpugauge sample --metric-file mine.ini --metrics mine");
        wait_for_text(sample->err_path, cases[i][1]);
        CHECK_CONTAINS(stop_sampling(sample)->cells[1], "mine");
    }
}

TEST(the_manuals_metric_works)
{
    intel_start("i915", 0x1926, "clock_mhz=1000");
    process_run("sed -n '/^    .metric both_fpus_pct/,/^$/p' '%s' >mine.ini",
                test_source_path("docs/user/gpus/intel.md"));
    struct table *table = intel_sample("--metric-file mine.ini --metrics both_fpus_pct");
    CHECK_NEAR(table_number(table, 0, "both_fpus_pct"), 100 * 10e6 / 48 / 1e9, 1e-5);
}

/* The reports wait in the kernel, and are dated by their own timestamps. */
ON_BOTH_DRIVERS(a_stopped_sampler_catches_up)
{
    int gpu = start(driver, "");
    struct process *sample = start_sampling();
    wait_for_text(sample->out_path, ",75\n");
    process_signal(sample, SIGSTOP);
    test_sleep_ms(700);
    process_signal(sample, SIGCONT);
    fake_gpu_wait_for(gpu, 10, "read stream");
    fake_gpu_set(gpu, "busy=0.5");
    wait_for_text(sample->out_path, ",50\n");
    stop_sampling(sample);
    CHECK_THAT(!strstr(sample->err, "OA"), "%s", sample->err);
}

ON_BOTH_DRIVERS(a_recorded_stream_replays_without_the_gpu)
{
    start(driver, "capable=1");
    const char *metrics = "--metrics render_load_pct,eu_active_pct,gpu_busy_pct";
    CHECK_EXIT(process_run("gpugauge record --count 10 %s stream.recording", metrics), 0);
    test_setenv("LD_PRELOAD", NULL);
    struct process *replay = process_run("gpugauge sample --replay stream.recording");
    CHECK_EXIT(replay, 0);
    struct table *table = table_parse(replay->out);
    size_t rows = 0, loads = 0;
    for (size_t row = 0; row < table->rows; row++) {
        if (*table_text(table, row, "eu_active_pct"))
            rows += CHECK_NEAR(table_number(table, row, "eu_active_pct"), 40, 0.01);
        loads += table_number(table, row, "render_load_pct") > 0;
    }
    CHECK_THAT(rows >= 3 && loads >= 3, "%s%s", replay->out, replay->err);
}

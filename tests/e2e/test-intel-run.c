/* Games on lavapipe, posing as a fake Intel GPU. */
#include "tests/support/display.h"
#include "tests/support/intel.h"
#include "tests/support/screen-words.h"

#include <gpugauge.h>
#include <math.h>

#define BURST_NS (4 * GG_MILLISECOND)
#define BURST_PIXELS 4e6
/* A report's period, and as much again for the clocks. */
#define SLACK_NS 2e6

struct run {
    int gpu;
    struct process *process;
};

static struct run start_run(const char *driver, uint16_t device_id, const char *settings,
                            const char *options)
{
    require_program("vkcube");
    display_start();
    struct run run = {.gpu = intel_start(driver, device_id, settings)};
    fake_gpu_render_vulkan(run.gpu);
    run.process = process_start("exec gpugauge run --log run.csv %s -- sh -c 'echo $$ >game.pid; "
                                "exec vkcube --width 640 --height 640'",
                                options);
    return run;
}

static struct table *end_run(struct run run)
{
    process_signal_member(run.process, "game.pid", SIGKILL);
    process_wait(run.process);
    return table_read("run.csv");
}

/* The GPU's clock drifts by 2 ms a second, and its timestamp wraps on the way. */
static void check_burst(const char *driver, uint16_t device_id)
{
    struct run run = start_run(driver, device_id, "pixels_hz=0 drift_ppm=2000 context_switches=1",
                               "--no-hud --metrics written_pixels,eu_active_pct");
    wait_for_text("run.csv", ",0,40\n");
    uint64_t burst_ns = gpugauge_now_ns() + 2 * GG_SECOND;
    fake_gpu_set_at(run.gpu, burst_ns + BURST_NS, "pixels_hz=0");
    fake_gpu_set_at(run.gpu, burst_ns, "pixels_hz=%g", BURST_PIXELS * 1e9 / BURST_NS);
    fake_gpu_set_at(run.gpu, burst_ns + 200 * GG_MILLISECOND, "eu_active=0.1");
    wait_for_text("run.csv", ",0,10\n");
    struct table *log = end_run(run);

    json_t *description = test_json(test_read("run.csv.json"));
    CHECK_TEXT(json_string_value(test_json_at(description, "columns/written_pixels/method")),
               "counted");
    double burst_at = (double)burst_ns - test_json_number(json_object_get(description, "start_ns"));
    double total = 0;
    for (size_t row = 1; row < log->rows; row++) {
        double end = 1e9 * table_number(log, row, "time_s") - burst_at;
        double begin = end - 1e6 * table_number(log, row, "frame_ms");
        double pixels = table_number(log, row, "written_pixels");
        bool touches = end > -SLACK_NS && begin < BURST_NS + SLACK_NS;
        CHECK_THAT(touches || !(pixels > 0), "%g pixels fell %g ms from the burst", pixels,
                   end / 1e6);
        total += touches ? pixels : 0;
    }
    CHECK_NEAR(total, BURST_PIXELS, 8);
}

TEST(a_burst_lands_in_its_frame_on_i915)
{
    check_burst("i915", 0x7d55);
}

TEST(a_burst_lands_in_its_frame_on_xe)
{
    check_burst("xe", INTEL_B580);
}

TEST(planted_values_can_be_read_off_the_hud)
{
    require_program("tesseract");
    struct run run =
        start_run("i915", INTEL_TIGER_LAKE, "eu_active=0.47 eu_stall=0.28 clock_mhz=1234",
                  "--scale 1.5 --metrics eu_active_pct,eu_stall_pct,gpu_clock_mean_mhz");
    screen_wait_for_words((const char *[]){"active", "47", "28", "1234", NULL});
    end_run(run);
}

TEST(a_run_says_what_the_permission_would_add)
{
    require_program("tesseract");
    struct run run = start_run("xe", INTEL_B580, "paranoid=1",
                               "--scale 1.5 --set intel-render --metrics gpu_clock_mhz");
    wait_for_text(run.process->err_path, "sudo sysctl dev.xe.observation_paranoid=0");
    CHECK_CONTAINS(test_read(run.process->err_path), "EU load");
    screen_wait_for_words((const char *[]){"permission", "sudo", "paranoid", NULL});
    wait_for_text("run.csv", ",1000\n");
    end_run(run);
}

/* The median of a column's values, or NaN if it has none. */
static double median_of(const struct table *log, const char *column)
{
    for (size_t row = 0; row < log->rows; row++) {
        double candidate = table_number(log, row, column);
        size_t below = 0, above = 0, count = 0;
        for (size_t i = 0; !isnan(candidate) && i < log->rows; i++) {
            double number = table_number(log, i, column);
            below += number < candidate;
            above += number > candidate;
            count += isnan(number) ? 0 : 1;
        }
        if (count && 2 * below <= count && 2 * above <= count)
            return candidate;
    }
    return NAN;
}

static struct table *log_default_row(const char *driver, uint16_t device_id, const char *settings)
{
    struct run run = start_run(driver, device_id, settings, "");
    fake_gpu_wait_for(run.gpu, 12, "read fdinfo");
    wait_for_text("run.csv", ",1000,");
    struct table *log = end_run(run);
    CHECK_EQUAL(fake_gpu_accesses(run.gpu, 0, "oa-stream"), 0);
    CHECK_NEAR(median_of(log, "game_gpu_load_pct"), 60, 5);
    CHECK_NEAR(median_of(log, "gpu_awake_pct"), 75, 5);
    return log;
}

TEST(stock_built_in_graphics_log_the_games_load)
{
    struct table *log = log_default_row("i915", INTEL_TIGER_LAKE, "paranoid=1 busy=0.6");
    CHECK(isnan(median_of(log, "gpu_load_pct")));
}

TEST(a_stock_card_on_i915_logs_the_games_load_and_memory)
{
    struct table *log = log_default_row("i915", 0x56a5, "paranoid=1 busy=0.6");
    CHECK_EQUAL(median_of(log, "game_vram_mib"), 900);
    CHECK(isnan(median_of(log, "vram_used_mib")));
}

TEST(a_card_on_xe_sleeps_under_the_default_set_whatever_is_allowed)
{
    struct table *log = log_default_row("xe", INTEL_B580, "capable=1 busy=0.6");
    CHECK_EQUAL(median_of(log, "vram_used_mib"), 1500);
    CHECK_NEAR(median_of(log, "gpu_power_w"), 8, 1);
}

TEST(a_run_reads_the_load_that_it_is_asked_for_by_name)
{
    struct run run = start_run("xe", INTEL_B580, "busy=0.6", "--no-hud --metrics gpu_load_pct");
    wait_for_text("run.csv", ",60\n");
    CHECK_NEAR(median_of(end_run(run), "gpu_load_pct"), 60, 1);
}

TEST(the_games_load_outlasts_a_wrap_of_xes_timestamp)
{
    /* The wrap is some minutes away, until the clock is set forward past it. */
    struct run run = start_run("xe", 0x56a0, "clock_back_s=300 busy=0.6",
                               "--no-hud --metrics game_gpu_load_pct");
    fake_gpu_wait_for(run.gpu, 6, "read fdinfo");
    fake_gpu_set(run.gpu, "clock_back_s=0 busy=0.3");
    fake_gpu_wait_for(run.gpu, 12, "read fdinfo");
    struct table *log = end_run(run);
    size_t after = 0;
    for (size_t row = 0; row < log->rows; row++) {
        double load = table_number(log, row, "game_gpu_load_pct");
        CHECK_THAT(load != 0, "row %zu has no load", row);
        after += fabs(load - 30) < 3;
    }
    CHECK(after > 0);
}

TEST(the_unit_is_given_up_while_no_frames_come)
{
    struct run run = start_run("i915", INTEL_TIGER_LAKE, "", "--no-hud --metrics eu_active_pct");
    wait_for_text("run.csv", ",40\n");
    process_signal_member(run.process, "game.pid", SIGSTOP);
    wait_for_text(fake_kernel_path("/log"), "close stream");
    fake_gpu_set(run.gpu, "eu_active=0.3");
    CHECK_NEAR(table_number(intel_sample("--metrics eu_active_pct"), 0, "eu_active_pct"), 30, 0.01);
    process_signal_member(run.process, "game.pid", SIGCONT);
    wait_for_text("run.csv", ",30\n");
    CHECK(end_run(run)->rows > 1);
}

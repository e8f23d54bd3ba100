/* `selftest` on a fake GPU whose readings the test changes as each phase begins. */
#include "tests/support/display.h"
#include "tests/support/fake-kernel.h"
#include "tests/support/table.h"

#include <math.h>
#include <stdlib.h>

static json_t *metrics;

/* The CPU time that the machine has spent, or that its host has taken away, in clock ticks. */
static double machine_ticks(void)
{
    return strtod(process_run("awk '/^cpu / { print $2 + $3 + $4 + $9 }' /proc/stat")->out, NULL);
}

static double process_ticks(const struct process *process)
{
    return strtod(process_run("awk '{ print $14 + $15 }' /proc/%d/stat", process->pid)->out, NULL);
}

static struct process *run_phases(const char *half, const char *full, double game_scale)
{
    display_start();
    fake_kernel_start();
    int gpu = fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "load_pct=2");
    fake_gpu_render_vulkan(gpu);
    const double ticks_before = machine_ticks();
    struct process *process = process_start("exec gpugauge selftest --json --record gpu.rec");
    /* The fake gives the game's load to each client, including the sources' own descriptors. */
    wait_for_text(process->err_path, "idle");
    game_scale /= strtod(
        process_run("cat /proc/%d/fdinfo/* | grep -c drm-client-id", process->pid)->out, NULL);
    wait_for_text(process->err_path, "half load");
    fake_gpu_set(gpu, "%s game_load_pct=%g", half, 50 * game_scale);
    wait_for_text(process->err_path, "full load");
    fake_gpu_set(gpu, "%s game_load_pct=%g", full, 95 * game_scale);
    metrics = test_json_at(test_json(process_wait(process)->out), "gpus/0/metrics");
    const double half_pct = test_json_number(test_json_at(metrics, "gpu_timestamps_pct/half"));
    const double full_pct = test_json_number(test_json_at(metrics, "gpu_timestamps_pct/full"));
    const bool kept_load = fabs(half_pct - 50) <= 12 && full_pct >= 82;
    /* A missed load is excused only if the kernel shows that others competed for the CPU. */
    const double own_ticks = process_ticks(process);
    if (!kept_load && machine_ticks() - ticks_before > 1.2 * own_ticks)
        test_skip("the machine was too busy for lavapipe to keep to the planted load");
    REQUIRE(CHECK_THAT(kept_load, "the loads were %g%% and %g%%", half_pct, full_pct));
    return process;
}

static void check_finding(const char *name, const char *result, const char *detail)
{
    json_t *metric = json_object_get(metrics, name);
    REQUIRE(metric);
    CHECK_TEXT(json_string_value(json_object_get(metric, "result")), result);
    CHECK_CONTAINS(json_string_value(json_object_get(metric, "detail")), detail);
}

TIMED_TEST(a_sound_gpu_passes_and_its_recording_replays)
{
    struct process *process =
        run_phases("load_pct=50 0x2004:31=50 0x2004:22=45 power_w=90 clock_mhz=1800",
                   "load_pct=95 0x2004:31=95 0x2004:22=90 power_w=180 clock_mhz=2300", 1);
    CHECK_EXIT(process, 0);
    const char *name;
    json_t *metric;
    json_object_foreach (metrics, name, metric) {
        CHECK_THAT(strcmp(json_string_value(json_object_get(metric, "result")), "fail") != 0,
                   "%s: %s", name, json_string_value(json_object_get(metric, "detail")));
    }
    check_finding("gpu_load_pct", "pass", "agrees with the timestamps");
    check_finding("game_gpu_load_pct", "pass", "agrees with the timestamps");
    check_finding("shader_busy_pct", "pass", "rises under load");
    check_finding("gpu_power_w", "pass", "agrees with hwmon");
    check_finding("sm_busy_pct", "unsupported", "");

    struct table *rows =
        table_parse(process_run("env -u LD_PRELOAD gpugauge sample --replay gpu.rec")->out);
    CHECK_EQUAL(rows->rows, 3);
    CHECK_NEAR(table_number(rows, 1, "game_gpu_load_pct"),
               test_json_number(test_json_at(metrics, "game_gpu_load_pct/half")), 0.001);
}

TIMED_TEST(stuck_mis_scaled_and_silent_counters_fail)
{
    struct process *process = run_phases("0x2004:31=5",
                                         "0x2004:31=10 clock_mhz=23000 vram_used_mib=20000 "
                                         "fail:mem_info_gtt_used=5",
                                         2);
    CHECK_EXIT(process, 1);
    check_finding("gpu_load_pct", "fail", "2 at half load");
    check_finding("game_gpu_load_pct", "fail", "at half load");
    check_finding("pipeline_busy_pct", "fail", "by the timestamps");
    check_finding("shader_busy_pct", "fail", "does not rise");
    check_finding("gpu_power_w", "fail", "does not rise");
    check_finding("gpu_clock_mhz", "fail", "outside 0 to 10 GHz");
    check_finding("vram_used_mib", "fail", "exceeds vram_total_mib");
    check_finding("gtt_used_mib", "fail", "no value: cannot read");
    check_finding("gpu_temp_c", "pass", "in range");
}

/* The NVIDIA backend against the fake NVML, and our declarations against NVIDIA's. */
#include "tests/support/fake-kernel.h"
#include "tests/support/fake-nvml.h"
#include "tests/support/table.h"

#include <stdlib.h>
#include <unistd.h>

/* Checks "metric=cell metric=cell" in the last row. */
static void check_sample(const char *options, const char *expected)
{
    const char *names = "";
    for (char *rest = test_format("%s", expected), *word; (word = strsep(&rest, " "));)
        names = test_format("%s,%s", names, strsep(&word, "="));
    struct process *process =
        process_run("gpugauge sample --count 2 %s --metrics %s", options, names);
    CHECK_EXIT(process, 0);
    struct table *rows = table_parse(process->out);
    for (char *rest = test_format("%s", expected), *cell; (cell = strsep(&rest, " "));) {
        const char *name = strsep(&cell, "=");
        const char *actual = table_text(rows, rows->rows - 1, name);
        CHECK_THAT(strcmp(actual, cell) == 0, "%s is '%s', not '%s'", name, actual, cell);
    }
}

static const char *probe_metric(const char *name, const char *member)
{
    struct process *process = process_run("gpugauge probe --json");
    CHECK_EXIT(process, 0);
    json_t *text =
        test_json_at(test_json(process->out), test_format("gpus/0/metrics/%s/%s", name, member));
    return json_is_string(text) ? json_string_value(text) : "(none)";
}

TEST(a_new_driver_gives_the_shared_metrics_with_nothing_in_sysfs)
{
    fake_nvml_start("new", "");
    check_sample(
        "", "gpu_load_pct=73 mem_load_pct=31 gpu_clock_mhz=2505 mem_clock_mhz=11201 "
            "gpu_clock_max_mhz=3105 vram_used_mib=5000 vram_total_mib=16384 gpu_temp_c=61 "
            "gpu_power_w=201.25 gpu_power_limit_w=320 nvidia_total_energy_j=5000000000 fan_pct=45 "
            "fan_rpm=1350 video_decode_pct=8 video_encode_pct=12 video_load_pct=12 "
            "pcie_speed_gt_s=16 pcie_lanes=16 pcie_rx_mib_s=200 pcie_tx_mib_s=10 nvidia_pstate=2 "
            "throttle_reasons=none mem_temp_c= gpu_hotspot_c= gpu_voltage_mv= sm_busy_pct=");
    CHECK_CONTAINS(process_run("gpugauge probe")->out,
                   "GPU " FAKE_NVML_ADDRESS ": NVIDIA Fake 9000");
    CHECK_CONTAINS(probe_metric("sm_fp32_pct", "reason"), "RTX 50");
    CHECK_EQUAL(fake_nvml_calls("nvmlShutdown"), fake_nvml_calls("nvmlInit_v2"));
}

TEST(an_old_driver_is_asked_in_the_old_ways)
{
    fake_nvml_start("old", "power_mw=-1 reasons=4");
    check_sample(
        "", "vram_used_mib=5384 gpu_temp_c=60 gpu_power_w=180.5 throttle_reasons=power fan_rpm=");
    CHECK_TEXT(probe_metric("fan_rpm", "status"), "driver_too_old");
    CHECK_TEXT(probe_metric("sm_fp32_pct", "fix"), "upgrade NVIDIA's driver");
}

TEST(throttle_reasons_and_impossible_values)
{
    static const char *const cases[][2] = {
        {"reasons=3", "throttle_reasons=none nvidia_clock_reasons=idle+application_clocks"},
        {"reasons=72", "throttle_reasons=thermal"},
        {"reasons=8", "throttle_reasons=other"},
        {"reasons=168", "throttle_reasons=power+thermal"},
        {"load_pct=255 pstate=32 memory_temp_c=70", "gpu_load_pct= nvidia_pstate= mem_temp_c=70"},
        {"limit_mw=115000 power_mw=593000 mean_power_mw=593000", "gpu_power_w="},
        {"mean_power_mw=14000", "gpu_power_w=14"},
        {"fail:nvmlDeviceGetEnforcedPowerLimit=3", "gpu_power_w=593"},
    };
    fake_nvml_start("new", "");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        fake_nvml_set(cases[i][0]);
        check_sample("--interval 20ms", cases[i][1]);
    }
}

TEST(gpm_gives_hardware_counters_at_any_interval)
{
    static const char expected[] =
        "sm_busy_pct=10 sm_occupancy_pct=15 sm_integer_pct=20 sm_tensor_pct=25 "
        "vram_bandwidth_pct=50 sm_fp32_pct=60 sm_fp16_pct=65 pcie_tx_mib_s=100 pcie_rx_mib_s=105 "
        "sm_fp64_pct=";
    fake_nvml_start("new", "gpm=1");
    check_sample("--interval 400ms", expected);
    check_sample("--interval 20ms --count 20", expected);
    CHECK_EQUAL(fake_nvml_calls("nvmlGpmSampleFree"), fake_nvml_calls("nvmlGpmSampleAlloc"));
    CHECK_EQUAL(fake_nvml_calls("nvmlDeviceGetPcieThroughput"), 0);
}

TEST(the_game_s_share)
{
    const char *options = "--pid 4242 --interval 300ms";
    fake_nvml_start("new", "pid=4242");
    check_sample(options, "game_gpu_load_pct=40 game_video_pct=7 game_vram_mib=4200");
    fake_nvml_set("leftovers=1 game_mib=0");
    check_sample(options, "game_gpu_load_pct=40 game_vram_mib=");
    fake_nvml_set("leftovers=0 fail:nvmlDeviceGetProcessUtilization=3 game_mib=-1");
    check_sample(options, "game_gpu_load_pct=40 game_vram_mib=");
    fake_nvml_set("game_load_pct=0");
    check_sample(options, "game_gpu_load_pct=0");
    /* One that NVML does not list is not idle but unknown. */
    fake_nvml_set("pid=99 game_load_pct=40");
    check_sample(options, "game_gpu_load_pct= game_vram_mib=");
}

TEST(in_a_container_a_busy_game_is_not_called_idle)
{
    fake_nvml_start("new", "pid=324 host_pid=645400");
    fake_nvml_enter_namespace("pid:[4026532901]");
    check_sample("--pid 324 --interval 300ms", "game_gpu_load_pct= game_vram_mib= gpu_load_pct=73");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1 --pid 324 --metrics game_vram_mib")->err,
                   "--pid=host");
}

TEST(a_container_gets_its_own_gpu_among_the_host_s)
{
    fake_nvml_start("new", "");
    fake_nvml_add_to_bus("0000:00:05.0", "nvidia");
    const char *own = fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia");
    test_write(fake_kernel_path("/dev/nvidia1"), "");
    check_sample("", "gpu_load_pct=73");

    test_write(test_format("%s/power/runtime_status", own), "suspended\n");
    test_write("nvml.log", "");
    CHECK_EXIT(process_run("gpugauge sample --count 1 --metrics ram_used_mib"), 0);
    CHECK_EQUAL(fake_nvml_calls(""), 0);
}

TEST(a_sandbox_that_shows_only_the_device_file_is_told_what_is_wrong)
{
    fake_nvml_start("new", "fail:nvmlInit_v2=18");
    CHECK_CONTAINS(probe_metric("gpu_load_pct", "reason"), "differ in version");

    REQUIRE(unlink(fake_kernel_path("/dev/nvidiactl")) == 0);
    test_write("nvml.log", "");
    CHECK_CONTAINS(process_run("gpugauge probe")->out, "no GPU was found");
    CHECK_EQUAL(fake_nvml_calls(""), 0);
}

TEST(a_call_that_a_sandbox_blocks_costs_only_its_own_metrics)
{
    fake_nvml_start("new", "gpm=1 fail:nvmlGpmSampleGet=4 fail:nvmlDeviceGetClockInfo=17");
    CHECK_CONTAINS(probe_metric("sm_fp32_pct", "reason"), "not allowed to read the hardware");
    CHECK_CONTAINS(probe_metric("gpu_clock_mhz", "reason"), "not allowed to read the core clock");
    check_sample("", "pcie_rx_mib_s=200 gpu_clock_max_mhz=3105");
    CHECK_EQUAL(fake_nvml_calls("nvmlGpmSampleFree"), fake_nvml_calls("nvmlGpmSampleAlloc"));
}

TEST(each_failure_has_its_own_message_and_fix)
{
    static const char *const cases[][4] = {
        {"stub=1", "driver_too_old", "toolkit's stub", "LD_LIBRARY_PATH"},
        {"fail:nvmlInit_v2=18", "driver_too_old", "differ in version", "reboot"},
        {"fail:nvmlInit_v2=9", "failed", "cannot reach", "modprobe"},
        {"fail:nvmlInit_v2=4", "permission", "denied", "/dev/nvidiactl"},
        {"fail:nvmlInit_v2=17", "permission", "blocks access", "--gpus"},
        {"fail:nvmlInit_v2=999", "failed", "does not start", "nvidia-smi"},
        {"fail:any=15", "failed", "fallen off the bus", "Xid"},
        {"fail:any=8", "failed", "external power", "cables"},
        {"fail:nvmlDeviceGetHandleByPciBusId_v2=6", "permission", "does not list", "nvidia-smi -L"},
    };
    fake_nvml_start("new", "");
    fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        test_write("nvml", cases[i][0]);
        CHECK_TEXT(probe_metric("gpu_load_pct", "status"), cases[i][1]);
        CHECK_CONTAINS(probe_metric("gpu_load_pct", "reason"), cases[i][2]);
        CHECK_CONTAINS(probe_metric("gpu_load_pct", "fix"), cases[i][3]);
    }
    test_write("libnvidia-ml.so.1", "not a library");
    test_setenv("LD_LIBRARY_PATH", ".");
    CHECK_CONTAINS(probe_metric("gpu_load_pct", "reason"), "damaged");
}

TEST(a_missing_library_names_its_packages)
{
    if (strstr(process_run("/sbin/ldconfig -p")->out, "libnvidia-ml.so.1"))
        test_skip("this machine has NVML");
    fake_nvml_start("none", "");
    fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia");
    CHECK_CONTAINS(probe_metric("gpu_temp_c", "reason"), "libnvidia-ml.so.1 is not installed");
    CHECK_CONTAINS(probe_metric("gpu_temp_c", "fix"), "libnvidia-ml1");
}

TEST(nouveau_never_loads_nvml)
{
    fake_nvml_start("new", "");
    fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nouveau");
    CHECK_CONTAINS(probe_metric("gpu_load_pct", "reason"), "bound to nouveau");
    CHECK_EQUAL(fake_nvml_calls(""), 0);
}

static void wait_for_row(const struct process *process, const char *cells)
{
    size_t seen = strlen(test_read(process->out_path));
    for (int tries = 0; !strstr(test_read(process->out_path) + seen, cells); tries++) {
        REQUIRE(tries < 1200);
        test_sleep_ms(50);
    }
}

static void stop(struct process *process)
{
    process_signal(process, SIGTERM);
    CHECK_EXIT(process_wait(process), 0);
}

TEST(a_sleeping_gpu_is_left_alone_until_it_wakes)
{
    fake_nvml_start("new", "");
    char *state =
        test_format("%s/power/runtime_status", fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia"));
    test_write(state, "suspended\n");
    CHECK_TEXT(probe_metric("gpu_load_pct", "status"), "asleep");
    struct process *process = process_start("exec gpugauge sample --metrics gpu_load_pct");
    wait_for_text(process->out_path, "\n0.3,\n");
    CHECK_EQUAL(fake_nvml_calls(""), 0);
    test_write(state, "active\n");
    wait_for_row(process, ",73\n");
    test_write(state, "suspended\n");
    wait_for_text("nvml.log", "nvmlShutdown");
    stop(process);
}

TEST(a_lost_gpu_is_asked_no_more)
{
    fake_nvml_start("new", "");
    struct process *process = process_start("exec gpugauge sample --metrics gpu_load_pct");
    wait_for_text(process->out_path, ",73\n");
    fake_nvml_set("fail:any=15");
    wait_for_text(process->err_path, "fallen off the bus");
    size_t calls = fake_nvml_calls("nvmlDeviceGetUtilizationRates");
    for (int i = 0; i < 5; i++)
        wait_for_row(process, ",\n");
    stop(process);
    CHECK_EQUAL(fake_nvml_calls("nvmlDeviceGetUtilizationRates"), calls);
}

TEST(only_what_is_wanted_is_asked_and_a_slow_call_is_backed_off_alone)
{
    fake_nvml_start("new", "delay:nvmlDeviceGetCurrentClocksEventReasons=150");
    check_sample("--count 25", "gpu_load_pct=73 throttle_reasons=none");
    /* Once to probe, and twice to be sure that it is slow; then every 7.5 s. */
    CHECK(fake_nvml_calls("nvmlDeviceGetCurrentClocksEventReasons") <= 4);
    CHECK(fake_nvml_calls("nvmlDeviceGetUtilizationRates") > 4);
    CHECK_EQUAL(fake_nvml_calls("nvmlDeviceGetPerformanceState"), 1);
    CHECK_EQUAL(fake_nvml_calls("nvmlDeviceGetClockInfo"), 0);
}

TEST(our_declarations_match_nvidia_s_header)
{
    const char *toolkit = nvidia_toolkit_with("include/nvml.h");
    if (!strstr(test_read(test_format("%s/include/nvml.h", toolkit)), "nvmlDeviceGetTemperatureV"))
        test_skip("this nvml.h is older than 12.9");
    const char *source = test_source_path(".");
    CHECK_EXIT(
        process_run("cc -w -fsyntax-only -I '%s' -I '%s/include' '%s/tests/fake-nvml/abi-check.c'",
                    source, toolkit, source),
        0);
    /* Every name that we look up is one that NVIDIA's library exports. */
    struct process *missing =
        process_run("grep -oh '\"nvml[A-Z][A-Za-z0-9_]*\"' '%s'/backends/nvidia/*.c | tr -d '\"' | "
                    "sort -u >ours && "
                    "nm -Dj '%s/lib/stubs/libnvidia-ml.so' | sort -u | comm -23 ours -",
                    source, toolkit);
    CHECK_CONTAINS(test_read("ours"), "nvmlGpmMetricsGet");
    CHECK_TEXT(missing->out, "");
}

TEST(nvidia_s_real_stub_is_recognized_and_kept_quiet)
{
    REQUIRE(
        symlink(test_format("%s/lib/stubs/libnvidia-ml.so", nvidia_toolkit_with("include/nvml.h")),
                "libnvidia-ml.so.1") == 0);
    fake_nvml_start("none", "");
    fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia");
    test_setenv("LD_LIBRARY_PATH", ".");
    CHECK_CONTAINS(probe_metric("gpu_load_pct", "reason"), "toolkit's stub");
}

/* Drivers that report nonsense, as users have met them. */
#include "tests/support/amd.h"
#include "tests/support/frame-log.h"
#include "tests/support/rig.h"

#include <gpugauge.h>
#include <stdio.h>
#include <unistd.h>

#define DEVICE "root/sys/class/drm/card0/device/"
#define HWMON DEVICE "hwmon/hwmon0/"

static void add_card(const char *driver, const char *pci_id)
{
    test_write(DEVICE "uevent",
               test_format("DRIVER=%s\nPCI_ID=%s\nPCI_SLOT_NAME=0000:03:00.0\n", driver, pci_id));
}

static void add_table(const struct amd_table *table)
{
    test_write_bytes(DEVICE "gpu_metrics", table->bytes, table->size);
}

static void add_metric_file(const char *text)
{
    test_write("config/gpugauge/metrics/mine.ini", text);
}

static const char *sample(const char *metric)
{
    return table_text(amd_sample("--root root --metrics %s", metric), 0, metric);
}

static const char *complaint(const char *metric)
{
    return process_run("gpugauge sample --root root --count 1 --metrics %s", metric)->err;
}

static const char *probe(const char *metric, const char *member)
{
    json_t *found = test_json_at(test_json(process_run("gpugauge probe --json --root root")->out),
                                 test_format("gpus/0/metrics/%s/%s", metric, member));
    return json_is_string(found) ? json_string_value(found) : "";
}

TEST(an_arc_card_does_not_draw_kilowatts)
{
    add_card("xe", "8086:E20C");
    test_write(HWMON "power1_label", "card\n");
    test_write(HWMON "power1_crit", "328000000\n");
    test_write(HWMON "energy1_label", "card\n");
    test_write(HWMON "energy1_input", "1\n");
    struct process *process =
        process_start("exec gpugauge sample --root root --metrics gpu_power_w,gpu_energy_j "
                      "--interval 100ms");
    for (int i = 0; i < 15000 && !strstr(test_read(process->err_path), "implausible"); i++) {
        test_write("next", test_format("%.0f\n", (double)gpugauge_now_ns() * 3.868));
        REQUIRE(rename("next", HWMON "energy1_input") == 0);
        test_sleep_ms(2);
    }
    process_signal(process, SIGINT);
    CHECK_CONTAINS(process_wait(process)->err,
                   "no gpu_power_w, gpu_energy_j: hwmon-power gave an implausible value: over "
                   "three times the power that the card is built for [rule power-ceiling]");
}

TEST(no_gpu_is_at_0_c)
{
    add_card("nouveau", "10DE:1B80");
    test_write(HWMON "temp1_input", "0\n");
    CHECK_TEXT(sample("gpu_temp_c"), "");
    CHECK_CONTAINS(complaint("gpu_temp_c"), "[rule temperature]");
    CHECK_CONTAINS(probe("gpu_temp_c", "reason"), "[rule temperature]");
    add_metric_file("[rule temperature]\n");
    CHECK_TEXT(sample("gpu_temp_c"), "0");
}

TEST(a_run_says_once_why_a_sensor_is_unknown_and_so_does_its_log)
{
    rig_isolate();
    add_card("amdgpu", "1002:15D8");
    test_write(DEVICE "gpu_busy_percent", "100\n");
    test_write(HWMON "temp1_input", "0\n");
    struct process *monitor =
        rig_monitor("--root root --gpu card0 --metrics gpu_load_pct,gpu_temp_c --log run.csv");
    struct client *game = rig_game("demo");
    for (int i = 0; i < 3000 && !strstr(test_read(monitor->err_path), "[rule "); i++) {
        rig_draw(game, 1);
        test_sleep_ms(10);
    }
    rig_draw(game, 5);
    process_signal(monitor, SIGINT);
    const char *said = process_wait(monitor)->err;
    CHECK_CONTAINS(said, "no gpu_temp_c: hwmon gave an implausible value");
    const char *fault = strstr(said, "[fault raven-load]");
    CHECK(fault && !strstr(fault + 1, "[fault raven-load]"));
    json_t *columns = json_object_get(test_json(test_read("run.csv.json")), "columns");
    CHECK_CONTAINS(report_text(columns, "gpu_temp_c/reason"), "[rule temperature]");
    CHECK_CONTAINS(report_text(columns, "gpu_load_pct/reason"), "[fault raven-load]");
}

TEST(a_log_says_why_a_sensor_went_missing_midway)
{
    rig_isolate();
    add_card("nouveau", "10DE:1B80");
    test_write(HWMON "temp1_input", "58000\n");
    struct process *monitor =
        rig_monitor("--root root --gpu card0 --metrics gpu_temp_c --log run.csv");
    struct client *game = rig_game("demo");
    for (int i = 0; i < 3000 && !strstr(process_run("cat run.csv")->out, ",58\n"); i++)
        rig_draw(game, 1);
    test_write("next", "0\n");
    REQUIRE(rename("next", HWMON "temp1_input") == 0);
    for (int i = 0; i < 3000 && !strstr(test_read(monitor->err_path), "[rule "); i++) {
        rig_draw(game, 1);
        test_sleep_ms(10);
    }
    process_signal(monitor, SIGINT);
    process_wait(monitor);
    json_t *column = test_json_at(test_json(test_read("run.csv.json")), "columns/gpu_temp_c");
    CHECK(json_is_true(json_object_get(column, "available")));
    CHECK_CONTAINS(report_text(column, "gap_reason"), "[rule temperature]");
}

TEST(a_source_that_lies_from_the_start_gives_way_to_the_next)
{
    struct amd_table *table = amd_table_create(1, 3);
    amd_table_set(table, "temperature_edge", 511);
    amd_table_set(table, "current_fan_speed", 65000);
    add_card("amdgpu", "1002:73BF");
    add_table(table);
    test_write(HWMON "temp1_input", "58000\n");
    CHECK_TEXT(sample("gpu_temp_c"), "58");
    CHECK_TEXT(probe("gpu_temp_c", "source"), "hwmon");
    CHECK_TEXT(sample("fan_rpm"), "");
    CHECK_TEXT(probe("fan_rpm", "reason"), "amd-gpu-metrics gave an implausible value: a fan speed "
                                           "outside 0 to 30,000 rpm [rule fan-speed]");
}

TEST(renoir_has_no_memory_clock_of_6_mhz)
{
    struct amd_table *table = amd_table_create(2, 2);
    amd_table_set(table, "temperature_gfx", 6000);
    amd_table_set(table, "current_uclk", 6);
    amd_table_set(table, "current_fclk", 800);
    add_table(table);
    add_card("amdgpu", "1002:1636");
    CHECK_TEXT(sample("mem_clock_mhz"), "800");
    add_metric_file("[fault renoir-memory-clock]\n");
    CHECK_TEXT(sample("mem_clock_mhz"), "");
    CHECK_CONTAINS(complaint("mem_clock_mhz"), "[rule memory-clock]");
}

TEST(rdna3_is_not_stuck_at_1200_mhz)
{
    struct amd_table *table = amd_table_create(1, 3);
    amd_table_set(table, "temperature_edge", 56);
    amd_table_set(table, "current_gfxclk", 1200);
    amd_table_set(table, "average_gfxclk_frequency", 2800);
    add_table(table);
    static const char *const cases[][3] = {
        {"1002:744C", "", "2800"},       {"1002:744C", "6.2.12-200.fc37.x86_64", "2800"},
        {"1002:744C", "6.10.0", "1200"}, {"1002:7480", "6.10.0", "2800"},
        {"1002:73BF", "6.2.12", "1200"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        add_card("amdgpu", cases[i][0]);
        test_write("root/proc/sys/kernel/osrelease", cases[i][1]);
        CHECK_TEXT(sample("gpu_clock_mhz"), cases[i][2]);
    }
}

TEST(picasso_is_not_always_busy)
{
    add_card("amdgpu", "1002:15D8");
    test_write(DEVICE "gpu_busy_percent", "100\n");
    CHECK_TEXT(sample("gpu_load_pct"), "");
    CHECK_CONTAINS(complaint("gpu_load_pct"), "even at idle [fault raven-load]");
    CHECK_CONTAINS(probe("gpu_load_pct", "reason"), "even at idle [fault raven-load]");
    add_metric_file("[fault raven-load]\n");
    CHECK_TEXT(sample("gpu_load_pct"), "100");
}

TEST(vega_20_has_its_power_from_hwmon)
{
    struct amd_table *table = amd_table_create(1, 0);
    amd_table_set(table, "temperature_edge", 56);
    amd_table_set(table, "average_socket_power", 0);
    add_table(table);
    add_card("amdgpu", "1002:66AF");
    test_write(HWMON "power1_input", "21000000\n");
    CHECK_TEXT(sample("gpu_power_w"), "21");
}

TEST(a_users_fault_applies_only_where_every_condition_holds)
{
    add_card("amdgpu", "1002:73BF");
    test_write(HWMON "fan1_input", "900\n");
    test_write(DEVICE "fw_version/smc_fw_version", "0x003a5800\n");
    test_write("root/proc/sys/kernel/osrelease", "6.12.9-arch1\n");
    static const struct {
        const char *conditions;
        bool applies;
    } cases[] = {
        {"", true},
        {"driver = AMDGPU\ndevices = 8086:e20c, 1002:73A0-73BF", true},
        {"driver = radeon", false},
        {"devices = 8086:73bf, 1002:73a0-73be", false},
        {"kernel_from = 6.12.9\nkernel_before = 6.12.10", true},
        {"kernel_from = 6.13", false},
        {"kernel_before = 6.12.9", false},
        {"firmware_from = 0x003a5800\nfirmware_before = 0x003A5900", true},
        {"firmware_before = 0x003a5800", false},
        {"devises = 8086:e20c", false},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        add_metric_file(test_format("[fault mine]\ncounters = hwmon.fan_rpm\nreason = it is stuck\n"
                                    "fix = count the blades\n%s\n",
                                    cases[i].conditions));
        bool applies =
            strstr(complaint("fan_rpm"), "it is stuck [fault mine]; fix: count the blades") != NULL;
        CHECK_THAT(applies == cases[i].applies, "wrong with '%s'", cases[i].conditions);
    }
}

TEST(a_replay_knows_the_recorded_kernel)
{
    add_card("amdgpu", "1002:73BF");
    test_write(HWMON "fan1_input", "900\n");
    test_write("root/proc/sys/kernel/osrelease", "3.1.0\n");
    add_metric_file("[fault mine]\ncounters = hwmon.fan_rpm\nreason = stuck\nkernel_from = 3.2\n");
    CHECK_EXIT(process_run("gpugauge record --root root --count 1 --metrics fan_rpm gpu.rec"), 0);
    CHECK_CONTAINS(process_run("gpugauge sample --replay gpu.rec")->out, ",900\n");
}

TEST(a_log_of_false_sensors_is_reported_without_them)
{
    test_write("mango.csv", "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,CPU,GPU,1,6.1,,\n"
                            "fps,frametime,gpu_load,gpu_temp,gpu_power,cpu_power,elapsed\n"
                            "100,10,655,65535,2147483,65535,10000000\n"
                            "100,10,655,65535,2147483,65535,20000000\n");
    test_write("ours.csv", "frame,time_s,frame_ms,gpu_temp_c,gpu_power_w,mem_clock_mhz,fan_rpm\n"
                           "0,0.01,10,0,3868,6,0\n1,0.02,10,0,3868,6,0\n");
    static const char *const cases[][2] = {
        {"mango.csv", "gpu_load_pct"}, {"mango.csv", "gpu_temp_c"}, {"mango.csv", "gpu_power_w"},
        {"mango.csv", "cpu_power_w"},  {"ours.csv", "gpu_temp_c"},  {"ours.csv", "gpu_power_w"},
        {"ours.csv", "mem_clock_mhz"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *report = process_run("gpugauge report --json %s", cases[i][0]);
        json_t *run = test_json_at(test_json(report->out), "runs/0");
        CHECK_CONTAINS(report_text(run, test_format("unavailable/%s/reason", cases[i][1])),
                       "impossible");
        CHECK_CONTAINS(report->err, test_format("%s is unknown in 2 rows", cases[i][1]));
        CHECK(json_is_null(json_object_get(run, "energy_per_frame_j")));
    }
    CHECK_EQUAL(report_number(report_json("ours.csv"), "runs/0/metrics/fan_rpm/max"), 0);
}

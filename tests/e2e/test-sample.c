/* `sample`, and the sources that serve any driver. */
#include "tests/support/process.h"
#include "tests/support/table.h"

#include <glob.h>
#include <gpugauge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HWMON "root/sys/class/drm/card0/device/hwmon/hwmon3/"

static struct table *sample(const char *root, const char *options)
{
    struct process *process = process_run("gpugauge sample --root '%s' %s", root, options);
    CHECK_EXIT(process, 0);
    return table_parse(process->out);
}

static char *snapshot(const char *name)
{
    return test_data_path(test_format("sysfs/%s", name));
}

static void add_card(const char *driver)
{
    test_write("root/sys/class/drm/card0/device/uevent",
               test_format("DRIVER=%s\nPCI_SLOT_NAME=0000:03:00.0\n", driver));
}

/* So that no reader sees half a file. */
static void replace(const char *path, const char *text)
{
    test_write("next", text);
    REQUIRE(rename("next", path) == 0);
}

TEST(hwmon_agrees_with_lact_on_every_snapshot)
{
    static const struct {
        const char *counter;
        const char *lact;
        double tolerance;
    } pairs[] = {
        {"chip_temp_c", "temps/edge/current", 0},
        {"chip_temp_c", "temps/pkg/current", 0},
        {"hotspot_temp_c", "temps/junction/current", 0},
        {"memory_temp_c", "temps/mem/current", 0},
        {"memory_temp_c", "temps/vram/current", 0},
        {"core_voltage_mv", "voltage/gpu", 0},
        {"fan_rpm", "fan/speed_current", 0},
        {"power_limit_w", "power/cap_current", 0},
        {"power_w", "power/average", 0.001},
    };
    const char *file = "[file]\nversion = 1\n[set raw]\n";
    for (size_t i = 0; i < GG_COUNT(pairs); i++)
        file = test_format("%smetrics = m%zu\n", file, i);
    for (size_t i = 0; i < GG_COUNT(pairs); i++)
        file = test_format(
            "%s[metric m%zu]\nformula = hwmon.%s%s\n", file, i, pairs[i].counter,
            strcmp(pairs[i].counter, "power_w") == 0 ? "\nformula = hwmon.package_power_w" : "");
    test_write("raw.ini", file);

    glob_t files;
    size_t compared = 0;
    REQUIRE(glob(test_format("%s/[ai]*/lact-stats.json", test_data_path("sysfs")), 0, NULL,
                 &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        json_t *lact = test_json(test_read(files.gl_pathv[i]));
        *strrchr(files.gl_pathv[i], '/') = '\0';
        struct table *row = sample(files.gl_pathv[i], "--metric-file raw.ini --set raw --count 1");
        for (size_t j = 0; j < GG_COUNT(pairs); j++) {
            /* LACT shows a missing sensor as 0. */
            double expected = json_number_value(test_json_at(lact, pairs[j].lact));
            double actual = table_number(row, 0, test_format("m%zu", j));
            compared += expected != 0;
            CHECK_THAT(expected == 0 || fabs(actual - expected) <= pairs[j].tolerance,
                       "%s: %s is %g, not %g", files.gl_pathv[i], pairs[j].counter, actual,
                       expected);
        }
    }
    globfree(&files);
    CHECK(compared > 80);
}

TEST(what_a_snapshot_cannot_tell_is_empty)
{
    static const char *const cases[][2] = {
        {"amd-rx5500xt", "mem_temp_c"},       /* reads 0 */
        {"amd-strixpoint", "gpu_voltage_mv"}, /* reads 0 */
        {"amd-r7-240", "gpu_power_w"},        /* a label with no reading */
        {"intel-b580", "gpu_power_w"},        /* one instant of an energy counter */
        {"intel-b580", "fan_pct"},            /* 0 while the fan turns */
        {"intel-tigerlake", "gpu_temp_c"},
        {"nvidia-rtx4080", "gpu_load_pct"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *process = process_run("gpugauge sample --root '%s' --count 2 --metrics %s",
                                              snapshot(cases[i][0]), cases[i][1]);
        CHECK_TEXT(process->out, test_format("time_s,%s\n0.1,\n0.2,\n", cases[i][1]));
        CHECK_CONTAINS(process->err, test_format("no %s: ", cases[i][1]));
    }
}

TEST(json_has_numbers_and_null)
{
    struct process *process = process_run("gpugauge sample --root '%s' --count 1 --format json "
                                          "--metrics gpu_temp_c,mem_temp_c,gpu_temp_c",
                                          snapshot("amd-hd7870"));
    CHECK_TEXT(process->out, "{\"time_s\": 0.1, \"gpu_temp_c\": 27, \"mem_temp_c\": null}\n");
}

TEST(a_gpu_that_takes_over_a_card_s_number_is_not_read_in_its_place)
{
    test_write("root/sys/devices/a/uevent", "DRIVER=nouveau\nPCI_SLOT_NAME=0000:01:00.0\n");
    test_write("root/sys/devices/a/hwmon/hwmon0/temp1_input", "41000\n");
    test_write("root/sys/devices/b/hwmon/hwmon0/temp1_input", "77000\n");
    CHECK_EXIT(process_run("cd root/sys && mkdir -p class/drm/card0 bus/pci/devices && "
                           "ln -s ../../../devices/a class/drm/card0/device && "
                           "ln -s ../../../devices/a bus/pci/devices/0000:01:00.0"),
               0);
    struct process *process =
        process_start("exec gpugauge sample --root root --metrics gpu_temp_c");
    wait_for_text(process->out_path, ",41\n");
    CHECK_EXIT(
        process_run("ln -sfn ../../../devices/b root/sys/class/drm/card0/device && cd "
                    "root/sys/devices/a/hwmon/hwmon0 && echo 42000 >new && mv new temp1_input"),
        0);
    wait_for_text(process->out_path, ",42\n");
    CHECK(!strstr(test_read(process->out_path), ",77\n"));
}

TEST(nouveau_and_impossible_readings)
{
    add_card("nouveau");
    test_write(HWMON "temp1_input", "511000\n");
    test_write(HWMON "pwm1", "40\n");
    test_write(HWMON "in0_input", "900\n");
    test_write(HWMON "in0_label", "GPU core\n");
    test_write(HWMON "power1_input", "31500000\n");
    test_write(HWMON "fan1_input", "soon\n");
    struct table *row = sample("root", "--set sensors --metrics gpu_energy_j --count 1");
    CHECK_TEXT(table_text(row, 0, "gpu_temp_c"), "");
    CHECK_TEXT(table_text(row, 0, "fan_rpm"), "");
    CHECK_EQUAL(table_number(row, 0, "fan_pct"), 40);
    CHECK_EQUAL(table_number(row, 0, "gpu_voltage_mv"), 900);
    CHECK_EQUAL(table_number(row, 0, "gpu_power_w"), 31.5);
    CHECK_EQUAL(table_number(row, 0, "gpu_energy_j"), 3.15);
}

static int compare_numbers(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

TEST(energy_becomes_power_and_a_card_meter_at_zero_is_passed_over)
{
    enum {
        ROWS = 9
    };
    add_card("xe");
    test_write(HWMON "energy1_label", "card\n");
    test_write(HWMON "energy1_input", "0\n");
    test_write(HWMON "energy2_label", "pkg\n");
    test_write(HWMON "energy2_input", "1\n");
    test_write("rows.csv", "");
    struct process *process = process_start("gpugauge sample --root root --metrics gpu_power_w "
                                            "--interval 200ms --count %d >rows.csv; touch done",
                                            ROWS);
    /* 50 W is a microjoule in 20 ns. */
    for (int i = 0; i < 30000 && access("done", F_OK) != 0; i++, test_sleep_ms(2))
        replace(HWMON "energy2_input",
                test_format("%llu\n", (unsigned long long)gpugauge_now_ns() / 20));
    CHECK_EXIT(process_wait(process), 0);
    struct table *rows = table_read("rows.csv");
    double watts[ROWS];
    size_t count = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        watts[count] = table_number(rows, i, "gpu_power_w");
        count += isnan(watts[count]) ? 0 : 1;
    }
    REQUIRE(count > 0);
    qsort(watts, count, sizeof *watts, compare_numbers);
    CHECK_NEAR(watts[count / 2], 50, 10);
}

TEST(a_board_s_clocks_temperature_and_memory)
{
    test_write("root/sys/class/drm/card0/device/uevent", "DRIVER=panfrost\n");
    test_write("root/sys/class/drm/card0/device/devfreq/fb0000.gpu/cur_freq", "800000000\n");
    test_write("root/sys/devices/system/cpu/cpufreq/policy0/scaling_cur_freq", "1800000\n");
    test_write("root/sys/devices/system/cpu/cpufreq/policy4/scaling_cur_freq", "2400000\n");
    test_write("root/sys/class/hwmon/hwmon0/name", "nvme\n");
    test_write("root/sys/class/hwmon/hwmon0/temp1_input", "30000\n");
    static const char *const files[][2] = {{"name", "k10temp"},
                                           {"temp1_label", "Tctl"},
                                           {"temp1_input", "81000"},
                                           {"temp2_label", "Tdie"},
                                           {"temp2_input", "61000"}};
    for (size_t i = 0; i < GG_COUNT(files); i++)
        test_write(test_format("root/sys/class/hwmon/hwmon1/%s", files[i][0]), files[i][1]);
    test_write("root/proc/meminfo", "MemTotal: 4096 kB\nMemAvailable: 1024 kB\n");
    struct process *process =
        process_run("gpugauge sample --root root --count 1 --metrics "
                    "gpu_clock_mhz,cpu_clock_mhz,cpu_temp_c,ram_used_mib,swap_used_mib");
    CHECK_CONTAINS(process->out, "\n0.1,800,2400,61,3,\n");
}

TEST(a_live_process_s_cpu_time_and_memory)
{
    enum {
        MIB = 1 << 20,
        HELD_MIB = 64
    };
    memset(test_allocate((size_t)HELD_MIB * MIB), 1, (size_t)HELD_MIB * MIB);
    struct process *process = process_start(
        "gpugauge sample --pid %d --count 1 --interval 600ms --metrics game_cpu_cores,"
        "game_ram_mib,game_threads,cpu_load_pct,cpu_busiest_pct; touch done",
        getpid());
    for (uint64_t limit_ns = gpugauge_now_ns() + 60 * GG_SECOND;
         gpugauge_now_ns() < limit_ns && access("done", F_OK) != 0;)
        continue;
    struct table *row = table_parse(process_wait(process)->out);
    double cores = table_number(row, 0, "game_cpu_cores");
    CHECK(cores > 0.01 && cores < 1.1);
    CHECK(table_number(row, 0, "game_ram_mib") > HELD_MIB);
    CHECK(table_number(row, 0, "game_ram_mib") < 8 * HELD_MIB);
    CHECK_EQUAL(table_number(row, 0, "game_threads"), 1);
    CHECK(table_number(row, 0, "cpu_load_pct") > 0);
    CHECK(table_number(row, 0, "cpu_busiest_pct") > 25);
}

TEST(rows_keep_to_a_short_interval_and_an_interruption_ends_them_whole)
{
    struct process *process = process_start("exec gpugauge sample --interval 5ms");
    wait_for_text(process->out_path, "\n0.2,");
    process_signal(process, SIGTERM);
    CHECK_EXIT(process_wait(process), 0);
    CHECK_EQUAL(table_number(table_parse(process->out), 39, "time_s"), 0.2);
}

TEST(every_stop_signal_ends_it_cleanly_unless_it_was_ignored_at_the_start)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < GG_COUNT(signals); i++) {
        struct process *process = process_start("exec gpugauge sample --interval 1h");
        wait_for_text(process->out_path, "\n");
        process_signal(process, signals[i]);
        CHECK_EXIT(process_wait(process), 0);
    }
    struct process *process = process_start("trap '' HUP; exec gpugauge sample --count 10");
    wait_for_text(process->out_path, "\n");
    process_signal(process, SIGHUP);
    CHECK_EXIT(process_wait(process), 0);
    CHECK_CONTAINS(process->out, "\n1,");
}

TEST(a_script_can_interrupt_it_in_the_background)
{
    /* A shell without job control ignores SIGINT like this for a command that ends in &. */
    struct process *process = process_start("trap '' INT; exec gpugauge sample --interval 1h");
    wait_for_text(process->out_path, "\n");
    process_signal(process, SIGINT);
    CHECK_EXIT(process_wait(process), 0);
}

TEST(it_can_be_stopped_while_a_metric_file_blocks)
{
    CHECK_EXIT(process_run("mkfifo pipe; timeout -k 5 0.3 gpugauge sample --metric-file pipe"),
               124);
}

TEST(a_closed_pipe_ends_it_silently)
{
    struct process *process = process_run("gpugauge sample --metrics ram_total_mib | head -1");
    CHECK_TEXT(process->out, "time_s,ram_total_mib\n");
    CHECK(!strstr(process->err, "cannot write"));
}

TEST(wrong_options_say_what_is_wanted)
{
    static const struct {
        const char *options;
        int status;
        const char *message;
    } cases[] = {
        {"--interval 100", 2, "with its unit"},
        {"--interval 0ms", 2, "from 1ms"},
        {"--count 0", 2, "--count wants a number"},
        {"--count -1", 2, "--count wants a number"},
        {"--format xml", 2, "csv or json"},
        {"--metrics ,", 2, "names of metrics"},
        {"extra", 2, "unexpected 'extra'"},
        {"--metrics gpu_tmp_c", 1, "gpu_temp_c"},
        {"--set nothing", 1, "nothing"},
        {"--gpu card9", 1, "no GPU is called 'card9'"},
        {"--count 1 >/dev/full", 1, "cannot write to standard output"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *process = process_run("gpugauge sample %s", cases[i].options);
        CHECK_EXIT(process, cases[i].status);
        CHECK_CONTAINS(process->err, cases[i].message);
    }
}

/* `probe` on snapshots of real machines, and on made-up ones. */
#include "tests/support/fake-kernel.h"
#include "tests/support/fake-nvml.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define UNSUPPORTED "instrumentation is unsupported: "

static json_t *probe(const char *root)
{
    struct process *process = process_run("gpugauge probe --json --root '%s'", root);
    CHECK_EXIT(process, 0);
    return test_json(process->out);
}

static const char *text_at(json_t *report, const char *path)
{
    const char *text = json_string_value(test_json_at(report, path));
    return text ? text : "(none)";
}

static void add_card(const char *card, const char *driver, const char *ids, const char *address)
{
    test_write(test_format("root/sys/class/drm/%s/device/uevent", card),
               test_format("DRIVER=%s\nPCI_ID=%s\nPCI_SLOT_NAME=%s\n", driver, ids, address));
}

static void check_metrics_explain_themselves(json_t *metrics)
{
    const char *name;
    json_t *metric;
    CHECK(json_object_size(metrics) > 40);
    json_object_foreach (metrics, name, metric) {
        bool available = json_is_true(json_object_get(metric, "available"));
        CHECK_THAT(available ? json_is_string(json_object_get(metric, "verified"))
                             : json_string_length(json_object_get(metric, "reason")) > 10,
                   "%s says how it is verified, or why it is missing", name);
    }
}

/* Returns what `probe` prints by default, which must fit 40 lines of 100 columns. */
static char *summary(const char *options)
{
    struct process *process = process_run("gpugauge probe %s", options);
    CHECK_EXIT(process, 0);
    size_t lines = 0;
    for (const char *line = process->out; *line; line += strcspn(line, "\n") + 1)
        lines += 1 + (GG_MAX(strcspn(line, "\n"), 1) - 1) / 100;
    CHECK_THAT(lines <= 40, "%zu lines:\n%s", lines, process->out);
    return process->out;
}

/* The part of a summary from `title` to the next empty line, or "". */
static char *section(const char *text, const char *title)
{
    const char *start = strstr(text, test_format("\n%s", title));
    const char *end = start ? strstr(start, "\n\n") : NULL;
    return test_format("%.*s", end ? (int)(end - start) : INT_MAX, start ? start : "");
}

TEST(every_snapshot_has_one_gpu_and_a_reason_for_all_that_is_missing)
{
    glob_t trees;
    REQUIRE(glob(test_format("%s/*", test_data_path("sysfs")), 0, NULL, &trees) == 0);
    for (size_t i = 0; i < trees.gl_pathc; i++) {
        json_t *report = probe(trees.gl_pathv[i]);
        CHECK_EQUAL(json_array_size(test_json_at(report, "gpus")), 1);
        check_metrics_explain_themselves(test_json_at(report, "gpus/0/metrics"));
        /* Nothing of the machine that runs the test may show. */
        CHECK(json_is_null(test_json_at(report, "system/cpu")));
        CHECK(json_is_false(test_json_at(report, "gpus/0/metrics/cpu_load_pct/available")));

        const char *text = summary(test_format("--root '%s'", trees.gl_pathv[i]));
        CHECK_CONTAINS(text, test_format("GPU %s: ", text_at(report, "gpus/0/id")));
        static const char *const own_sets[][2] = {{"amdgpu radeon", " amd-"},
                                                  {"amdgpu radeon", " radv-"},
                                                  {"i915 xe", " intel-"},
                                                  {"nvidia", " nvidia-"}};
        for (size_t j = 0; j < GG_COUNT(own_sets); j++)
            CHECK_THAT(strstr(own_sets[j][0], text_at(report, "gpus/0/driver")) ||
                           !strstr(section(text, "Sets to try"), own_sets[j][1]),
                       "another vendor's set in:\n%s", text);
    }
    globfree(&trees);
}

TEST(a_real_card_is_described)
{
    json_t *gpu = test_json_at(probe(test_data_path("sysfs/nvidia-rtx4080")), "gpus/0");
    CHECK_TEXT(text_at(gpu, "id"), "0000:09:00.0");
    CHECK_TEXT(text_at(gpu, "driver"), "nvidia");
    CHECK_TEXT(text_at(gpu, "pci_id"), "10de:2704");
    CHECK_CONTAINS(text_at(gpu, "name"), "NVIDIA");
    CHECK_CONTAINS(text_at(gpu, "pcie_link"), " GT/s x");
}

TEST(this_machine_is_described)
{
    struct process *process = process_run("gpugauge probe --json");
    CHECK_EXIT(process, 0);
    json_t *system = test_json_at(test_json(process->out), "system");
    CHECK_TEXT(test_format("%s\n", text_at(system, "kernel")), process_run("uname -r")->out);
    CHECK(json_integer_value(json_object_get(system, "cpu_threads")) >= 1);
    CHECK(json_integer_value(json_object_get(system, "memory_mib")) >= 64);
}

static void check_unsupported(const char *path, const char *cause)
{
    CHECK_CONTAINS(text_at(probe("root"), path), test_format(UNSUPPORTED "%s", cause));
    const char *text = summary("--root root");
    CHECK_CONTAINS(text, test_format(UNSUPPORTED "%s", cause));
    CHECK_CONTAINS(text, "still works: frame times, GPU timestamps");
}

TEST(no_gpu)
{
    test_write("root/sys/class/drm/card0/device/uevent", "DRIVER=simple-framebuffer\n");
    check_unsupported("unsupported", "no GPU was found");
}

TEST(an_unknown_vendor)
{
    add_card("card0", "mystery", "ABCD:0001", "0000:01:00.0");
    check_unsupported("gpus/0/unsupported", "unknown vendor");
}

TEST(a_display_device_with_no_driver)
{
    test_write("root/sys/bus/pci/devices/0000:01:00.0/uevent",
               "PCI_CLASS=30000\nPCI_ID=10DE:2704\n");
    test_write("root/sys/bus/pci/devices/0000:02:00.0/class", "0x020000\n");
    check_unsupported("gpus/0/unsupported", "no kernel driver is bound");
    CHECK_EQUAL(json_array_size(test_json_at(probe("root"), "gpus")), 1);
}

TEST(radvs_counters_are_promised_only_on_chips_that_have_them)
{
    static const char *const cases[][3] = {
        {"amdgpu", "1002:73BF", "needs_game"},  {"amdgpu", "1002:163F", "needs_game"},
        {"amdgpu", "1002:744C", "needs_game"},  {"amdgpu", "1002:67DF", "unsupported"},
        {"amdgpu", "1002:731F", "unsupported"}, {"amdgpu", "1002:7550", "unsupported"},
        {"radeon", "1002:6818", "unsupported"}, {"i915", "8086:9A49", "unsupported"},
        {"nvidia", "10DE:2704", "unsupported"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        add_card("card0", cases[i][0], cases[i][1], "0000:01:00.0");
        json_t *metrics = test_json_at(probe("root"), "gpus/0/metrics");
        CHECK_TEXT(text_at(metrics, "valu_busy_pct/status"), cases[i][2]);
        CHECK_TEXT(text_at(metrics, "frame_vram_written_mib/status"), "unsupported");
        CHECK_TEXT(text_at(metrics, "waves/status"), cases[i][2]);
        CHECK_EQUAL(strstr(section(summary("--root root"), "Sets to try"), "radv-shaders") != NULL,
                    strcmp(cases[i][2], "needs_game") == 0);
        CHECK_TEXT(text_at(metrics, "vertices/status"), "needs_game");
    }
}

TEST(a_sleeping_gpu)
{
    add_card("card0", "amdgpu", "1002:73FF", "0000:03:00.0");
    test_write("root/sys/class/drm/card0/device/power/runtime_status", "suspended\n");
    test_write("root/sys/class/drm/card0/device/hwmon/hwmon0/temp1_input", "40000\n");
    check_unsupported("gpus/0/unsupported", "the GPU is asleep");
    CHECK_TEXT(text_at(probe("root"), "gpus/0/metrics/gpu_temp_c/status"), "asleep");
}

TEST(the_boot_display_comes_first_and_connectors_are_no_gpus)
{
    add_card("card0", "amdgpu", "1002:73FF", "0000:03:00.0");
    add_card("card1", "i915", "8086:9A49", "0000:05:00.0");
    add_card("card1-DP-1", "i915", "8086:9A49", "0000:06:00.0");
    test_write("root/sys/class/drm/card1/device/boot_vga", "1\n");
    json_t *report = probe("root");
    CHECK_EQUAL(json_array_size(test_json_at(report, "gpus")), 2);
    CHECK_TEXT(text_at(report, "gpus/0/driver"), "i915");
}

TEST(the_link_of_a_card_with_a_switch_is_the_one_to_its_slot)
{
    static const char *const links[][3] = {{"0x1022", "16.0 GT/s PCIe", "16"},
                                           {"0x8086", "8.0 GT/s PCIe", "4"},
                                           {"0x8086", "2.5 GT/s PCIe", "1"},
                                           {"0x8086", "2.5 GT/s PCIe", "1"}};
    const char *folder = "devices";
    for (size_t i = 0; i < GG_COUNT(links); i++) {
        folder = test_format("%s/port", folder);
        test_write(test_format("root/sys/%s/vendor", folder), links[i][0]);
        test_write(test_format("root/sys/%s/current_link_speed", folder), links[i][1]);
        test_write(test_format("root/sys/%s/current_link_width", folder), links[i][2]);
    }
    test_write("root/sys/class/drm/card0/dev", "");
    REQUIRE(symlink(test_format("../../../%s", folder), "root/sys/class/drm/card0/device") == 0);
    add_card("card0", "xe", "8086:E20B", "0000:03:00.0");
    CHECK_TEXT(text_at(probe("root"), "gpus/0/pcie_link"), "8 GT/s x4");
    CHECK_CONTAINS(
        process_run("gpugauge sample --root root --count 1 --metrics pcie_speed_gt_s,pcie_lanes")
            ->out,
        ",8,4\n");
}

TEST(text_that_is_not_utf8_stays_json)
{
    test_write("root/proc/cpuinfo", "model name\t: Caf\xe9 \"X\"\n");
    CHECK_TEXT(text_at(probe("root"), "system/cpu"), "Caf\xef\xbf\xbd \"X\"");
}

TEST(a_wrong_root_is_an_error)
{
    struct process *process = process_run("gpugauge probe --root nowhere");
    CHECK_EXIT(process, 1);
    CHECK_CONTAINS(process->err, "cannot read nowhere");
    process = process_run("gpugauge probe --root .");
    CHECK_EXIT(process, 1);
    CHECK_CONTAINS(process->err, "has no folder sys");
}

TEST(a_sandbox_that_counts_no_cpu_time_is_promised_no_load)
{
    test_write("root/proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0  0 0 0 0 0 0 0 0 0 0\n");
    json_t *metrics = test_json_at(probe("root"), "metrics");
    CHECK_CONTAINS(text_at(metrics, "cpu_load_pct/reason"), "counts no CPU time");
    CHECK_TEXT(text_at(metrics, "cpu_temp_c/fix"), "(none)");
}

TEST(a_name_has_its_vendor_once)
{
    add_card("card0", "amdgpu", "1002:163F", "0000:04:00.0");
    const char *name = text_at(probe("root"), "gpus/0/name");
    CHECK_THAT(strncmp(name, "AMD ", 4) == 0 && !strstr(name, "AMD AMD"), "it is %s", name);
}

TEST(the_summary_of_an_amd_gpu_has_its_own_metrics_and_sets)
{
    fake_kernel_start();
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, NULL);
    const char *text = summary("");
    CHECK_CONTAINS(section(text, "Works ("), "gpu_load_pct");
    CHECK_CONTAINS(section(text, "Works ("), "real captures");
    CHECK_CONTAINS(section(text, "Sets to try"), "amd-power");
    CHECK(!strstr(text, "intel") && !strstr(text, "nvidia"));
    const char *all = process_run("gpugauge probe --all")->out;
    CHECK_CONTAINS(all, "eu_active_pct");
    CHECK_CONTAINS(all, "nvidia_pstate");
}

TEST(the_summary_of_an_intel_gpu_has_the_step_as_a_command)
{
    fake_kernel_start();
    fake_gpu_plug("xe", "0000:00:02.0", 0x8086, 0x9a49, "paranoid=1");
    const char *text = summary("");
    CHECK_CONTAINS(section(text, "One step"), "\n  sudo sysctl dev.xe.observation_paranoid=0\n");
    CHECK_CONTAINS(section(text, "After a step"), "intel-render");
    CHECK(!strstr(text, "amd") && !strstr(text, "radv") && !strstr(text, "nvidia"));
    CHECK_CONTAINS(text, "`gpugauge metrics import`");
    test_write("own.ini", "[file]\nversion = 1\n[set oa-render-basic]\nmetrics = fps\n");
    CHECK(!strstr(summary("--metric-file own.ini"), "`gpugauge metrics import`"));
}

TEST(the_summary_of_an_nvidia_gpu_fits_with_and_without_nvml)
{
    fake_nvml_start("new", "gpm=1");
    const char *text = summary("");
    CHECK_CONTAINS(section(text, "Sets to try"), "nvidia-counters");
    CHECK(!strstr(text, "amd") && !strstr(text, "radv") && !strstr(text, "intel"));
    fake_nvml_set("fail:nvmlInit_v2=18");
    CHECK_CONTAINS(section(summary(""), "One step"), "reboot");
}

TEST(a_geforce_without_cupti_is_offered_its_counters_only_after_the_step)
{
    fake_nvml_start("new", "");
    test_setenv("GPUGAUGE_CUPTI", "/no/libcupti.so");
    CHECK_CONTAINS(section(summary(""), "After a step"), "nvidia-counters");
}

TEST(the_step_to_the_load_on_xe_is_the_one_that_remains)
{
    fake_kernel_start();
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, 0xe20b, "paranoid=1");
    CHECK_CONTAINS(summary(""), "  sudo sysctl kernel.perf_event_paranoid=0\n    gpu_load_pct");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1 --metrics gpu_load_pct")->err,
                   "fix: sudo sysctl kernel.perf_event_paranoid=0");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1")->err, "fix: use --metrics");
}

TEST(long_steps_do_not_hide_the_sensors_that_work)
{
    fake_kernel_start();
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, 0xe20b, "paranoid=1");
    const char *works = section(summary(""), "Works (");
    CHECK_CONTAINS(works, "gpu_temp_c");
    CHECK_CONTAINS(works, "gpu_power_w");
}

static size_t count_in_title(const char *options, const char *title)
{
    const char *text = strchr(section(summary(options), title), '(');
    REQUIRE(text);
    return strtoul(text + 1, NULL, 10);
}

TEST(a_metric_is_counted_by_its_sources_and_thousands_still_fit)
{
    add_card("card0", "amdgpu", "1002:73BF", "0000:03:00.0");
    size_t lacking = count_in_title("--root root", "Lacks");
    FILE *file = fopen("many.ini", "we");
    REQUIRE(file);
    fputs("[file]\nversion = 1\n", file);
    for (int i = 0; i < 1000; i++)
        fprintf(file,
                "[metric nvidia_%d]\nformula = amd.fan_rpm\n[set s%d]\nmetrics = fps\n"
                "[metric amd_%d]\nformula = nvidia_pstate + amd.fan_rpm\n",
                i, i, i);
    fclose(file);
    CHECK_EQUAL(count_in_title("--root root --metric-file many.ini", "Lacks"), lacking + 1000);
}

TEST(other_gpus_get_a_line_each_and_can_be_chosen)
{
    add_card("card0", "i915", "8086:9A49", "0000:00:02.0");
    add_card("card1", "amdgpu", "1002:73FF", "0000:03:00.0");
    const char *text = process_run("gpugauge probe --root root")->out;
    CHECK_CONTAINS(text, "GPU 0000:00:02.0: ");
    CHECK_CONTAINS(text, "gpugauge probe --gpu 0000:03:00.0");
    CHECK_CONTAINS(text, "\n\nAlso here: AMD ");
    CHECK(!strstr(text, "radv"));
    CHECK_CONTAINS(summary("--root root --gpu card1"), "radv-shaders");
    CHECK_CONTAINS(process_run("gpugauge probe --root root --all")->out, "GPU 0000:03:00.0: ");
    CHECK(!strstr(process_run("gpugauge probe --root root --all --gpu card0")->out, "03:00.0"));
    json_t *report = test_json(process_run("gpugauge probe --root root --json --gpu card1")->out);
    CHECK_TEXT(text_at(report, "gpus/0/driver"), "amdgpu");
    CHECK_EXIT(process_run("gpugauge probe --root root --gpu card7"), 1);
}

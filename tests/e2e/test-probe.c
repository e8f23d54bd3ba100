/* `probe` on snapshots of real machines, and on made-up ones. */
#include "tests/support/process.h"

#include <glob.h>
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

        struct process *text = process_run("gpugauge probe --root '%s'", trees.gl_pathv[i]);
        CHECK_CONTAINS(text->out, test_format("GPU %s: ", text_at(report, "gpus/0/id")));
        CHECK(strlen(text->out) < 8000);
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
    struct process *text = process_run("gpugauge probe --root root");
    CHECK_CONTAINS(text->out, test_format(UNSUPPORTED "%s", cause));
    CHECK_CONTAINS(text->out, "still works: frame times, GPU timestamps");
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

TEST(radvs_counters_are_promised_on_amdgpu_alone)
{
    static const char *const cases[][3] = {
        {"amdgpu", "1002:73BF", "needs_game"},
        {"radeon", "1002:6818", "unsupported"},
        {"i915", "8086:9A49", "unsupported"},
        {"nvidia", "10DE:2704", "unsupported"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        add_card("card0", cases[i][0], cases[i][1], "0000:01:00.0");
        json_t *metrics = test_json_at(probe("root"), "gpus/0/metrics");
        CHECK_TEXT(text_at(metrics, "valu_busy_pct/status"), cases[i][2]);
        CHECK_TEXT(text_at(metrics, "clocks_pinned/status"), cases[i][2]);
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

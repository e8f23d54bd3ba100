/* `selftest` on lavapipe, and without Vulkan. */
#include "tests/support/display.h"
#include "tests/support/fake-cupti.h"
#include "tests/support/fake-kernel.h"

TIMED_TEST(it_passes_on_lavapipe_under_validation_with_no_display)
{
    display_start();
    display_validate_vulkan();
    fake_nvml_start("none", "");
    /* The validation layer leaks. The tests on fakes run without it, and look for leaks. */
    struct process *process =
        process_run("env -u DISPLAY LSAN_OPTIONS=detect_leaks=0 gpugauge selftest");
    CHECK_EXIT(process, 0);
    CHECK_VALID(process);
    CHECK_CONTAINS(process->out, "Load: llvmpipe");
    CHECK_CONTAINS(process->out, "pass gpu_timestamps_pct");
    CHECK_CONTAINS(process->out, "agrees with the process's own clock");
    CHECK_CONTAINS(process->out, "Cost of each source");
    CHECK_CONTAINS(process->out, "Result: pass");
}

TEST(without_a_load_nothing_that_needs_one_passes)
{
    fake_nvml_start("new", "");
    test_setenv("VK_ICD_FILENAMES", "none.json");
    test_setenv("VK_DRIVER_FILES", "none.json");
    struct process *process = process_run("gpugauge selftest --json");
    CHECK_EXIT(process, 3);
    static const char *const expected[][2] = {
        {"result", "incomplete"},
        {"gpus/0/metrics/gpu_timestamps_pct/detail", "Vulkan"},
        {"gpus/0/metrics/gpu_load_pct/result", "unsupported"},
        {"gpus/0/metrics/gpu_temp_c/result", "pass"},
    };
    json_t *report = test_json(process->out);
    for (size_t i = 0; i < GG_COUNT(expected); i++)
        CHECK_CONTAINS(json_string_value(test_json_at(report, expected[i][0])), expected[i][1]);
}

TEST(a_source_that_is_backed_off_is_not_judged_by_its_old_reading)
{
    display_start();
    fake_nvml_start("new", "delay:nvmlDeviceGetUtilizationRates=90");
    /* The fake kernel has no driver of NVIDIA's, so lavapipe borrows another's render node. */
    fake_gpu_render_vulkan(fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, NULL));
    test_setenv("FAKE_VULKAN_GPU", "0 10de 2330 " FAKE_NVML_ADDRESS);
    struct process *process = process_run("gpugauge selftest --json --gpu " FAKE_NVML_ADDRESS);
    json_t *load = test_json_at(test_json(process->out), "gpus/0/metrics/gpu_load_pct");
    CHECK_TEXT(json_string_value(json_object_get(load, "result")), "unsupported");
    CHECK_CONTAINS(json_string_value(json_object_get(load, "detail")), "too slow to check");
}

TEST(a_device_that_is_lost_during_setup_fails)
{
    display_start();
    fake_cupti_start("fail:vkQueueSubmit=-4", "");
    fake_cupti_follow_vulkan();
    /* A lost device's objects are left to the kernel. */
    struct process *process =
        process_run("LSAN_OPTIONS=detect_leaks=0 gpugauge selftest --gpu " FAKE_NVML_ADDRESS);
    CHECK_EXIT(process, 1);
    CHECK_CONTAINS(process->out, "FAIL gpu_timestamps_pct");
    CHECK_CONTAINS(process->out, "vkQueueSubmit failed with VkResult -4");
}

TEST(a_clock_may_pass_the_advertised_one_but_not_double_it)
{
    fake_nvml_start("new", "");
    test_setenv("VK_ICD_FILENAMES", "none.json");
    test_setenv("VK_DRIVER_FILES", "none.json");
    struct process *runs[2];
    for (int i = 0; i < 2; i++) {
        test_write(test_format("%d.ini", i),
                   test_format("[metric gpu_clock_max_mhz]\nformula = %d\n", i ? 1200 : 1600));
        runs[i] = process_start("gpugauge selftest --metric-file %d.ini", i);
    }
    CHECK_CONTAINS(process_wait(runs[0])->out, "pass gpu_clock_mhz");
    CHECK_CONTAINS(process_wait(runs[1])->out, "FAIL gpu_clock_mhz");
}

TEST(the_tool_does_not_link_to_vulkan)
{
    struct process *process = process_run("objdump -p '%s'", test_build_path("bin/gpugauge"));
    CHECK_CONTAINS(process->out, "libc.so");
    CHECK(!strstr(process->out, "libvulkan"));
}

/* `selftest` on lavapipe, and without Vulkan. */
#include "tests/support/display.h"
#include "tests/support/fake-nvml.h"

TEST(it_passes_on_lavapipe_under_validation_with_no_display)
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

TEST(the_tool_does_not_link_to_vulkan)
{
    struct process *process = process_run("objdump -p '%s'", test_build_path("bin/gpugauge"));
    CHECK_CONTAINS(process->out, "libc.so");
    CHECK(!strstr(process->out, "libvulkan"));
}

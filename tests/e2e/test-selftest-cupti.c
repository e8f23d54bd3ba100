/* `selftest` on lavapipe, whose work a fake CUPTI counts. */
#include "tests/support/display.h"
#include "tests/support/fake-cupti.h"

static json_t *run_selftest(const char *settings)
{
    display_start();
    fake_cupti_start(settings, "");
    fake_cupti_follow_vulkan();
    struct process *process = process_run("gpugauge selftest --json --gpu " FAKE_NVML_ADDRESS);
    return test_json_at(test_json(process->out), "gpus/0/metrics");
}

static void check_result(json_t *metrics, const char *name, const char *result, const char *detail)
{
    json_t *metric = json_object_get(metrics, name);
    REQUIRE(metric);
    CHECK_TEXT(json_string_value(json_object_get(metric, "result")), result);
    CHECK_CONTAINS(json_string_value(json_object_get(metric, "detail")), detail);
}

TIMED_TEST(counters_that_follow_another_process_pass)
{
    json_t *metrics = run_selftest("");
    check_result(metrics, "cupti_sees_other_programs", "pass", "rise while another process draws");
    check_result(metrics, "cupti_sample_times", "pass", "within 2 ms");
    check_result(metrics, "sm_busy_pct", "pass", "rises under load");
    const char *name;
    json_t *metric;
    json_object_foreach (metrics, name, metric) {
        const char *source = json_string_value(json_object_get(metric, "source"));
        if (source && strcmp(source, "cupti") == 0)
            CHECK_THAT(strcmp(json_string_value(json_object_get(metric, "result")), "fail") != 0,
                       "%s: %s", name, json_string_value(json_object_get(metric, "detail")));
    }
}

TEST(counters_that_miss_graphics_work_fail)
{
    json_t *metrics = run_selftest("blind=graphics");
    check_result(metrics, "cupti_sees_other_programs", "fail", "no value");
    check_result(metrics, "cupti_sample_times", "fail", "no burst was seen");
}

TIMED_TEST(samples_with_wrong_times_fail)
{
    json_t *metrics = run_selftest("skew_ms=25");
    check_result(metrics, "cupti_sees_other_programs", "pass", "rise");
    check_result(metrics, "cupti_sample_times", "fail", "within 2 ms");
}

TEST(the_bursts_are_valid_vulkan)
{
    display_start();
    display_validate_vulkan();
    fake_nvml_start("none", "");
    struct process *process =
        process_run("LSAN_OPTIONS=detect_leaks=0 gpugauge selftest --draw-bursts");
    CHECK_EXIT(process, 0);
    CHECK_VALID(process);
    CHECK_CONTAINS(process->out, "\n");
}

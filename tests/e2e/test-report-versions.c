/* The columns that log version 2 adds, and comparisons with logs of version 1. */
#include "tests/support/browser.h"
#include "tests/support/frame-log.h"

#include <math.h>

#define FRAMES 200
#define MARKUP "<img src=x>"

static void describe(const char *path, const char *members)
{
    test_write(test_format("%s.json", path),
               test_format("{\"format\": \"gpugauge-log\", %s}", members));
}

/* Every other frame is CPU-limited: by "main" in 60 of those, and by `thread` in 40. Frames 50 and
 * 51 are slow, and have `flags`. */
static void write_version_2(const char *path, const char *thread, const char *flags)
{
    char *text = "frame,frame_ms,cpu_busy_ms,limit,cpu_thread,flags\n";
    for (int i = 0; i < FRAMES + 2; i++) {
        if (i == 50 || i == 51)
            text = test_format("%s%d,500,490,cpu,slow,%s\n", text, i, flags);
        else if (i % 2)
            text = test_format("%s%d,10,2,gpu,idle,none\n", text, i);
        else
            text = test_format("%s%d,10,9,cpu,%s,none\n", text, i, i < 122 ? "main" : thread);
    }
    test_write(path, text);
}

static void write_version_1(const char *path)
{
    char *text = "frame,frame_ms,cpu_busy_ms,limit\n";
    for (int i = 0; i < FRAMES; i++)
        text = test_format("%s%d,10,9.5,cpu\n", text, i);
    test_write(path, text);
}

TEST(frames_that_we_slowed_are_in_no_figure)
{
    static const char *const flags[] = {"capture", "hud_setup", "frame_generation+capture+new"};
    for (size_t i = 0; i < GG_COUNT(flags); i++) {
        write_version_2("run.csv", "worker", flags[i]);
        json_t *run = test_json_at(report_json("run.csv"), "runs/0");
        CHECK_EQUAL(report_number(run, "frames"), FRAMES + 2);
        CHECK_EQUAL(report_number(run, "slowed_frames"), 2);
        CHECK_EQUAL(report_number(run, "avg_fps"), 100);
        CHECK_EQUAL(report_number(run, "low_1pct_fps"), 100);
        CHECK_EQUAL(report_number(run, "p99_9_ms"), 10);
        CHECK_EQUAL(report_number(run, "stutters"), 0);
        CHECK_EQUAL(report_number(run, "worst_frames/0/frame_ms"), 10);
    }
    const char *judge = "gpugauge report --fail-if 'max_ms > 20 || cpu_busy_ms.max > 20' run.csv";
    const struct process *process = process_run("%s", judge);
    CHECK_EXIT(process, 0);
    CHECK_CONTAINS(process->out, "2 frames that gpugauge slowed");

    write_version_2("run.csv", "worker", "frame_generation+captured");
    CHECK_EXIT(process_run("%s", judge), 3);
    CHECK_EQUAL(report_number(report_json("run.csv"), "runs/0/stutters"), 2);
}

TEST(threads_are_ranked_by_their_share_of_cpu_limited_frames)
{
    static const char *const names[][3] = {
        {"dxvk-cs", "dxvk-cs", "dxvk-cs"},
        {"\"a,\"\"b\"\"\"", "a,\"b\"", "a,\"b\""},
        {"'=1+1", "=1+1", "=1+1"},
        {"''quoted", "'quoted", "'quoted"},
        {"007", "007", "007"},
        {"null", "null", "null"},
        {"a\033[2J\x9b", "a\033[2J\xef\xbf\xbd", "a?[2J\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        write_version_2("run.csv", names[i][0], "capture");
        json_t *threads = test_json_at(report_json("run.csv"), "runs/0/cpu_threads");
        CHECK_EQUAL(json_array_size(threads), 2);
        CHECK_EQUAL(report_number(threads, "0/share_pct"), 60);
        CHECK_TEXT(report_text(threads, "1/name"), names[i][1]);
        CHECK_CONTAINS(process_run("gpugauge report run.csv")->out,
                       test_format("main 60.0%%, %s 40.0%% of CPU-limited frames", names[i][2]));
    }
}

static void check_cpu_time_is_not_compared(const char *logs, const char *why)
{
    json_t *runs = test_json_at(report_json(logs), "runs");
    json_t *run = json_array_get(runs, json_array_size(runs) - 1);
    CHECK(json_is_null(test_json_at(run, "changes/cpu_limited_pct/difference")));
    CHECK(json_is_null(test_json_at(run, "changes/gpu_limited_pct/baseline")));
    CHECK(!isnan(report_number(run, "changes/avg_fps/difference")));
    const struct process *text = process_run("gpugauge report %s", logs);
    CHECK_CONTAINS(text->err, why);
    CHECK_CONTAINS(text->out, "CPU-limited         %    not compared");
    CHECK_CONTAINS(text->out, "cpu_busy_ms              not compared");
    static const char *const budgets[] = {
        "cpu_busy_ms.mean > 99 * baseline.cpu_busy_ms.mean",
        "avg_fps < 1 || waiting_pct > baseline.waiting_pct + 100"};
    for (size_t i = 0; i < GG_COUNT(budgets); i++) {
        const struct process *judged =
            process_run("gpugauge report --fail-if '%s' %s", budgets[i], logs);
        CHECK_EXIT(judged, 1);
        CHECK_CONTAINS(judged->err, "budget unknown");
    }
}

TEST(gpu_times_of_the_two_log_versions_are_not_compared)
{
    test_write("old.csv", "frame,time_s,frame_ms,cpu_busy_ms,gpu_busy_ms,gpu_span_ms,limit\n"
                          "1,0.01,10,1,9,9,gpu\n2,0.02,10,1,9,9,gpu\n");
    test_write("new.csv",
               "frame,time_s,frame_ms,cpu_busy_ms,gpu_busy_ms,gpu_span_ms,limit,cpu_thread,flags\n"
               "1,0.01,10,1,8,8,wait,main,none\n2,0.02,10,1,8,8,wait,main,none\n");
    const char *budget = "gpugauge report --fail-if 'gpu_busy_ms.mean > baseline.gpu_busy_ms.mean'";
    CHECK_EXIT(process_run("%s new.csv new.csv", budget), 0);
    const struct process *mixed = process_run("%s old.csv new.csv", budget);
    CHECK_EXIT(mixed, 1);
    CHECK_CONTAINS(mixed->err, "GPU times are not compared");
}

TEST(cpu_times_of_different_meanings_are_never_compared)
{
    write_version_1("old.csv");
    write_version_2("new.csv", "worker", "capture");
    write_version_2("newer.csv", "worker", "capture");
    test_write("presentmon.csv", "ProcessID,FrameTime,CPUBusy,GPUBusy\n1,10,9,2\n1,10,9,2\n");
    check_cpu_time_is_not_compared("old.csv new.csv", "(log version 1) in old.csv");
    check_cpu_time_is_not_compared("new.csv old.csv", "(log version 2) in new.csv");
    check_cpu_time_is_not_compared("--baseline new.csv --baseline old.csv newer.csv", "old.csv");
    check_cpu_time_is_not_compared("presentmon.csv new.csv", "(PresentMon) in presentmon.csv");
    check_cpu_time_is_not_compared("presentmon.csv old.csv", "(PresentMon) in presentmon.csv");

    /* The version in the description wins over the columns, since a user may have deleted some. */
    describe("old.csv", "\"version\": 2");
    json_t *run = test_json_at(report_json("old.csv new.csv"), "runs/1");
    CHECK_EQUAL(report_number(run, "changes/cpu_limited_pct/difference"), -50);
    CHECK_EQUAL(json_array_size(test_json_at(run, "warnings")), 0);
    CHECK_EXIT(process_run("gpugauge report old.csv new.csv "
                           "--fail-if 'cpu_busy_ms.mean > baseline.cpu_busy_ms.mean'"),
               0);
}

TEST(version_1_keeps_metrics_that_have_the_new_columns_names)
{
    test_write("run.csv", "frame_ms,flags\n10,3\n10,5\n");
    CHECK_EQUAL(report_number(report_json("run.csv"), "runs/0/metrics/flags/mean"), 4);
    test_write("run.csv", "frame_ms,cpu_thread\n10,3\n10,5\n");
    describe("run.csv", "\"version\": 1");
    CHECK_EQUAL(report_number(report_json("run.csv"), "runs/0/metrics/cpu_thread/mean"), 4);
}

TEST(flags_that_cannot_be_applied_get_a_warning)
{
    test_write("run.csv", "frame_ms,flags\n10,none\n90,capture\n");
    CHECK_CONTAINS(process_run("gpugauge report run.csv")->err, "flagged frames count");
}

TEST(several_windows_inflate_the_rates_of_version_1_alone)
{
    write_version_1("run.csv");
    describe("run.csv", "\"version\": 1, \"several_windows\": true");
    CHECK_CONTAINS(process_run("gpugauge report run.csv")->err, "several windows");
    describe("run.csv", "\"version\": 2, \"several_windows\": true");
    CHECK_TEXT(process_run("gpugauge report run.csv")->err, "");
}

TEST(generated_frames_are_named_and_a_one_sided_comparison_warns)
{
    write_version_2("plain.csv", "worker", "none");
    write_version_2("flagged.csv", "worker", "frame_generation");
    write_version_2("described.csv", "worker", "none");
    describe("described.csv",
             "\"version\": 2, \"frame_generation\": true, \"translator\": \"DXVK\"");
    CHECK(json_is_false(test_json_at(report_json("plain.csv"), "runs/0/frame_generation")));
    CHECK_CONTAINS(process_run("gpugauge report flagged.csv")->out, "on for 2 of 202 frames");
    const char *text = process_run("gpugauge report described.csv")->out;
    CHECK_CONTAINS(text, "DXVK, 202 frames");
    CHECK_CONTAINS(text, "frame generation was on");
    json_t *run = test_json_at(report_json("described.csv"), "runs/0");
    CHECK(json_is_true(test_json_at(run, "frame_generation")));
    CHECK_TEXT(report_text(run, "translator"), "DXVK");

    const char *warning = "flagged.csv has generated frames and plain.csv shows none";
    CHECK_CONTAINS(process_run("gpugauge report plain.csv flagged.csv")->err, warning);
    CHECK_CONTAINS(process_run("gpugauge report flagged.csv plain.csv")->err, warning);
    CHECK_TEXT(process_run("gpugauge report flagged.csv described.csv")->err, "");
}

TEST(the_page_shows_threads_as_text_and_overlays_one_meaning_only)
{
    write_version_1("old.csv");
    write_version_2("new.csv", MARKUP, "capture+frame_generation");
    describe("new.csv", "\"version\": 2, \"api\": \"Vulkan\", \"translator\": \"DXVK\"");
    CHECK_EXIT(process_run("gpugauge report --html one.html new.csv && "
                           "gpugauge report --html two.html old.csv new.csv"),
               0);
    const char *script = "return {all: one('main').textContent, injected: all('img').length,"
                         "  lanes: texts('.lane').join(), compared: texts('.card')"
                         "    .filter((text) => /^(Side by side|Means)/.test(text)).join()};";
    json_t *one = browser_ask("one.html", script), *two = browser_ask("two.html", script);
    static const char *const shown[] = {"DXVK on Vulkan", MARKUP "4040.0%",
                                        "2 frames that gpugauge slowed", "frame generation was on"};
    for (size_t i = 0; i < GG_COUNT(shown); i++)
        CHECK_CONTAINS(report_text(one, "all"), shown[i]);
    CHECK_EQUAL(report_number(one, "injected"), 0);
    CHECK_CONTAINS(report_text(one, "lanes"), "CPU");

    CHECK_CONTAINS(report_text(two, "all"), "are not compared");
    CHECK_CONTAINS(report_text(two, "compared"), "Average");
    CHECK(!strstr(report_text(two, "compared"), "CPU"));
    CHECK(!strstr(report_text(two, "lanes"), "CPU"));
}

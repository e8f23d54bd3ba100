/* What `report` makes of dropped frames and display times, in our logs and in PresentMon's. */
#include "tests/support/browser.h"
#include "tests/support/frame-log.h"

#include <stdio.h>

#define HEADER "frame_ms,cpu_thread,displayed_ms,display_latency_ms,animation_error_ms,dropped\n"

/* Of 400 frames, every fourth is dropped. The others have animation errors of 1, 2 and -6 ms. */
static void write_log(const char *path, double latency_ms, const char *dropped)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(HEADER, file);
    for (int i = 0; i < 100; i++)
        fprintf(file, "15,a,20,%g,1,0\n15,a,20,%g,2,0\n15,a,20,%g,-6,0\n15,a,,,,%s\n", latency_ms,
                latency_ms, latency_ms, dropped);
    REQUIRE(fclose(file) == 0);
}

static json_t *run_of(const char *arguments)
{
    return test_json_at(report_json(arguments), "runs/0");
}

static struct process *judge(const char *formula)
{
    return process_run("gpugauge report run.csv --fail-if '%s'", formula);
}

TEST(display_figures_leave_dropped_frames_out_and_errors_do_not_cancel)
{
    write_log("run.csv", 30, "1");
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(report_number(run, "dropped_frames"), 100);
    CHECK_EQUAL(report_number(run, "dropped_pct"), 25);
    CHECK_EQUAL(report_number(run, "avg_displayed_ms"), 20);
    CHECK_EQUAL(report_number(run, "avg_display_latency_ms"), 30);
    CHECK_EQUAL(report_number(run, "avg_animation_error_ms"), 3);
    CHECK_EQUAL(report_number(run, "metrics/animation_error_ms/max"), 6);
    CHECK_CONTAINS(process_run("gpugauge report run.csv --html run.html")->out,
                   "  Dropped      100 frames, 25.0%\n"
                   "  Display      shown for 20.00 ms, latency 30.00 ms, animation error 3.00 ms "
                   "on average\n");

    struct browser *browser = browser_open("run.html", BROWSER_DESKTOP);
    CHECK_CONTAINS(browser_text(browser, "texts('.tile')"), "Dropped10025.0% of the frames");
    CHECK_CONTAINS(browser_text(browser, "texts('td')"), "Animation error, absolute|3.00|6.00");
    browser_tab_to(browser, "one('.plots')");
    browser_press(browser, "Home ArrowRight ArrowRight");
    CHECK_CONTAINS(browser_text(browser, "texts('.lane .readout')"), "|-6 ms");
}

TEST(a_dropped_frame_is_no_gap_in_a_budgets_evidence)
{
    write_log("run.csv", 30, "1");
    CHECK_EXIT(judge("displayed_ms.p99 > 20 || avg_display_latency_ms > 30 || dropped_pct > 25"),
               0);
    CHECK_EXIT(judge("animation_error_ms.p90 > 5"), 3);

    write_log("run.csv", 30, "");
    struct process *report = judge("dropped_frames > 0");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->err, "dropped has values for only 75% of the time");
    CHECK_EXIT(judge("displayed_ms.p99 > 20"), 1);
}

TEST(a_rise_in_latency_is_a_regression)
{
    write_log("old.csv", 30, "1");
    write_log("run.csv", 36, "1");
    json_t *changes = test_json_at(report_json("old.csv run.csv"), "runs/1/changes");
    CHECK_TEXT(report_text(changes, "avg_display_latency_ms/verdict"), "worse");
    CHECK_EQUAL(report_number(changes, "avg_display_latency_ms/percent"), 20);
    CHECK_TEXT(report_text(changes, "avg_animation_error_ms/verdict"), "within noise");
}

TEST(without_a_source_the_figures_are_unknown_with_its_reason)
{
    test_write("run.csv", HEADER "15,a,,,,\n15,a,,,,\n");
    test_write("run.csv.json", "{\"format\": \"gpugauge-log\", \"version\": 2, "
                               "\"columns\": {\"dropped\": {\"reason\": \"no feedback\"}}}");
    json_t *run = run_of("run.csv");
    CHECK(json_is_null(test_json_at(run, "dropped_frames")));
    CHECK_TEXT(report_text(run, "unknown/dropped_pct"), "no feedback");
    struct process *report = judge("dropped_frames > 0");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->out, "  dropped\n    no feedback\n");
    CHECK(!strstr(report->out, "Dropped"));
}

TEST(latency_under_dxvk_comes_with_a_note)
{
    write_log("run.csv", 30, "1");
    CHECK_EQUAL(json_array_size(test_json_at(run_of("run.csv"), "notes")), 0);
    test_write("run.csv.json",
               "{\"format\": \"gpugauge-log\", \"version\": 2, \"translator\": \"DXVK\"}");
    CHECK_CONTAINS(report_text(run_of("run.csv"), "notes/0"), "display latency leaves out");
}

/* Presents at 10, 20, 30 and 40 ms return 1, 2, 3 and 4 ms later. They are shown at 15, 31 and 47
 * ms, and the second never. So the last two have latencies of 31 - 22 and 47 - 33 ms. */
TEST(presentmons_older_columns_give_ours)
{
    test_write("run.csv", "ProcessID,Dropped,TimeInSeconds,msBetweenPresents,msInPresentAPI,"
                          "msUntilDisplayed,msBetweenDisplayChange\n"
                          "7,0,0.01,10,1,5,99\n7,1,0.02,10,2,0,0\n"
                          "7,0,0.03,10,3,1,16\n7,0,0.04,10,4,7,16\n");
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(report_number(run, "dropped_frames"), 1);
    CHECK_EQUAL(report_number(run, "avg_displayed_ms"), 16);
    CHECK_EQUAL(report_number(run, "metrics/displayed_ms/rows"), 2);
    CHECK_EQUAL(report_number(run, "metrics/display_latency_ms/min"), 9);
    CHECK_EQUAL(report_number(run, "metrics/display_latency_ms/max"), 14);
    CHECK_EQUAL(report_number(run, "metrics/until_displayed_ms/max"), 7);
    CHECK(json_is_null(test_json_at(run, "avg_animation_error_ms")));
    CHECK_EQUAL(json_object_size(test_json_at(run, "metrics")), 4);

    test_write("run.csv", "ProcessID,msBetweenPresents,msUntilDisplayed\n7,10,0\n7,10,0\n");
    CHECK(json_is_null(test_json_at(run_of("run.csv"), "dropped_frames")));
}

/* Only the last of these layouts has DisplayedTime and DisplayLatency themselves. */
TEST(real_logs_of_one_trace_agree_in_all_of_presentmons_layouts)
{
    static const char *const layouts[] = {"", "_v1", "_v2"};
    for (size_t i = 0; i < GG_COUNT(layouts); i++) {
        json_t *run = run_of(test_format(
            "--process 10792 %s",
            test_data_path(test_format("logs/presentmon-test_case_0%s.csv", layouts[i]))));
        CHECK_EQUAL(report_number(run, "dropped_frames"), 1);
        CHECK_NEAR(report_number(run, "metrics/displayed_ms/min"), 16.6661, 1e-4);
        CHECK_NEAR(report_number(run, "metrics/displayed_ms/max"), 16.6888, 1e-4);
        CHECK_NEAR(report_number(run, "metrics/display_latency_ms/min"), 32.9339, 1e-4);
        if (strcmp(layouts[i], "_v1") != 0)
            CHECK_NEAR(report_number(run, "metrics/animation_error_ms/max"), 16.6723, 1e-4);
    }
}

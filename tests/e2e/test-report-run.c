/* Checks that `report` reads the logs that `run` writes. */
#include "tests/support/display.h"
#include "tests/support/frame-log.h"

#define GAME "vk-game --frames 40 --frame-ms 5 --cpu-stall 30:1500"

TEST(the_report_finds_a_planted_stall_and_agrees_with_the_summary)
{
    display_start();
    struct process *run = process_run("gpugauge run --no-hud --log run.csv -- " GAME);
    CHECK_EXIT(run, 0);
    json_t *report = test_json_at(report_json("run.csv"), "runs/0");
    CHECK_EQUAL(report_number(report, "frames"), 40);
    CHECK_TEXT(report_text(report, "program"), "vk-game");
    CHECK_EQUAL(json_array_size(test_json_at(report, "warnings")), 0);
    CHECK_EQUAL(report_number(report, "worst_frames/0/frame"), 30);
    CHECK_TEXT(report_text(report, "worst_frames/0/limit"), "cpu");
    CHECK_CONTAINS(run->err, test_format("Stutters     %.0f\n", report_number(report, "stutters")));
    const char *cause = report_text(report, "worst_frames/0/cause");
    REQUIRE(cause);
    CHECK_CONTAINS(strstr(run->err, "  Worst        frame 30 "), test_format(" ms   %s", cause));
    CHECK(report_number(report, test_format("causes/%s/lost_ms", cause)) > 1000);
}

TEST(a_log_in_mangohuds_format_is_read_back)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --no-hud --log-format mangohud --log run.csv -- " GAME),
               0);
    json_t *report = test_json_at(report_json("run.csv"), "runs/0");
    CHECK_TEXT(report_text(report, "format"), "mangohud");
    CHECK_EQUAL(report_number(report, "timed_frames"), 39);
    CHECK(report_number(report, "max_ms") >= 1500 && report_number(report, "max_ms") < 60000);
    CHECK(json_is_false(test_json_at(report, "sampled")));
    CHECK(!test_json_at(report, "metrics/gpu_temp_c"));
}

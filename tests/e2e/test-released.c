/* Files that released builds stored still open, and mean the same. */
#include "tests/support/frame-log.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"
#include "tests/support/trace-file.h"

#include <stdlib.h>
#include <unistd.h>

static char *version_1(const char *name)
{
    return test_source_path(test_format("tests/released/version-1/%s", name));
}

TEST(log_of_version_1)
{
    json_t *run = test_json_at(report_json(test_format("'%s'", version_1("log.csv"))), "runs/0");
    CHECK_TEXT(report_text(run, "program"), "scripted-game");
    CHECK_EQUAL(json_array_size(test_json_at(run, "warnings")), 0);
    CHECK_EQUAL(report_number(run, "frames"), 12);
    CHECK_EQUAL(report_number(run, "avg_fps"), 125);
    CHECK_EQUAL(report_number(run, "waiting_pct"), 100);
    CHECK_EQUAL(report_number(run, "metrics/cpu_busy_ms/mean"), 2);
    CHECK_EQUAL(report_number(run, "metrics/gpu_busy_ms/mean"), 4);
    CHECK_EQUAL(report_number(run, "metrics/ram_used_mib/min"), 481.953);
    CHECK(report_text(run, "unavailable/gpu_temp_c/reason"));
}

TEST(metric_file_of_version_1)
{
    rig_isolate();
    CHECK_EXIT(process_run("gpugauge run --metric-file '%s' --set efficiency --log run.csv -- "
                           "scripted-game 5 8000",
                           version_1("metrics.ini")),
               0);
    CHECK_NEAR(table_number(table_read("run.csv"), 3, "budget_pct"), 24, 0.01);
}

TEST(profile_of_version_1)
{
    rig_isolate();
    test_setenv("HOME", test_defer(free, getcwd(NULL, 0)));
    rig_monitor(test_format("--profile '%s'", version_1("profile.ini")));
    CHECK(!client_accepted(rig_link((struct client_setup){.program = "launcher.exe"})));
    rig_draw(rig_game("demo"), 5);
    json_t *game = test_json_at(rig_list(), "games/0");
    CHECK_TEXT(report_text(game, "set"), "sensors");
    CHECK_CONTAINS(report_text(game, "log"), "/gpugauge/demo_");
}

TEST(recording_of_version_1)
{
    CHECK_TEXT(process_run("gpugauge sample --replay '%s'", version_1("gpu.rec"))->out,
               "time_s,gpu_load_pct,gpu_temp_c,gpu_power_w,vram_used_mib\n"
               "0.1,60,40,9,780\n0.2,60,40,9,780\n0.3,60,40,9,780\n");
    CHECK_CONTAINS(process_run("gpugauge probe --replay '%s'", version_1("gpu.rec"))->out,
                   "0000:03:00.0");
}

TEST(capture_of_version_1)
{
    json_t *capture =
        report_json(test_format("--html page.html '%s'", version_1("game.capture.json")));
    CHECK_NEAR(report_number(capture, "total_gpu_ms"), 1.645795, 1e-9);
    CHECK_EQUAL(report_number(capture, "passes/0/statistics/fragment_invocations"), 8192);
    CHECK_TEXT(report_text(capture, "labels/0/name"), "scene");
    CHECK_EQUAL(report_number(capture, "draws/0/gpu_ms"), 0.103244);
    CHECK_CONTAINS(test_read("page.html"), "iVBORw0KGgo");
}

static void check_members_stay(json_t *released, json_t *current)
{
    const char *name;
    json_t *value;
    json_object_foreach (released, name, value)
        CHECK_THAT(json_object_get(current, name), "%s is gone", name);
}

/* gpugauge never reads traces, so check that a new trace has all that a released one has. */
TEST(trace_of_version_1)
{
    rig_isolate();
    CHECK_EXIT(process_run("gpugauge run --metrics fps --trigger 'frame_ms > 0' --out out -- "
                           "scripted-game 6 8000"),
               0);
    json_t *released = trace_read(version_1("game.trace.json"));
    json_t *current = trace_read(trace_only_path("out"));
    check_members_stay(test_json_at(released, "otherData"), test_json_at(current, "otherData"));
    static const char *const names[] = {"Frame", "Batch", "Present"};
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        json_t *before = trace_event_of_frame(released, names[i], 2);
        json_t *now = trace_event_of_frame(current, names[i], 2);
        check_members_stay(test_json_at(before, "args"), test_json_at(now, "args"));
        CHECK_TEXT(trace_track(current, now), trace_track(released, before));
    }
    CHECK_EQUAL(trace_number(trace_event_of_frame(released, "Batch", 2), "dur"), 4000);
    CHECK(json_object_get(trace_ask_devtools(version_1("game.trace.json")), "Frames"));
}

/* What `report` makes of the causes of stutters, and of their ingredients. */
#include "tests/support/browser.h"
#include "tests/support/frame-log.h"

#include <stdio.h>

#define HEADER "frame,frame_ms,cpu_thread,cause,evidence,compile_ms,allocated_mib,ram_used_mib\n"
#define MARKUP "</script><img src=x onerror=alert(1)>|*a*"
#define COMPILE_COLOUR 0xa23bd6
#define PAGING_COLOUR 0x8a5226

struct stutter {
    int frame;
    const char *cells; /* from frame_ms on */
};

/* RAM is unusual in each. They lose 173, 86, 50 and 40 ms. */
static const struct stutter usual_stutters[] = {
    {100, "50,main,compile,'=1 shader,40,0,9000"},
    {200, "60,main,unknown,,0,0,9000"},
    {4211, "183,main,compile,3 pipelines took 171 ms on dxvk-cs,171,10000,9000"},
    {9870, "96,main,paging,\"1,204 major faults and 38 MiB read on GameThread\",0,0,9000"},
    {0},
};

/* All other frames take 10 ms. */
static void write_log(const char *path, int frames, const struct stutter *stutters)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(HEADER, file);
    for (int frame = 1; frame <= frames; frame++)
        fprintf(file, "%d,%s\n", frame,
                frame == stutters->frame ? (stutters++)->cells : "10,main,,,0,0,4000");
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

TEST(json_has_each_worst_frames_cause_and_the_totals)
{
    write_log("run.csv", 10000, usual_stutters);
    json_t *run = run_of("run.csv");
    char causes[200] = "";
    json_dumpb(test_json_at(run, "causes"), causes, sizeof causes - 1, JSON_COMPACT);
    CHECK_TEXT(causes, "{\"compile\":{\"stutters\":2,\"lost_ms\":213},"
                       "\"paging\":{\"stutters\":1,\"lost_ms\":86},"
                       "\"unknown\":{\"stutters\":1,\"lost_ms\":50}}");
    CHECK_TEXT(report_text(run, "worst_frames/1/cause"), "paging");
    CHECK_TEXT(report_text(run, "worst_frames/1/evidence"),
               "1,204 major faults and 38 MiB read on GameThread");
    CHECK_TEXT(report_text(run, "worst_frames/2/cause"), "unknown");
    CHECK(json_is_null(test_json_at(run, "worst_frames/2/evidence")));
    CHECK_TEXT(report_text(run, "worst_frames/3/evidence"), "=1 shader");
    CHECK(json_is_null(test_json_at(run, "worst_frames/4/cause")));

    CHECK_EQUAL(json_array_size(test_json_at(run, "worst_frames/0/unusual")), 0);
    CHECK_TEXT(report_text(run, "worst_frames/2/unusual/0/metric"), "ram_used_mib");
    /* A size per frame, unlike a size in use, does not count for longer in a long frame. */
    CHECK_EQUAL(report_number(run, "metrics/allocated_mib/mean"), 1);

    json_t *part = run_of("--from 50s run.csv");
    CHECK_EQUAL(json_object_size(test_json_at(part, "causes")), 1);
    CHECK_CONTAINS(report_text(part, "worst_frames/0/evidence"), "1,204 major faults");
}

TEST(the_text_lists_causes_and_keeps_ingredients_short)
{
    write_log("run.csv", 10000, usual_stutters);
    const char *text = process_run("gpugauge report run.csv")->out;
    CHECK_CONTAINS(text, "  Lost time    compile        213 ms  61.0%  in 2 stutters\n"
                         "               paging          86 ms  24.6%  in 1 stutter\n"
                         "               unknown         50 ms  14.3%  in 1 stutter\n");
    CHECK_CONTAINS(text, "  frame 4,211   183 ms   compile   3 pipelines took 171 ms on dxvk-cs\n"
                         "  frame 9,870    96 ms   paging    1,204 major faults and 38 MiB read on "
                         "GameThread\n"
                         "  frame   200    60 ms   unknown\n"
                         "      unusual (usual): ram_used_mib 9000 (4000)\n"
                         "  frame   100    50 ms   compile   =1 shader\n"
                         "  frame     1    10 ms   -         not counted as a stutter\n");
    CHECK_CONTAINS(text, "The most in one frame\n  compile_ms 171, allocated_mib 10000\n");
    CHECK(!strstr(text, "compile_ms  "));

    write_log("old.csv", 10000, usual_stutters + 3);
    text = process_run("gpugauge report old.csv run.csv --markdown out.md")->out;
    CHECK_CONTAINS(text, "  Lost: compile       ms           0       213\n");
    CHECK(!strstr(text, "compile_ms") && !strstr(text, "Lost: gpu"));
    CHECK_CONTAINS(
        test_read("out.md"),
        "| compile | 2 | 213 | frame 4211, 183 ms: 3 pipelines took 171 ms on dxvk-cs |");
}

TEST(a_log_without_the_column_has_no_causes)
{
    double *times = frame_times(100, 10, 0);
    times[50] = 100;
    frame_log_write("run.csv", times, 100);
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(report_number(run, "stutters"), 1);
    CHECK(json_is_null(test_json_at(run, "causes")));
    CHECK(json_is_null(test_json_at(run, "worst_frames/0/cause")));
    CHECK(json_is_null(test_json_at(run, "worst_frames/0/evidence")));
    struct process *report = judge("lost_ms.unknown > 1000");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->err, "the log has no cause column");
    CHECK(!strstr(report->out, "Lost time"));
}

TEST(in_version_1_the_new_names_are_a_users_metrics)
{
    test_write("run.csv", "frame_ms,cause,dropped\n10,3,7\n10,5,9\n");
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(report_number(run, "metrics/cause/mean"), 4);
    CHECK_EQUAL(report_number(run, "metrics/dropped/mean"), 8);
    CHECK(json_is_null(test_json_at(run, "causes")));
    CHECK(json_is_null(test_json_at(run, "dropped_frames")));
}

TEST(a_foreign_or_missing_cause_counts_as_unknown_and_loses_nothing_else)
{
    write_log("run.csv", 100,
              (struct stutter[]){{20, "90,main,network,a server stalled,1,0,4000"},
                                 {40, "80,main,12,,2,0,4000"},
                                 {60, "70,main,,,3,0,4000"},
                                 {80, "60,main,GPU,on \xff\033[2J,4,0,4000"},
                                 {0}});
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(report_number(run, "causes/unknown/lost_ms"), 210);
    CHECK_EQUAL(report_number(run, "causes/gpu/lost_ms"), 50);
    CHECK_TEXT(report_text(run, "worst_frames/0/evidence"), "a server stalled");
    CHECK_TEXT(report_text(run, "worst_frames/2/cause"), "unknown");
    CHECK_EQUAL(report_number(run, "metrics/compile_ms/mean"), 0.1);
    CHECK_EQUAL(json_array_size(test_json_at(run, "warnings")), 1);
    CHECK_CONTAINS(report_text(run, "warnings/0"), "line 21: this gpugauge has no cause 'network'");
    CHECK_CONTAINS(process_run("gpugauge report run.csv")->out, "on \uFFFD?[2J\n");
}

TEST(a_spreadsheets_copy_keeps_causes_but_a_slowed_frame_has_none)
{
    const char *text = "Frame ms;Flags;Cause;Evidence\r\n";
    for (int i = 0; i < 6; i++)
        text = test_format("%s10,5;none;;\r\n", text);
    test_write("run.csv", test_format("%s90,5;none;\"Disk\";\"1,5 MiB; on \"\"io\"\"\"\r\n"
                                      "500;capture;gpu;ours\r\n",
                                      text));
    json_t *run = run_of("run.csv");
    CHECK_EQUAL(json_object_size(test_json_at(run, "causes")), 1);
    CHECK_EQUAL(report_number(run, "causes/disk/lost_ms"), 80);
    CHECK_TEXT(report_text(run, "worst_frames/0/evidence"), "1,5 MiB; on \"io\"");
}

TEST(a_budget_on_lost_time_allows_for_stutters_of_unknown_cause)
{
    write_log("run.csv", 10000, usual_stutters);
    CHECK_EXIT(judge("lost_ms.compile > 212"), 3);
    CHECK_EXIT(judge("lost_ms.compile > 263"), 0);
    struct process *report = judge("lost_ms.compile > 262");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->err, "lost_ms.compile may be 213.0 to 263.0");
    CHECK_EXIT(judge("lost_ms.compile > 213 || lost_ms.unknown > 50"), 0);
    CHECK_EXIT(judge("lost_ms.shaders > 1"), 2);

    write_log("old.csv", 10000, usual_stutters + 1);
    CHECK_EXIT(process_run("gpugauge report old.csv run.csv "
                           "--fail-if 'lost_ms.compile > baseline.lost_ms.compile + 39'"),
               3);
}

TEST(a_budget_on_an_ingredient_needs_its_value_in_the_stutters)
{
    write_log("run.csv", 10000, usual_stutters);
    CHECK_EXIT(judge("compile_ms.max > 170"), 3);
    CHECK_EXIT(judge("compile_ms.max > 171"), 0);

    write_log("run.csv", 1000, (struct stutter[]){{500, "90,main,unknown,,,0,4000"}, {0}});
    struct process *report = judge("compile_ms.max > 1");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->err, "compile_ms has no value in 1 of the stutters");

    test_write("run.csv", HEADER "1,10,main,,,,0,4000\n");
    report = judge("compile_ms.max > 1");
    CHECK_EXIT(report, 1);
    CHECK_CONTAINS(report->err, "empty in every row");
}

TEST(the_page_colours_spikes_and_shows_evidence_as_text)
{
    write_log("run.csv", 1000,
              (struct stutter[]){{300, "90,main,compile," MARKUP ",0,0,4000"},
                                 {700, "30,main,paging,9 faults,0,0,4000"},
                                 {0}});
    CHECK_EXIT(process_run("gpugauge report --html run.html --markdown run.md run.csv"), 0);
    CHECK_CONTAINS(test_read("run.md"), "onerror=alert(1)&gt;\\|\\*a\\* |\n");
    struct browser *browser = browser_open("run.html", BROWSER_DESKTOP);
    struct image *plot = browser_screenshot(browser, "one('.lane canvas')");
    CHECK(image_count(plot, COMPILE_COLOUR, 8) > 400);
    CHECK(image_count(plot, PAGING_COLOUR, 8) > 200);
    CHECK_TEXT(browser_text(browser, "all('.causes .key').map((key) => key.dataset.code)"),
               "CO|PA");
    CHECK_TEXT(browser_text(browser, "texts('.lost td')"), "compile|1|80|80.0%|paging|1|20|20.0%");
    CHECK_TEXT(browser_text(browser, "texts('.worst .line')"),
               "compile " MARKUP "|paging 9 faults");

    const char *top = test_format("%s", browser_text(browser, "one('.lanes').offsetTop"));
    browser_tab_to(browser, "one('.plots')");
    browser_press(browser, "s");
    CHECK_TEXT(browser_text(browser, "texts('.why')"), "compile " MARKUP);
    CHECK_TEXT(browser_text(browser, "one('.lanes').offsetTop"), top);
    browser_press(browser, "ArrowRight");
    CHECK_TEXT(browser_text(browser, "texts('.why')"), "");
    browser_check_layout(browser_open("run.html", BROWSER_PHONE));
}

/* Frame 150,080 is neither among the 500 slowest nor the slowest near it, so it shares a point. */
TEST(a_stutter_keeps_its_cause_in_a_point_of_several_frames)
{
    FILE *file = fopen("run.csv", "w");
    REQUIRE(file);
    fputs("frame,frame_ms,cause,evidence\n", file);
    for (int frame = 0; frame < 200000; frame++)
        fprintf(file, "%d,%s\n", frame,
                frame == 150080     ? "30,paging,9 faults"
                : frame == 150081   ? "25,disk,1 MiB"
                : frame % 100 == 50 ? "50,gpu,"
                                    : "10,,");
    REQUIRE(fclose(file) == 0);
    CHECK_EXIT(process_run("gpugauge report --html run.html run.csv"), 0);
    /* Before it lie 150,080 frames of 10 ms, and 1,501 of those take 40 ms more. */
    struct browser *browser = browser_open("run.html#1560.83,1560.95", BROWSER_DESKTOP);
    CHECK(image_count(browser_screenshot(browser, "one('.lane canvas')"), PAGING_COLOUR, 8) > 200);
    browser_tab_to(browser, "one('.plots')");
    browser_press(browser, "s");
    CHECK_TEXT(browser_text(browser, "texts('.place b')"), "Frames 150080–150083");
    CHECK_TEXT(browser_text(browser, "texts('.why')"), "paging 9 faults (frame 150080, 30 ms)");
}

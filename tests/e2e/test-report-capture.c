/* The frame analyzer. */
#include "tests/support/browser.h"
#include "tests/support/display.h"
#include "tests/support/frame-log.h"

#include <stdio.h>

#define HEAD "{'format': 'gpugauge-capture', 'version': 1, "
#define MARKUP "<img src=x></script>"
#define IMAGE_COLOUR 0x102030
#define SKY_COLOUR 0x3080f0
#define WORLD_COLOUR 0x20a040
#define NAMES "texts('.tree .name')"
#define CHOSEN "texts('.selection h2')"

/* Single quotes stand for double ones. */
static void write_capture(const char *text)
{
    char *copy = test_format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write("frame.capture.json", copy);
}

/* A PNG of one colour, in base64. */
static char *picture(unsigned width, unsigned height, uint32_t colour)
{
    struct image *image = image_create(width, height);
    for (size_t i = 0; i < (size_t)width * height * 3; i++)
        image->rgb[i] = (uint8_t)(colour >> (16 - i % 3 * 8));
    image_save_png(image, "image.png");
    return process_run("base64 -w0 image.png")->out;
}

static void write_scene(void)
{
    write_capture(test_format(
        HEAD "'program': 'game', 'frame': {'number': 7, 'frame_ms': 16},"
             "'image': {'width': 64, 'height': 36, 'png': '%s'}, 'tree': ["
             "{'type': 'submit', 'name': 'queue 0.0', 'start_ms': 0, 'gpu_ms': 8, 'children': ["
             " {'type': 'pass', 'name': 'untimed', 'gpu_ms': null, 'reason': 'no query left'},"
             " {'type': 'pass', 'name': 'sky', 'start_ms': 0, 'gpu_ms': 1},"
             " {'type': 'label', 'name': '" MARKUP "', 'start_ms': 1, 'gpu_ms': 7, 'children': ["
             "  {'type': 'pass', 'name': 'world', 'start_ms': 1, 'gpu_ms': 7,"
             "   'statistics': {'fragment_invocations': 4194304},"
             "   'counters': {'waves': 1009, 'l2_hit_pct': 66.66666666666667}, 'children': ["
             "   {'type': 'draw', 'name': 'grass', 'start_ms': 1, 'gpu_ms': 2},"
             "   {'type': 'draw', 'name': 'trees', 'start_ms': 3, 'gpu_ms': 5}]}]}]},"
             "{'type': 'submit', 'name': 'queue 1.0', 'start_ms': 8, 'gpu_ms': 2, 'children': ["
             " {'type': 'dispatch', 'name': 'blur', 'start_ms': 8, 'gpu_ms': 2}]}]}",
        picture(64, 36, IMAGE_COLOUR)));
}

/* Timing each draw stretched 10 ms of work to 50. */
static void write_slowed_scene(void)
{
    write_capture(test_format(
        HEAD
        "'pass_times_frame': 6, 'complete_ranking': true, 'cause': 'frame_ms > 30',"
        "'trigger': {'condition': 'frame_ms > 30', 'frame': 3, 'frame_ms': 45},"
        "'frame': {'number': 7, 'frame_ms': 56, 'overrides': ['wireframe'],"
        " 'undisturbed': {'frame_ms': 16, 'gpu_busy_ms': null, 'frames': 5}}, 'tree': ["
        "{'type': 'submit', 'name': 'queue 0.0', 'start_ms': 0, 'gpu_ms': 10,"
        " 'captured_start_ms': 0, 'captured_ms': 50, 'children': ["
        " {'type': 'pass', 'name': 'sky', 'start_ms': 0, 'gpu_ms': 1, 'captured_start_ms': 0,"
        "  'captured_ms': 1, 'previews': [{'aspect': 'colour', 'attachment': 0,"
        "   'image': {'width': 16, 'height': 9, 'png': '%s'}}]},"
        " {'type': 'pass', 'name': 'world', 'start_ms': 1, 'gpu_ms': 5, 'captured_start_ms': 1,"
        "  'captured_ms': 45, 'details': {'draws': 3}, 'previews': ["
        "   {'aspect': 'colour', 'attachment': 1, 'format': 'RGBA16F', 'width': 1920,"
        "    'height': 1080, 'samples': 4, 'layers': 2, 'name': '" MARKUP "', 'range': [0, 2.5],"
        "    'image': {'width': 16, 'height': 9, 'png': '%s'}},"
        "   {'aspect': 'depth', 'format': 'D32_SFLOAT', 'reason': 'it is not stored'}], "
        "'children': ["
        "  {'type': 'draw', 'name': 'a', 'start_ms': 1, 'gpu_ms': 15, 'pipeline': 1,"
        "   'pipeline_name': 'grass'},"
        "  {'type': 'draw', 'name': 'b', 'start_ms': 16, 'gpu_ms': 20, 'pipeline': 2},"
        "  {'type': 'draw', 'name': 'c', 'start_ms': 36, 'gpu_ms': 10, 'pipeline': 1,"
        "   'pipeline_name': 'grass'}]},"
        " {'type': 'transfer', 'name': 'blit', 'image_name': 'bloom', 'start_ms': 6, 'gpu_ms': 3,"
        "  'captured_start_ms': 46, 'captured_ms': 3},"
        " {'type': 'dispatch', 'name': 'blur', 'pipeline': 3, 'start_ms': 9, 'gpu_ms': 1,"
        "  'captured_start_ms': 49, 'captured_ms': 1}]}]}",
        picture(16, 9, SKY_COLOUR), picture(16, 9, WORLD_COLOUR)));
}

static const char *text_report(void)
{
    const struct process *run = process_run("gpugauge report frame.capture.json");
    CHECK_EXIT(run, 0);
    return run->out;
}

TEST(each_share_is_of_its_own_clock)
{
    write_slowed_scene();
    json_t *report = report_json("frame.capture.json");
    CHECK_EQUAL(report_number(report, "total_gpu_ms"), 10);
    CHECK_EQUAL(report_number(report, "captured_gpu_ms"), 50);
    CHECK_EQUAL(report_number(report, "passes/0/share_pct"), 50);
    CHECK_EQUAL(report_number(report, "transfers/0/share_pct"), 30);
    CHECK_EQUAL(report_number(report, "draws/0/share_pct"), 40);
    CHECK_TEXT(report_text(report, "pipelines/0/name"), "grass");
    CHECK_EQUAL(report_number(report, "pipelines/0/share_pct"), 50);
    CHECK_EQUAL(report_number(report, "pipelines/2/dispatch_count"), 1);
    CHECK(json_is_true(json_object_get(report, "complete_ranking")));
    CHECK_EQUAL(report_number(report, "tree/0/children/1/previews/0/image/width"), 16);
    CHECK(!strstr(process_run("gpugauge report --json frame.capture.json")->out, "png"));

    const char *text = text_report();
    CHECK_CONTAINS(text, "OVERRIDE: This frame was drawn under wireframe.");
    CHECK_CONTAINS(text, "56.000 ms in this frame, 16.000 ms undisturbed\n");
    CHECK_CONTAINS(text, "The times of 1 of the 2 passes are from frame 6");
    CHECK_CONTAINS(text, " 5.000   50.0      3  world to " MARKUP ", 3 draws\n");
    CHECK_CONTAINS(text, " 3.000   30.0      7  blit to bloom\n");
    CHECK_CONTAINS(text, "25.000*  50.0      1  grass, 2 draws\n");
    CHECK_CONTAINS(text, "20.000*  40.0      5  b with pipeline 2\n");
    CHECK_CONTAINS(text, "\n* Includes the cost of timing each draw");
    CHECK(!strstr(text, "Incomplete"));
}

TEST(a_pass_that_kept_the_cost_of_its_draws_is_marked)
{
    write_capture(HEAD "'tree': [{'type': 'pass', 'name': 'kept', 'gpu_ms': 4, 'captured_ms': 4,"
                       " 'details': {'draws': 2}}]}");
    CHECK_CONTAINS(text_report(), "4.000* 100.0      1  kept, 2 draws\n");
}

TEST(so_is_a_label_around_such_a_pass)
{
    write_capture(HEAD "'pass_times_frame': 9, 'tree': ["
                       "{'type': 'label', 'name': 'around', 'gpu_ms': 4, 'captured_ms': 4, "
                       " 'children': [{'type': 'pass', 'name': 'kept', 'gpu_ms': 4, "
                       "  'captured_ms': 4, 'details': {'draws': 2}}]},"
                       "{'type': 'label', 'name': 'apart', 'gpu_ms': 1, 'captured_ms': 2, "
                       " 'children': [{'type': 'dispatch', 'name': 'blur', 'gpu_ms': 1, "
                       "  'captured_ms': 2}]}]}");
    const char *text = text_report();
    CHECK_CONTAINS(text, "4.000*  80.0      1  around");
    CHECK_CONTAINS(text, "1.000   20.0      3  apart");
    CHECK_CONTAINS(text, "1 of the dispatches are from frame 9");
}

TEST(the_reason_of_a_timed_pass_is_about_its_statistics)
{
    write_capture(HEAD "'tree': [{'type': 'pass', 'name': 'a', 'gpu_ms': 4, 'reason': 'why'}]}");
    CHECK_CONTAINS(text_report(), "  a; no statistics: why\n");
}

TEST(the_frame_that_fired_is_named)
{
    static const char *const cases[][2] = {
        {"'frame': 3, 'frame_ms': 45",
         "fired on frame 3, which took 45.000 ms. This is frame 7, not"},
        {"'frame': 7", "fired on frame 7. This is that frame.\n"},
        {"'frame': null", "fired, but not on a frame.\n"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        write_capture(test_format(HEAD "'tree': [], 'frame': {'number': 7},"
                                       "'trigger': {'condition': 'slow', %s}}",
                                  cases[i][0]));
        CHECK_CONTAINS(text_report(), cases[i][1]);
    }
}

TEST(every_ranking_says_what_it_lacks)
{
    static const char *const cases[][3] = {
        {"", "{'type': 'draw', 'name': 'b', 'pipeline': 1}, {'type': 'draw', 'name': 'c'}",
         "2 draws have no time, so"},
        {"", "{'type': 'commands', 'name': 'b'}", "1 command buffer has no time, so"},
        {"", "{'type': 'commands', 'name': 'b', 'gpu_ms': 1}", "1 command buffer has unknown"},
        {"", "{'type': 'pass', 'name': 'b', 'gpu_ms': 1, 'details': {'draws': 9}}",
         "9 draws have no entry, so"},
        {"'complete_ranking': false,", "{'type': 'label', 'name': 'b'}", "Some commands were"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        write_capture(test_format(
            HEAD "%s 'tree': [{'type': 'draw', 'name': 'a', 'gpu_ms': 1, 'pipeline': 1}, %s]}",
            cases[i][0], cases[i][1]));
        const char *text = text_report();
        CHECK_CONTAINS(text, test_format("Draws\n  Incomplete: %s", cases[i][2]));
        CHECK_CONTAINS(text, test_format("Pipelines\n  Incomplete: %s", cases[i][2]));
        CHECK_CONTAINS(text, i ? "1, 1 draw\n" : "1, 2 draws, 1 of which has no time\n");
        CHECK(
            json_is_false(json_object_get(report_json("frame.capture.json"), "complete_ranking")));
    }
}

TEST(a_preview_must_be_a_whole_small_png)
{
    const struct {
        unsigned width;
        const char *png, *message;
    } cases[] = {
        {16, test_format("%.64s", picture(16, 9, SKY_COLOUR)), "is not a PNG"},
        {16, test_format("%s onerror=x", picture(16, 9, SKY_COLOUR)), "is not a PNG"},
        {16, "", "is not a PNG"},
        {15, picture(16, 9, SKY_COLOUR), "does not have the stated width"},
        {1025, picture(1025, 9, SKY_COLOUR), "has too many pixels"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        write_capture(test_format(HEAD "'tree': [{'type': 'pass', 'name': 'a', 'previews': [{"
                                       "'aspect': 'colour', 'image': {'width': %u, 'height': 9, "
                                       "'png': '%s'}}]}]}",
                                  cases[i].width, cases[i].png));
        const struct process *run = process_run("gpugauge report frame.capture.json");
        CHECK_EXIT(run, 1);
        CHECK_CONTAINS(run->err, test_format("previews[0].image.png %s", cases[i].message));
    }
}

TEST(passes_are_ranked_by_cost)
{
    static const char *const order[] = {"world", "blur", "sky", "untimed"};
    write_scene();
    json_t *report = report_json("frame.capture.json");
    for (size_t i = 0; i < GG_COUNT(order); i++)
        CHECK_TEXT(report_text(report, test_format("passes/%zu/name", i)), order[i]);
    CHECK_EQUAL(report_number(report, "passes/0/share_pct"), 70);
    CHECK_EQUAL(report_number(report, "passes/0/draw_count"), 2);
    CHECK(json_is_null(test_json_at(report, "passes/3/share_pct")));
    CHECK_TEXT(report_text(report, "draws/0/name"), "trees");

    const char *text = process_run("gpugauge report frame.capture.json")->out;
    CHECK_CONTAINS(text, "7.000   70.0      5  " MARKUP " > world, 2 draws\n");
    CHECK_CONTAINS(text, "fragment_invocations 4194304\n");
    CHECK_CONTAINS(text, "waves 1009, l2_hit_pct 66.7\n");
    CHECK_CONTAINS(text, "-      -      2  untimed: no query left\n");
}

TEST(a_damaged_capture_is_refused_with_the_place)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        {HEAD "\n'tree': [{'type'", "frame.capture.json:2:"},
        {"[]", "is no frame capture"},
        {"{'format': 'gpugauge-log'}", "name the log itself"},
        {"{'traceEvents': []}", "is a trace; open it in Perfetto"},
        {"{'format': 'gpugauge-capture', 'version': 2}", "has version 2"},
        {HEAD "'frame': {}}", ": tree is missing"},
        {HEAD "'tree': [{'type': 'submit', 'name': 'a', 'children': [null]}]}",
         ": tree[0].children[0] is missing"},
        {HEAD
         "'tree': [{'type': 'pass', 'name': 'a'}, {'type': 'pass', 'name': 'a', 'gpu_ms': -1}]}",
         ": tree[1].gpu_ms is not a number of at least 0"},
        {HEAD "'tree': [{'type': 'Draw', 'name': 'a'}]}", ": tree[0].type is not submit, label"},
        {HEAD "'tree': [], 'frame': {'frame_ms': '16'}}", ": frame.frame_ms is not a number"},
        {HEAD "'tree': [], 'metrics': {'fps': 60}}", ": metrics.fps is not an object"},
        {HEAD "'tree': [], 'notes': [1]}", ": notes[0] is not a text"},
        {HEAD "'tree': [], 'image': {'width': 1, 'height': 1, 'png': 'iVBORw0KGgo<'}}",
         ": image.png is not a PNG"},
        {HEAD "'tree': [], 'frame': {'overrides': 'wireframe'}}",
         ": frame.overrides is not a list"},
        {HEAD "'tree': [], 'frame': {'undisturbed': {'frame_ms': '1'}}}",
         ": frame.undisturbed.frame_ms is not a number"},
        {HEAD "'tree': [], 'trigger': {'frame': 1}}", ": trigger.condition is missing"},
        {HEAD "'tree': [], 'complete_ranking': 0}", ": complete_ranking is not true or false"},
        {HEAD "'tree': [{'type': 'draw', 'name': 'a', 'pipeline': 1.5}]}",
         ": tree[0].pipeline is not a whole number"},
        {HEAD "'tree': [{'type': 'pass', 'name': 'a', 'previews': [{'aspect': 'red'}]}]}",
         ": tree[0].previews[0].aspect is not colour or depth"},
        {HEAD "'tree': [{'type': 'pass', 'name': 'a', 'previews': [{'aspect': 'depth', "
              "'range': [0]}]}]}",
         ": tree[0].previews[0].range is not a list of two numbers"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        write_capture(cases[i].text);
        struct process *process = process_run("gpugauge report frame.capture.json");
        CHECK_EXIT(process, 1);
        CHECK_CONTAINS(process->err, cases[i].message);
    }
}

TEST(the_depth_has_a_limit)
{
    char *tree = "[]";
    for (int depth = 1; depth <= 35; depth++) {
        tree = test_format("[{'type': 'label', 'name': 'a', 'children': %s}]", tree);
        write_capture(test_format("\xef\xbb\xbf" HEAD "'tree': %s}", tree));
        if (depth >= 34)
            CHECK_EXIT(process_run("gpugauge report frame.capture.json"), depth == 35);
    }
}

static struct browser *open_page(enum browser_screen screen)
{
    CHECK_EXIT(process_run("gpugauge report --html frame.html frame.capture.json"), 0);
    return browser_open("frame.html", screen);
}

TEST(the_page_shows_the_image_and_sorts_the_tree)
{
    static const char costliest_first[] =
        "queue 0.0|" MARKUP "|world|trees|grass|sky|untimed|queue 1.0|blur";
    write_scene();
    struct browser *browser = open_page(BROWSER_DESKTOP);
    CHECK(image_count(browser_screenshot(browser, "one('img')"), IMAGE_COLOUR, 0) > 100000);
    CHECK_TEXT(browser_text(browser, "all('img').length"), "1");
    CHECK_CONTAINS(browser_text(browser, "texts('.selection')"), "Fragment invocations4,194,304");
    CHECK_TEXT(browser_text(browser, NAMES),
               "queue 0.0|untimed|sky|" MARKUP "|world|grass|trees|queue 1.0|blur");
    browser_click_on(browser, "button('Share')");
    CHECK_TEXT(browser_text(browser, NAMES), costliest_first);
    browser_click_on(browser, "button('Share')");
    CHECK_TEXT(browser_text(browser, NAMES),
               "queue 1.0|blur|queue 0.0|sky|" MARKUP "|world|grass|trees|untimed");
    browser_click_on(browser, "button('GPU ms')");
    CHECK_TEXT(browser_text(browser, NAMES), costliest_first);
    browser_click_on(browser, "button('Draws')");
    CHECK_TEXT(browser_text(browser, NAMES), MARKUP " › trees|" MARKUP " › grass");

    browser_click(browser, browser_locate(browser, "one('.lane canvas')", 0.5, 0.85));
    CHECK_TEXT(browser_text(browser, CHOSEN), "trees");
    browser_click_on(browser, "button('Zoom to it')");
    CHECK_TEXT(browser_text(browser, "one('.plots').dataset.span"), "2.5,8.5");
    browser_go(browser, "frame.html#1,2");
    CHECK_TEXT(browser_text(browser, "one('.plots').dataset.span"), "1,2");
}

TEST(keys_reach_every_part_of_the_page)
{
    write_scene();
    struct browser *browser = open_page(BROWSER_DESKTOP);
    browser_tab_to(browser, "one('.passes tbody tr')");
    browser_press(browser, "Tab Enter");
    CHECK_TEXT(browser_text(browser, CHOSEN), "blur");
    browser_press(browser, "End Space");
    CHECK_CONTAINS(browser_text(browser, "texts('.selection .footnote')"), "no query left");
    browser_press(browser, "Home Enter");

    browser_tab_to(browser, "one('.plots')");
    browser_press(browser, "ArrowDown ArrowRight");
    CHECK_TEXT(browser_text(browser, "texts('.reading')"), "trees5.000 ms, from 3.000 ms");
    browser_press(browser, "ArrowUp ArrowUp ArrowLeft");
    CHECK_TEXT(browser_text(browser, CHOSEN), "sky");

    browser_tab_to(browser, "one('.tree [aria-selected=true]')");
    browser_press(browser, "ArrowDown ArrowLeft");
    CHECK_TEXT(browser_text(browser, NAMES), "queue 0.0|untimed|sky|" MARKUP "|queue 1.0|blur");
    browser_press(browser, "ArrowRight ArrowRight ArrowDown Enter");
    CHECK_TEXT(browser_text(browser, CHOSEN ", getComputedStyle(one('tr:focus')).outlineStyle"),
               "grass|solid");
    browser_press(browser, "Tab");
    CHECK_TEXT(browser_text(browser, "document.activeElement.textContent"), "Zoom to it");
}

TEST(a_phone_shows_whole_names_and_reads_by_touch)
{
    char *tree =
        "[{'type': 'draw', 'name': 'vkCmdDrawIndexedIndirect', 'start_ms': 1, 'gpu_ms': 2},"
        " {'type': 'pass', 'name': 'vkCmdBeginRendering', 'reason': 'no query left'}]";
    for (int depth = 0; depth < 12; depth++)
        tree = test_format("[{'type': '%s', 'name': 'DeferredShadingSceneRenderer', 'start_ms': 0,"
                           "  'gpu_ms': 4, 'children': %s}]",
                           depth ? "label" : "pass", tree);
    write_capture(test_format(HEAD "'tree': %s}", tree));
    struct browser *browser = open_page(BROWSER_PHONE);
    browser_check_layout(browser);
    CHECK_TEXT(browser_text(browser, "one('.tree [data-reason]').dataset.reason"),
               "Unknown: no query left");
    browser_click(browser, browser_locate(browser, "one('.lane canvas')", 0.5, 0.95));
    CHECK_TEXT(browser_text(browser, "texts('.reading')"),
               "vkCmdDrawIndexedIndirect2.000 ms, from 1.000 ms");
}

TEST(the_filmstrip_chooses_a_pass_and_its_targets_show)
{
    write_slowed_scene();
    struct browser *browser = open_page(BROWSER_DESKTOP);
    CHECK_TEXT(browser_text(browser, "texts('.notice b')"), "Override|Trigger");
    CHECK_TEXT(browser_text(browser, "texts('.pair > div')"),
               "16.00msundisturbed|56.00msin this frame");
    CHECK_TEXT(browser_text(browser, "texts('.selection figure')"),
               "Colour 1 " MARKUP
               "RGBA16F1920 × 1080, 4 samples, first of 2 layersblack 0, white 2.5|"
               "No picture: it is not storedDepthD32_SFLOAT");
    browser_click_on(browser, "one('.filmstrip > div')");
    CHECK_TEXT(browser_text(browser, CHOSEN), "sky");
    const struct image *strip = browser_screenshot(browser, "one('.filmstrip')");
    CHECK(image_count(strip, SKY_COLOUR, 0) > 5000 && image_count(strip, WORLD_COLOUR, 0) > 5000);
    browser_press(browser, "ArrowRight");
    CHECK_TEXT(browser_text(browser, CHOSEN ", texts('.filmstrip :focus .caption')"),
               "world|2 " MARKUP);
    browser_press(browser, "Home");

    /* At 40 of 50 ms, the captured lane has the pass, and its last draw below it. */
    browser_click(browser, browser_locate(browser, "all('.lane canvas')[1]", 0.8, 0.5));
    CHECK_TEXT(browser_text(browser, "texts('.reading .soft')"),
               "5.000 ms undisturbed, 45.000 ms as captured");
    browser_click(browser, browser_locate(browser, "all('.lane canvas')[1]", 0.8, 0.8));
    CHECK_TEXT(browser_text(browser, CHOSEN ", texts('.filmstrip [aria-selected=true] .caption')"),
               "c|2 " MARKUP);
    CHECK(image_count(browser_screenshot(browser, "one('.previews')"), WORLD_COLOUR, 0) > 5000);

    browser_click_on(browser, "one('.selection .link')");
    browser_click_on(browser, "one('.tree .fold')");
    CHECK_TEXT(browser_text(browser, NAMES), "grass|a|c|pipeline 2|pipeline 3");
    browser_click_on(browser, "button('Transfers')");
    CHECK_TEXT(browser_text(browser, NAMES), "blit → bloom");
}

/* 200 passes, and `nodes` in all. The last draw is the costliest, and the first has no time. */
static void write_huge_scene(unsigned nodes)
{
    const char *png = picture(16, 9, SKY_COLOUR);
    FILE *file = fopen("frame.capture.json", "we");
    REQUIRE(file);
    fputs("{\"format\": \"gpugauge-capture\", \"version\": 1, \"tree\": [", file);
    for (unsigned pass = 0, draw = 0, draws = nodes - 200; pass < 200; pass++) {
        fprintf(file,
                "%s{\"type\": \"pass\", \"name\": \"pass %u\", \"previews\": [{\"aspect\": "
                "\"colour\", \"image\": {\"width\": 16, \"height\": 9, \"png\": \"%s\"}}], "
                "\"gpu_ms\": 1, \"children\": [",
                pass ? "," : "", pass + 1, png);
        for (const char *comma = ""; draw < draws * (pass + 1) / 200; draw++, comma = ",")
            fprintf(file, "%s{\"type\":\"draw\",\"name\":\"%u\",\"start_ms\":%u,\"gpu_ms\":%s}",
                    comma, draw, draw,
                    !draw              ? "null"
                    : draw + 1 < draws ? "1"
                                       : "2");
        fputs("]}", file);
    }
    fputs("]}", file);
    REQUIRE(fclose(file) == 0);
}

TEST(the_largest_capture_gives_a_lazy_page_on_a_phone)
{
    write_huge_scene(131073);
    CHECK_CONTAINS(process_run("gpugauge report frame.capture.json")->err, "than 131072 nodes");
    write_huge_scene(131072);
    struct browser *browser = open_page(BROWSER_PHONE);
    CHECK_TEXT(browser_text(browser, "all('.incomplete').map((one) => one.closest('.card')"
                                     ".querySelector('h2').textContent)"),
               "Costliest passes|Work");
    browser_click_on(browser, "one('.filmstrip > div:last-child')");
    CHECK_TEXT(browser_text(browser, CHOSEN ", all('.filmstrip img').length < 20"),
               "pass 200|true");
    browser_click_on(browser, "button('Draws')");
    CHECK_TEXT(browser_text(browser, NAMES "[0], all('tr').length < 300"), "130871|true");
    browser_check_layout(browser);
}

TEST(a_long_list_grows_and_keeps_the_focus)
{
    char *draws = "{'type': 'draw', 'name': 'last'}";
    for (int i = 0; i < 200; i++)
        draws = test_format("{'type': 'draw', 'name': 'draw'}, %s", draws);
    write_capture(test_format(HEAD "'tree': [%s]}", draws));
    struct browser *browser = open_page(BROWSER_DESKTOP);
    browser_tab_to(browser, "one('.tree tbody tr')");
    browser_press(browser, "End Enter Enter");
    CHECK_TEXT(browser_text(browser, CHOSEN ", all('.tree tbody tr').length"), "last|201");
}

TEST(a_capture_with_nothing_in_it_still_gives_a_page)
{
    write_capture(HEAD "'tree': [], 'image': null, 'notes': ['the device was lost']}");
    CHECK_EXIT(process_run("gpugauge report --html frame.html frame.capture.json"), 0);
    CHECK_TEXT(report_text(browser_ask("frame.html", "return texts('.notice span');"), "0"),
               "the device was lost");
}

TEST(the_heavy_pass_of_a_real_capture_ranks_first)
{
    display_start();
    CHECK_EXIT(process_run("HEAVY_PASS=8 gpugauge run --capture-frame 8 --out out -- vk-scene 12"),
               0);
    json_t *report = report_json("--html frame.html out/*.capture.json");
    CHECK_TEXT(report_text(report, "passes/0/within/1"), "shadows");
    CHECK_EQUAL(report_number(report, "passes/0/draw_count"), 2);
    json_t *page = browser_ask("frame.html",
                               "return [one('.selection p').textContent, one('img').src.length];");
    CHECK_CONTAINS(report_text(page, "0"), "scene › shadows");
    CHECK(report_number(page, "1") > 100);
}

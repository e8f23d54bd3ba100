/* The frame analyzer. */
#include "tests/support/browser.h"
#include "tests/support/display.h"
#include "tests/support/frame-log.h"

#define HEAD "{'format': 'gpugauge-capture', 'version': 1, "
#define MARKUP "<img src=x></script>"
#define IMAGE_COLOUR 0x102030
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

static void write_scene(void)
{
    struct image *image = image_create(64, 36);
    for (size_t i = 0; i < (size_t)64 * 36 * 3; i++)
        image->rgb[i] = (uint8_t)(IMAGE_COLOUR >> (16 - i % 3 * 8));
    image_save_png(image, "image.png");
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
        process_run("base64 -w0 image.png")->out));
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

/* The frame analyzer. */
#include "tests/support/browser.h"
#include "tests/support/display.h"
#include "tests/support/frame-log.h"

#define HEAD "{'format': 'gpugauge-capture', 'version': 1, "
#define MARKUP "<img src=x></script>"
#define IMAGE_COLOUR 0x102030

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
             "   'statistics': {'fragment_invocations': 4194304}, 'children': ["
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

TEST(the_page_shows_the_image_and_sorts_the_tree)
{
    write_scene();
    CHECK_EXIT(process_run("gpugauge report --html frame.html frame.capture.json"), 0);
    CHECK(image_count(browser_screenshot("frame.html"), IMAGE_COLOUR, 0) > 100000);
    json_t *page = browser_ask(
        "frame.html",
        "const press = (label) => all('button').find((b) => b.textContent === label).click();"
        "const names = () => texts('.tree .name').join();"
        "const seen = {images: all('img').length, first: one('.selection').textContent, tree: "
        "names()};"
        "press('GPU ms'); seen.sorted = names();"
        "press('Draws'); seen.draws = names();"
        "const box = one('.lane canvas').getBoundingClientRect();"
        "for (const type of ['pointerdown', 'pointerup'])"
        "  one('.surface').dispatchEvent(new PointerEvent(type,"
        "    {clientX: box.left + box.width / 2, clientY: box.top + 3.7 * ROW_HEIGHT}));"
        "seen.clicked = one('.selection h2').textContent;"
        "press('Zoom to it'); seen.span = one('.plots').dataset.span;"
        "return seen;");
    CHECK_EQUAL(report_number(page, "images"), 1);
    CHECK_CONTAINS(report_text(page, "first"), "Fragment invocations4,194,304");
    CHECK_TEXT(report_text(page, "tree"),
               "queue 0.0,untimed,sky," MARKUP ",world,grass,trees,queue 1.0,blur");
    CHECK_TEXT(report_text(page, "sorted"),
               "queue 0.0," MARKUP ",world,trees,grass,sky,untimed,queue 1.0,blur");
    CHECK_TEXT(report_text(page, "draws"), MARKUP " › trees," MARKUP " › grass");
    CHECK_TEXT(report_text(page, "clicked"), "trees");
    CHECK_TEXT(report_text(page, "span"), "2.5,8.5");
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

/* Frame captures and screenshots of vk-scene, whose work is known. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"

#include <vulkan/vulkan_core.h>

static const char *text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(test_json_at(root, path));
    return text ? text : "(none)";
}

static double number_at(json_t *root, const char *path)
{
    const json_t *number = test_json_at(root, path);
    if (!json_is_number(number))
        test_abort(__FILE__, __LINE__, "there is no number at %s", path);
    return json_number_value(number);
}

static json_t *take_file(void)
{
    CHECK_EXIT(process_run("mv out/*.capture.json taken.json"), 0);
    return test_json(test_read("taken.json"));
}

static json_t *capture(const char *variables, const char *words)
{
    struct process *run = process_run(
        "%s gpugauge run --capture-frame 8 --out out -- vk-scene 12 %s", variables, words);
    CHECK_THAT(run->status == 0, "%s: %s", words, run->err);
    CHECK_VALID(run);
    return take_file();
}

/* "type name(children)", for each node. */
static const char *outline(json_t *nodes)
{
    const char *text = "";
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char *name = text_at(node, strcmp(text_at(node, "type"), "label") ? "type" : "name");
        json_t *children = json_object_get(node, "children");
        text = test_format(children ? "%s%s%s(%s)" : "%s%s%s%s", text, index ? " " : "", name,
                           outline(children));
    }
    return text;
}

#define SCENE "tree/0/children/0/children/"
#define SKY SCENE "0/children/0/"
#define SHADOWS SCENE "1/children/0/"
#define PHYSICS "tree/0/children/1/children/0/"
#define WHOLE_TREE                                                                                 \
    "submit(scene(sky(pass(draw)) shadows(pass(draw draw))) physics(dispatch)) submit(pass)"

TEST(the_planted_heavy_pass_ranks_first)
{
    const char *modes[] = {"", "dynamic"};
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        json_t *file = capture("HEAVY_PASS=8", modes[i]);
        CHECK_TEXT(text_at(file, "format"), "gpugauge-capture");
        CHECK_EQUAL(number_at(file, "frame/number"), 8);
        CHECK(json_is_true(json_object_get(file, "complete_ranking")));
        CHECK_TEXT(outline(json_object_get(file, "tree")), WHOLE_TREE);
        const double heavy_ms = number_at(file, SHADOWS "gpu_ms");
        CHECK(heavy_ms > number_at(file, SKY "gpu_ms") &&
              heavy_ms > number_at(file, PHYSICS "gpu_ms"));
        CHECK(number_at(file, SHADOWS "children/1/gpu_ms") > heavy_ms / 2);
        CHECK(heavy_ms > number_at(file, "frame/gpu_busy_ms") / 2);
        CHECK(heavy_ms <= number_at(file, "tree/0/gpu_ms"));
        CHECK_EQUAL(number_at(file, SKY "statistics/fragment_invocations"), 2 * 64 * 64);
        CHECK_EQUAL(number_at(file, SKY "children/0/details/instances"), 2);
        CHECK_EQUAL(number_at(file, PHYSICS "statistics/compute_invocations"), 4096);
        CHECK(test_json_at(file, "metrics/gpu_load_pct/reason") &&
              test_json_at(file, "system/kernel"));

        test_write("image.txt", text_at(file, "image/png"));
        CHECK_EXIT(process_run("base64 -d image.txt >image.png"), 0);
        CHECK_EQUAL(image_count(image_read_png("image.png"), 0x336699, 0), 64 * 64);
    }
    CHECK_EXIT(process_run("gpugauge report taken.json"), 0);

    json_t *file = capture("HEAVY_DISPATCH=8", "");
    CHECK(number_at(file, PHYSICS "gpu_ms") > number_at(file, "frame/gpu_busy_ms") / 2);
}

TEST(what_cannot_be_measured_has_a_reason_and_no_number)
{
    const struct {
        const char *word, *node, *absent, *reason;
    } cases[] = {
        {"own-query", SKY, "statistics", "such queries itself"},
        {"twice", "tree/0/children/0/", "gpu_ms", "twice at once"},
    };
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        json_t *file = capture("", cases[i].word);
        const json_t *absent =
            test_json_at(file, test_format("%s%s", cases[i].node, cases[i].absent));
        CHECK_THAT(!absent || json_is_null(absent), "%s has %s", cases[i].word, cases[i].absent);
        CHECK_CONTAINS(text_at(file, test_format("%sreason", cases[i].node)), cases[i].reason);
        CHECK(number_at(file, "tree/0/gpu_ms") > 0);
    }
}

static struct process *start(const char *flags, const char *game)
{
    process_run("rm -rf run.csv* out");
    struct process *run = process_start(
        "exec gpugauge run --log run.csv --out out %s -- sh -c 'echo $$ >pid; exec %s'", flags,
        game);
    wait_for_text("run.csv", "\n9,");
    return run;
}

static struct process *control(const char *action)
{
    return process_run("gpugauge ctl --game $(cat pid) %s", action);
}

static void stop(struct process *run)
{
    process_signal(run, SIGTERM);
    CHECK_VALID(process_wait(run));
}

TEST(a_running_game_is_captured_on_request)
{
    const char *games[] = {"vk-scene 0", "vk-scene 0 reuse"};
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        struct process *run = start("--capture", games[i]);
        CHECK_CONTAINS(control("capture 2")->err, "past that frame");
        CHECK_EXIT(control("capture"), 0);
        wait_for_text(run->err_path, "saved a capture");
        CHECK_TEXT(outline(json_object_get(take_file(), "tree")), WHOLE_TREE);
        stop(run);
    }
    CHECK_CONTAINS(process_run("gpugauge run --capture-frame 99 -- vk-scene 3")->err,
                   "no capture: the game ended before that frame");
}

static void check_screenshot(const char *options, uint32_t colour)
{
    struct process *run =
        start("", test_format("vk-game --frames 0 --frame-ms 5 --size 301x200 %s", options));
    CHECK_CONTAINS(control("capture")->err, "needs --capture");
    CHECK_EXIT(control("screenshot"), 0);
    wait_for_text(run->err_path, "saved a screenshot");
    stop(run);
    CHECK_EXIT(process_run("mv out/*.png taken.png"), 0);
    const struct image *image = image_read_png("taken.png");
    CHECK_THAT(image_count(image, colour, 1) == 301 * 200, "%s gives %06x", options,
               image_pixel(image, 300, 199));
}

TEST(a_screenshot_needs_no_flag_and_has_no_hud)
{
    display_start();
    display_validate_vulkan();
    check_screenshot("--colour c08020 --format srgb", 0xc08020);
    check_screenshot("--colour c08020 --transfer-only", 0xc08020);
    disguise_gpu("any-colour-space");
    /* 49.8% of PQ is 90.5 nits, which is 44.6% of white, or 178 in sRGB. */
    check_screenshot(
        test_format("--colour 7f7f7f --colour-space %d", VK_COLOR_SPACE_HDR10_ST2084_EXT),
        0xb2b2b2);
}

/* Frame captures and screenshots of gl-scene, whose work and pictures are known. The game fails at
 * any OpenGL error. */
#include "tests/games/gl-scene/waits.h"
#include "tests/support/display.h"
#include "tests/support/table.h"

#define WINDOW_TOP 0xcc8800
#define WINDOW_BOTTOM 0x336699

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

static json_t *capture_with(const char *variables, const char *flags, const char *game)
{
    struct process *run = process_run(
        "%s gpugauge run %s --overwrite --log run.csv --out out -- %s && mv out/*.json taken.json",
        variables, flags, game);
    if (run->status)
        test_abort(__FILE__, __LINE__, "%s %s: %s", variables, game, run->err);
    return test_json(test_read("taken.json"));
}

static json_t *capture(const char *variables, const char *words)
{
    return capture_with(variables, "--capture-frame 2", test_format("gl-scene %s frames=6", words));
}

/* "type(children)" for each node, with a label's name for its type. */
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

static const char *notes_of(json_t *file)
{
    const char *text = "";
    size_t index;
    json_t *note;
    json_array_foreach (json_object_get(file, "notes"), index, note)
        text = test_format("%s%s\n", text, json_string_value(note));
    return text;
}

/* Checks that the picture at "image" of `owner` has one colour above another. */
static void check_halves(json_t *owner, uint32_t top, uint32_t bottom, const char *what)
{
    if (!CHECK_THAT(test_json_at(owner, "image/png"), "%s has no picture: %s", what,
                    text_at(owner, "reason")))
        return;
    test_write("image.txt", text_at(owner, "image/png"));
    CHECK_EXIT(process_run("base64 -d image.txt >image.png"), 0);
    const struct image *image = image_read_png("image.png");
    const unsigned width = image->width, half = image->height / 2;
    CHECK_THAT(
        image_count(image_crop(image, (struct area){0, 0, width, half}), top, 1) == width * half &&
            image_count(image_crop(image, (struct area){0, half, width, half}), bottom, 1) ==
                width * half,
        "%s has %06x above %06x", what, image_pixel(image, 0, 0), image_pixel(image, 0, half));
}

#define GAME "tree/0/children/0/children/"
#define SKY GAME "0/children/0/"
#define SHADOWS GAME "1/children/0/"
#define SECOND GAME "1/children/1/"
#define HEAVY SHADOWS "children/1/children/0/"
#define TREE(dispatch)                                                                             \
    "submit(game(sky(pass(transfer draw)) shadows(pass(light(transfer draw) heavy(draw)) "         \
    "pass(transfer draw)) transfer " dispatch "pass(transfer draw)))"

TEST(passes_labels_names_and_pictures_are_right_in_every_api)
{
    static const struct {
        const char *variables, *words;
        bool is_old;
    } apis[] = {
        {"", "profile=core", false},
        {"", "egl=1", false},
        {"", "egl=1 profile=es", false},
        {"mesa_glthread=true", "", false},
        {"MESA_EXTENSION_OVERRIDE=-GL_ARB_direct_state_access MESA_GL_VERSION_OVERRIDE=4.3",
         "profile=core", false},
        {"MESA_GL_VERSION_OVERRIDE=2.1", "", true},
        {"MESA_GLES_VERSION_OVERRIDE=2.0", "egl=1 profile=es", true},
    };
    display_start();
    for (size_t i = 0; i < GG_COUNT(apis); i++) {
        const char *what = test_format("%s %s", apis[i].variables, apis[i].words);
        json_t *file = capture(apis[i].variables, test_format("passes %s", apis[i].words));
        CHECK_TEXT(outline(json_object_get(file, "tree")),
                   apis[i].is_old ? TREE("") : TREE("dispatch "));
        CHECK_THAT(json_is_true(json_object_get(file, "complete_ranking")), "%s: %s", what,
                   notes_of(file));
        CHECK_TEXT(text_at(file, SKY "name"), "sky target");
        CHECK_TEXT(text_at(file, SHADOWS "name"), "framebuffer 2");
        CHECK_EQUAL(number_at(file, SKY "details/width"), 1024);
        CHECK_EQUAL(number_at(file, SHADOWS "details/draws"), 2);
        CHECK_EQUAL(number_at(file, HEAVY "details/vertices"), 3);
        CHECK_TEXT(text_at(file, HEAVY "name"), "glDrawArrays");
        CHECK_TEXT(text_at(file, HEAVY "pipeline_name"), "slow \"one\"");
        CHECK_TEXT(text_at(file, SKY "children/1/pipeline_name"), "plain");
        CHECK_TEXT(text_at(file, GAME "2/name"), "glGenerateMipmap");
        CHECK_TEXT(text_at(file, GAME "2/image_name"), "second");
        CHECK_TEXT(text_at(file, SKY "previews/0/format"), "RGBA8");
        CHECK_EQUAL(number_at(file, SKY "previews/0/image/width"), 256);
        CHECK_TEXT(text_at(file, SKY "previews/1/format"), "DEPTH_COMPONENT16");
        check_halves(test_json_at(file, SKY "previews/0"), 0xff0000, 0x0000ff, what);
        check_halves(test_json_at(file, SHADOWS "previews/0"), 0xffff00, 0x00ff00, what);
        check_halves(test_json_at(file, SECOND "previews/0"), 0xff00ff, 0x00ffff, what);
        check_halves(test_json_at(file, apis[i].is_old ? GAME "3/previews/0" : GAME "4/previews/0"),
                     WINDOW_TOP, WINDOW_BOTTOM, what);
        check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, what);
        if (apis[i].is_old)
            continue;
        CHECK_TEXT(text_at(file, SKY "previews/0/name"), "sky colour");
        check_halves(test_json_at(file, SKY "previews/1"), 0, 0xffffff, what);
        if (strstr(what, "profile=es")) {
            CHECK_CONTAINS(text_at(file, SHADOWS "reason"), "no such queries");
            continue;
        }
        CHECK(!test_json_at(file, SHADOWS "reason"));
        CHECK_EQUAL(number_at(file, SHADOWS "statistics/vertices"), 6);
        CHECK_EQUAL(number_at(file, GAME "3/statistics/compute_invocations"), 2 * 3 * 4);
    }
    CHECK_EXIT(process_run("gpugauge report --html frame.html taken.json"), 0);
}

static double captured_ms(json_t *node)
{
    return number_at(node, json_object_get(node, "captured_ms") ? "captured_ms" : "gpu_ms");
}

TIMED_TEST(the_planted_cost_ranks_first)
{
    display_start();
    json_t *file = capture("", "passes");
    CHECK(number_at(file, HEAVY "gpu_ms") >
          captured_ms(test_json_at(file, GAME "1/children/0")) / 2);
    CHECK(number_at(file, SHADOWS "gpu_ms") > number_at(file, SKY "gpu_ms"));
    CHECK(number_at(file, SHADOWS "gpu_ms") > number_at(file, SECOND "gpu_ms"));
    CHECK(number_at(file, SHADOWS "gpu_ms") <= number_at(file, "tree/0/gpu_ms"));
}

TIMED_TEST(pass_times_lack_the_cost_of_timing_each_draw)
{
    display_start();
    json_t *file = capture("", "many draws=20000");
    CHECK(json_is_integer(json_object_get(file, "pass_times_frame")));
    CHECK(number_at(file, "tree/0/children/0/gpu_ms") <
          number_at(file, "tree/0/children/0/captured_ms") / 2);
}

static json_t *slow_frame(const char *words)
{
    json_t *file = capture_with("", "--capture-history --trigger 'frame == 3; capture; quit'",
                                test_format("gl-scene %s frames=0", words));
    CHECK_EQUAL(number_at(file, "frame/number"), 3);
    return file;
}

static void check_lacks_sleep(json_t *file, const char *words)
{
    json_t *pass = test_json_at(file, "tree/0/children/0");
    CHECK(number_at(file, "frame/frame_ms") >= SLEEP_MS);
    CHECK_THAT(number_at(pass, "gpu_ms") < SLEEP_MS / 2.0 && captured_ms(pass) < SLEEP_MS / 2.0,
               "%s: the pass took %g ms, and %g ms as captured", words, number_at(pass, "gpu_ms"),
               captured_ms(pass));
}

/* A short pass keeps its own time if it was preempted in the captured frame. So this captures until
 * the time is a nearby frame's, and checks every capture. */
static void check_nearby_frame_lacks_sleep(const char *words)
{
    bool is_from_nearby_frame = false;
    for (int attempt = 0; attempt < 3 && !is_from_nearby_frame; attempt++) {
        json_t *file = capture("", words);
        check_lacks_sleep(file, words);
        is_from_nearby_frame = json_is_integer(json_object_get(file, "pass_times_frame"));
    }
    CHECK(is_from_nearby_frame);
}

TIMED_TEST(a_sleep_before_the_swap_is_no_pass_time)
{
    display_start();
    for (int wait = WAIT_NONE; wait <= WAIT_FENCE; wait++) {
        const char *words = test_format("sleep draws=%d", wait);
        check_nearby_frame_lacks_sleep(words);
        json_t *file = slow_frame(words);
        check_lacks_sleep(file, words);
        CHECK(number_at(file, "tree/0/gpu_ms") < SLEEP_MS / 2.0);
    }
}

TIMED_TEST(nor_is_one_after_a_wait_inside_the_pass)
{
    display_start();
    for (int wait = WAIT_FENCE; wait <= WAIT_MAP; wait++) {
        const char *words = test_format("sleep-between draws=%d", wait);
        json_t *file = capture("", words);
        CHECK_TEXT(outline(json_object_get(file, "tree")), "submit(pass(transfer draw draw))");
        check_lacks_sleep(file, words);
        check_lacks_sleep(slow_frame(words), words);
    }
}

TIMED_TEST(a_wait_that_was_not_timed_leaves_the_pass_without_a_time)
{
    display_start();
    const char *words = test_format("sleep-between draws=%d", WAIT_AFTER_MANY_FENCES);
    json_t *file = slow_frame(words);
    CHECK(json_is_null(test_json_at(file, "tree/0/children/0/gpu_ms")));
    CHECK(json_is_null(test_json_at(file, "tree/0/gpu_ms")));
    CHECK_CONTAINS(notes_of(file), "the game paused");
}

TEST(targets_of_every_kind_have_previews)
{
    static const struct {
        const char *colour, *depth;
        int samples;
        uint32_t top;
        double white; /* 0 without a range */
    } passes[] = {
        {"RGBA8", "DEPTH24_STENCIL8", 4, 0x333333, 0},
        {"SRGB8_ALPHA8", "DEPTH_COMPONENT24", 1, 0x333333, 0},
        {"RGB10_A2", "DEPTH_COMPONENT32F", 1, 0x333333, 0},
        {"R8", "DEPTH32F_STENCIL8", 1, 0x333333, 0},
        {"RGBA16F", "DEPTH_COMPONENT32F", 4, 0xffffff, 4},
        {"R11F_G11F_B10F", "DEPTH_COMPONENT16", 1, 0xffffff, 4},
        {"R32F", "DEPTH_COMPONENT16", 1, 0xffffff, 4},
        {"R32UI", "DEPTH_COMPONENT16", 1, 0xffffff, 7},
        {"RGBA16I", "DEPTH_COMPONENT16", 1, 0xffffff, 7},
    };
    display_start();
    for (int es = 0; es < 2; es++) {
        json_t *file = capture("", es ? "formats egl=1 profile=es" : "formats profile=core");
        for (size_t i = 0; i < GG_COUNT(passes); i++) {
            json_t *previews = test_json_at(file, test_format("tree/0/children/%zu/previews", i));
            const char *what = test_format("%s%s", es ? "ES " : "", passes[i].colour);
            CHECK_EQUAL(json_array_size(previews), 2);
            CHECK_TEXT(text_at(previews, "0/format"), passes[i].colour);
            CHECK_TEXT(text_at(previews, "1/format"), passes[i].depth);
            CHECK_EQUAL(number_at(previews, "0/attachment"), 1);
            CHECK_EQUAL(number_at(previews, "0/samples"), passes[i].samples);
            /* OpenGL ES always encodes what it writes to an sRGB target. */
            const bool encodes = es && passes[i].colour[0] == 'S';
            check_halves(json_array_get(previews, 0), encodes ? 0x7c7c7c : passes[i].top, 0, what);
            check_halves(json_array_get(previews, 1), 0, 0xffffff, what);
            if (passes[i].white)
                CHECK_EQUAL(number_at(previews, "0/range/1"), passes[i].white);
            CHECK_NEAR(number_at(previews, "1/range/0"), 0.25, 0.001);
            CHECK_NEAR(number_at(previews, "1/range/1"), 0.75, 0.001);
        }
    }
}

TEST(layered_unsized_and_deleted_textures_have_previews)
{
    static const char *const apis[] = {"", "profile=core", "egl=1 profile=es"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(apis); i++) {
        /* The HUD's texture would take the deleted one's name. */
        json_t *file = capture_with("", "--no-hud --capture-frame 2",
                                    test_format("gl-scene textures frames=6 %s", apis[i]));
        json_t *passes = test_json_at(file, "tree/0/children");
        check_halves(test_json_at(passes, "1/previews/0"), 0xff0000, 0x00ff00, "the array");
        check_halves(test_json_at(passes, "2/previews/0"), 0, 0xffffff, "the depth texture");
        check_halves(test_json_at(passes, "3/previews/0"), 0xff0000, 0x00ff00,
                     "the deleted texture");
        if (strstr(apis[i], "=es"))
            continue;
        CHECK_EQUAL(number_at(passes, "0/previews/0/layers"), 6);
        CHECK_EQUAL(number_at(passes, "1/previews/0/layers"), 3);
    }
}

TEST(the_games_state_queries_and_error_survive)
{
    display_start();
    for (int core = 0; core < 2; core++) {
        json_t *file = capture("", core ? "state profile=core" : "state");
        CHECK_TEXT(outline(json_object_get(file, "tree")),
                   "submit(game(pass(transfer draw) pass(draw) pass(transfer draw)))");
        check_halves(test_json_at(file, GAME "0/previews/0"), 0xff0000, 0x0000ff, "the first pass");
        CHECK_CONTAINS(text_at(file, GAME "1/previews/0/reason"), "the game's state");
        check_halves(test_json_at(file, GAME "2/previews/0"), WINDOW_TOP, WINDOW_BOTTOM,
                     "the last pass");
        check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, "the window");
        /* The game counts vertices itself in the first two passes. */
        CHECK(json_is_null(test_json_at(file, GAME "0/statistics/vertices")));
        CHECK_EQUAL(number_at(file, GAME "0/statistics/primitives"), 1);
        CHECK_EQUAL(number_at(file, GAME "2/statistics/vertices"), 3);
    }
}

TEST(the_frames_statistics_leave_out_the_previews)
{
    display_start();
    json_t *file =
        capture_with("", "--capture-frame 6 --metrics vertices", "gl-scene passes frames=12");
    CHECK_CONTAINS(text_at(file, SKY "reason"), "counts them for the frame");
    const struct table *log = table_read("run.csv");
    for (size_t row = 4; row < 9; row++)
        CHECK_EQUAL(table_number(log, row, "vertices"), 5 * 3);
}

TEST(immediate_mode_and_display_lists_are_draws)
{
    display_start();
    json_t *file = capture("", "lists");
    CHECK_TEXT(outline(json_object_get(file, "tree")), "submit(pass(transfer draw) pass(draw))");
    CHECK_TEXT(text_at(file, "tree/0/children/0/children/1/name"), "glBegin");
    CHECK_TEXT(text_at(file, "tree/0/children/1/children/0/name"), "glCallList");
    CHECK(json_is_true(json_object_get(file, "complete_ranking")));
    check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, "the window");
}

TEST(draws_that_we_cannot_record_make_the_capture_incomplete)
{
    static const char *const cases[][2] = {{"unseen", "without passing our hooks"},
                                           {"contexts", "another OpenGL context"}};
    display_start();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        json_t *file = capture("", cases[i][0]);
        CHECK_TEXT(outline(json_object_get(file, "tree")), "submit(commands pass(transfer draw))");
        CHECK(json_is_false(json_object_get(file, "complete_ranking")));
        CHECK_CONTAINS(notes_of(file), cases[i][1]);
    }
    json_t *file = capture_with("", "--capture-frame 0", "gl-scene passes frames=4");
    CHECK(json_is_false(json_object_get(file, "complete_ranking")));
    check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, "the first frame");
}

TEST(a_driver_without_timers_still_gives_passes_and_previews)
{
    display_start();
    json_t *file =
        capture("MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query", "passes egl=1 profile=es");
    CHECK(json_is_null(test_json_at(file, SKY "gpu_ms")));
    CHECK_CONTAINS(text_at(file, SKY "reason"), "no such queries");
    CHECK(json_is_false(json_object_get(file, "complete_ranking")));
    check_halves(test_json_at(file, SKY "previews/0"), 0xff0000, 0x0000ff, "the sky");
}

TEST(a_hundred_thousand_draws_all_have_times)
{
    display_start();
    json_t *file = capture_with("LP_NUM_THREADS=0", "--capture-frame 1",
                                "gl-scene many draws=100000 frames=4");
    CHECK_THAT(json_is_true(json_object_get(file, "complete_ranking")), "%s", notes_of(file));
    json_t *children = test_json_at(file, "tree/0/children/0/children");
    CHECK_EQUAL(json_array_size(children), 1 + 100000);
    CHECK_TEXT(text_at(children, "100000/pipeline_name"), "slow \"one\"");
    CHECK(number_at(children, "100000/gpu_ms") > 0);
    CHECK(number_at(children, "100000/start_ms") > number_at(children, "50000/start_ms"));
}

TEST(draws_past_the_limit_are_counted)
{
    display_start();
    json_t *file = capture_with("LP_NUM_THREADS=0", "--capture-frame 1",
                                "gl-scene many draws=140000 frames=4");
    CHECK(json_is_false(json_object_get(file, "complete_ranking")));
    CHECK_CONTAINS(notes_of(file), "of 140000 draws have no time");
    check_halves(test_json_at(file, "tree/0/children/0/previews/0"), WINDOW_TOP, WINDOW_BOTTOM,
                 "the pass");
}

TEST(each_of_two_hundred_passes_has_its_pictures)
{
    display_start();
    json_t *file = capture_with("", "--capture-frame 1", "gl-scene many-passes draws=200 frames=4");
    CHECK(test_json_at(file, GAME "198/previews/0/image") &&
          test_json_at(file, GAME "198/previews/1/image"));
    check_halves(test_json_at(file, GAME "199/previews/0"), WINDOW_TOP, WINDOW_BOTTOM,
                 "the last pass");
}

TEST(two_contexts_that_swap_in_turn_each_have_whole_frames)
{
    display_start();
    struct process *run = process_start("exec gpugauge run --capture --log run.csv --out out -- "
                                        "gl-game two=contexts frames=0 frame_ms=5");
    wait_for_text("run.csv", "\n10,");
    CHECK_EXIT(process_run("gpugauge ctl capture"), 0);
    wait_for_text(run->err_path, "saved a capture");
    json_t *file = test_json(process_run("cat out/*.capture.json")->out);
    CHECK_TEXT(outline(json_object_get(file, "tree")), "submit(pass(transfer))");
    CHECK_EQUAL(number_at(file, "tree/0/children/0/details/width"), number_at(file, "image/width"));
    CHECK(number_at(file, "tree/0/children/0/gpu_ms") > 0);
}

TEST(only_the_frames_that_a_capture_slows_are_flagged)
{
    display_start();
    capture_with("", "--capture-frame 10", "gl-scene lists frames=30 frame_ms=5");
    const struct table *log = table_read("run.csv");
    for (size_t row = 0; row < log->rows; row++) {
        const bool flagged = strstr(table_text(log, row, "flags"), "capture");
        CHECK_THAT(row == 10 ? flagged : !flagged || (row > 10 && row < 26), "row %zu", row);
    }
}

TEST(zink_is_captured_once_as_opengl)
{
    display_start();
    test_setenv("LIBGL_ALWAYS_SOFTWARE", "1");
    test_setenv("GALLIUM_DRIVER", "zink");
    test_setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink");
    if (process_run("gl-game frames=2")->status != 0)
        test_skip("this Mesa cannot run Zink on lavapipe");
    json_t *file = capture_with("", "--capture-frame 3", "gl-scene passes frames=12");
    CHECK_CONTAINS(test_read("run.csv.json"), "zink");
    CHECK_TEXT(outline(json_object_get(file, "tree")), TREE("dispatch "));
    check_halves(test_json_at(file, SKY "previews/0"), 0xff0000, 0x0000ff, "the sky");
    check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, "the window");
}

TEST(screenshots_need_no_flag_and_lack_the_hud)
{
    static const char *const games[][2] = {
        {"", "gl-game width=400 height=300"},
        {"", "gl-game width=400 height=300 odd_state=1"},
        {"", "gl-game width=400 height=300 egl=1 profile=es"},
        {"MESA_GLES_VERSION_OVERRIDE=2.0", "gl-game width=400 height=300 egl=1 profile=es"},
    };
    display_start();
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        struct process *run =
            process_start("%s exec gpugauge run --log %zu.csv --out out -- %s frames=0 frame_ms=5",
                          games[i][0], i, games[i][1]);
        wait_for_text(test_format("%zu.csv", i), "\n50,");
        CHECK_EXIT(process_run("gpugauge ctl screenshot"), 0);
        wait_for_text(run->err_path, "saved a screenshot");
        CHECK(image_count(image_crop(display_screenshot(), (struct area){0, 0, 400, 300}),
                          WINDOW_BOTTOM, 0) < 400 * 300);
        process_signal(run, SIGTERM);
        process_wait(run);
        CHECK_EXIT(process_run("mv out/*.png shot.png"), 0);
        CHECK_THAT(image_count(image_read_png("shot.png"), WINDOW_BOTTOM, 0) == 400 * 300, "%s",
                   games[i][1]);
    }
}

TEST(deep_float_and_multisampled_windows_have_images)
{
    static const char *const windows[] = {"egl=1 samples=4", "egl=1 srgb=1", "bits=10", "bits=16"};
    display_start();
    for (size_t i = 0; i < 2 * GG_COUNT(windows); i++) {
        const char *words = test_format("window %s %s", windows[i / 2], i % 2 ? "profile=es" : "");
        json_t *file =
            capture_with("", "--capture-frame 2", test_format("gl-scene %s frames=5", words));
        if (strstr(words, "srgb=1 profile=es"))
            check_halves(file, 0xe7c100, 0x7caacb, words);
        else
            check_halves(file, WINDOW_TOP, WINDOW_BOTTOM, words);
        CHECK_EQUAL(number_at(file, "tree/0/children/0/previews/0/samples"), i < 2 ? 4 : 1);
        CHECK_THAT(test_json_at(file, "tree/0/children/0/previews/0/image") &&
                       test_json_at(file, "tree/0/children/0/previews/1/image"),
                   "%s", words);
    }
}
